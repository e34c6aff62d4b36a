import assert from "node:assert/strict";
import { test } from "node:test";
import { layout } from "../../src/canvas/layout.ts";
import { cardAt, neighboursByPlace } from "../../src/canvas/navigation.ts";
import { forRandomScenes, scene } from "../support/scenes.ts";

const neighbours = neighboursByPlace(
  scene([
    {
      id: "if",
      lanes: [
        ["Then", [{ id: "agent", tools: [[], []] }]],
        ["Else", []],
      ],
    },
    { id: "last" },
  ]),
);
const [AGENT, ELSE] = ["/nodes/0/lanes/0/0", "/nodes/0/lanes/1"];

test("down enters a node's first lane, and leaves it for the next node", () => {
  const path = [];
  for (let at: string | undefined = "/triggers/0"; at; at = neighbours.get(at)?.down) path.push(at);
  assert.deepEqual(path, ["/triggers/0", "/nodes/0", AGENT, "/nodes/1", "/returns"]);
});

test("right goes through a node's tools to the next lane, even an empty one", () => {
  assert.equal(neighbours.get(AGENT)?.right, `${AGENT}/tools/0`);
  assert.deepEqual(neighbours.get(`${AGENT}/tools/1`), {
    up: `${AGENT}/tools/0`,
    down: undefined,
    left: AGENT,
    right: ELSE,
  });
  assert.deepEqual(neighbours.get(ELSE), { up: "/nodes/0", down: "/nodes/1", left: AGENT, right: undefined });
});

test("the arrows reach all that can be selected, and lead the way that they point", () =>
  forRandomScenes((content) => {
    const selectable = layout({ ...content, editable: true }, null).boxes.filter(
      ({ place, shape }) => place !== null && shape.kind !== "addTool",
    );
    const boxes = new Map(selectable.map((box) => [box.place, { x: box.x + box.width / 2, y: box.y }]));
    const all = neighboursByPlace(content);
    const reached = new Set(["/triggers/0"]);
    for (const place of reached)
      for (const [direction, next] of Object.entries(all.get(place) ?? {})) {
        if (next === undefined) continue;
        const [from, to] = [boxes.get(place), boxes.get(next)];
        assert.ok(from && to, `${place} or ${next} is not drawn`);
        const moved = { up: to.y < from.y, down: to.y > from.y, left: to.x < from.x, right: to.x > from.x };
        assert.ok(moved[direction as keyof typeof moved], `${next} is not ${direction} from ${place}`);
        reached.add(next);
      }
    assert.deepEqual(reached, new Set(boxes.keys()));
  }));

test("a setting belongs to the nearest card around it", () => {
  assert.equal(cardAt(neighbours, `${AGENT}/tools/1/name`), `${AGENT}/tools/1`);
  assert.equal(cardAt(neighbours, `${AGENT}/model`), AGENT);
  assert.equal(cardAt(neighbours, "/nodes/10"), undefined);
});
