import assert from "node:assert/strict";
import { test } from "node:test";
import { aroundDifference } from "../../src/chat/difference.ts";

test("a long text is shown around what differs, and a short one whole", () => {
  const same = "x".repeat(600);
  const near = "x".repeat(40);
  assert.equal(aroundDifference(`${same}30${same}`, `${same}45${same}`), `…${near}30${near}…`);
  assert.equal(aroundDifference(`a${same}b`, `c${same}d`), `a${same}b`);
  assert.equal(aroundDifference("open", "opened"), "open");
});

test("a difference that can't be seen is named", () => {
  assert.equal(aroundDifference("Acme ", "Acme"), "Acme‹space›");
  assert.equal(aroundDifference("Acme\u00a0Ltd", "Acme Ltd"), "Acme‹no-break space›Ltd");
});
