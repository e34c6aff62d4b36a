import assert from "node:assert/strict";
import { test } from "node:test";
import { CompletionContext } from "@codemirror/autocomplete";
import { EditorState } from "@codemirror/state";
import { completeInBindings, completeInCode } from "../../src/binding/completion.ts";

/** The text after accepting each option, where `|` is the caret. Null if no list opens. */
async function completed(source: typeof completeInCode, text: string, labels = ["order.id"], explicit = false) {
  const [before = "", after = ""] = text.split("|");
  const context = new CompletionContext(EditorState.create({ doc: before + after }), before.length, explicit);
  const result = await source(() => labels.map((label) => ({ label, detail: "" })))(context);
  return result?.options.map(({ apply }) => before.slice(0, result.from) + apply + after) ?? null;
}

test("nothing is offered outside a binding", async () => {
  assert.equal(await completed(completeInBindings, "ord|"), null);
  assert.equal(await completed(completeInBindings, "{{ a }} ord|"), null);
});

test("an open binding is padded and closed", async () => {
  for (const text of ["{{|", "{{ord|", "{{ order.|"])
    assert.deepEqual(await completed(completeInBindings, text), ["{{ order.id }}"]);
});

test("a closed binding is not closed again, and a later one's braces don't count", async () => {
  assert.deepEqual(await completed(completeInBindings, "{{ ord| }}"), ["{{ order.id }}"]);
  assert.deepEqual(await completed(completeInBindings, "{{ ord| and {{ b }}"), ["{{ order.id }} and {{ b }}"]);
});

test("after an operator, the list opens only when asked for", async () => {
  assert.equal(await completed(completeInBindings, "{{ 1 + |"), null);
  assert.deepEqual(await completed(completeInBindings, "{{ 1 + |", ["n"], true), ["{{ 1 + n }}"]);
});

test("a path may have indexes and any letters", async () => {
  assert.deepEqual(await completed(completeInBindings, "{{ $größen[0].n|", ["$größen[0].name"]), [
    "{{ $größen[0].name }}",
  ]);
});

test("code is offered only the names that continue its word", async () => {
  assert.deepEqual(await completed(completeInCode, "return order|", ["order", "order.id", "reorder"]), [
    "return order.id",
  ]);
  assert.equal(await completed(completeInCode, "return |"), null);
});

test("built-in names are offered once begun, and their members after the dot", async () => {
  assert.deepEqual(await completed(completeInBindings, "{{ $h|", []), ["{{ $hash", "{{ $hmac"]);
  assert.deepEqual(await completed(completeInBindings, "{{ Temp|", []), ["{{ Temporal"]);
  assert.deepEqual(await completed(completeInCode, "return Temporal.Now.i|"), ["return Temporal.Now.instant"]);
  assert.deepEqual(await completed(completeInCode, "new Intl.N|"), ["new Intl.NumberFormat"]);
});

test("in code, a whole name of the flow's is not continued by a built-in one", async () => {
  assert.deepEqual(await completed(completeInCode, "return a|", ["a"]), []);
});
