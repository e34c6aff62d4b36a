import assert from "node:assert/strict";
import { test } from "node:test";
import { TurnState } from "../../src/chat/turn-state.ts";
import type { TurnEvent } from "../../src/chat/types.ts";

test("a turn awaits the model only while no text, tool call or approval is in progress", () => {
  const pairs: [begin: TurnEvent, end: TurnEvent][] = [
    [{ type: "text.delta", text: "Hm" }, { type: "text.withdrawn" }],
    [
      { type: "tool.started", call: "a", label: "" },
      { type: "tool.finished", call: "a", label: "", failed: false },
    ],
    [
      { type: "approval.requested", id: "a", question: null },
      { type: "approval.answered", id: "a", approved: false, by: null },
    ],
  ];
  const turn = new TurnState();
  for (const [begin, end] of pairs) {
    turn.apply(begin);
    assert.equal(turn.awaitsModel, false, begin.type);
    turn.apply(end);
    assert.equal(turn.awaitsModel, true, end.type);
  }
});
