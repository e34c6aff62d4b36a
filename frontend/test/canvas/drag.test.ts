import assert from "node:assert/strict";
import { test } from "node:test";
import { slotAccepts } from "../../src/canvas/drag.ts";

test("a node can't be moved into itself, but can into one whose place begins the same", () => {
  const dragged = { item: "move:/nodes/1", needsLoop: false };
  assert.equal(slotAccepts(dragged, "/nodes/1/then/0", false), false);
  assert.equal(slotAccepts(dragged, "/nodes/10/then/0", false), true);
});

test("a node that needs a loop goes only into one, and a tool into no slot", () => {
  assert.equal(slotAccepts({ item: "node:break", needsLoop: true }, "/nodes/0", false), false);
  assert.equal(slotAccepts({ item: "node:break", needsLoop: true }, "/nodes/0/nodes/0", true), true);
  assert.equal(slotAccepts({ item: "tool:http:", needsLoop: false }, "/nodes/0", true), false);
});
