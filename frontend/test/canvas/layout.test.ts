import assert from "node:assert/strict";
import { test } from "node:test";
import { type Box, layout } from "../../src/canvas/layout.ts";
import type { Lane, Scene } from "../../src/canvas/scene.ts";
import { allLanes, forRandomScenes, type NodeSpec, scene } from "../support/scenes.ts";

const right = (box: Box) => box.x + box.width;
const bottom = (box: Box) => box.y + box.height;
const centre = (box: Box) => box.x + box.width / 2;
const overlap = (a: Box, b: Box) => a.x < right(b) && b.x < right(a) && a.y < bottom(b) && b.y < bottom(a);

function drawn(content: Scene, openSlot: string | null = null) {
  const { boxes, lines } = layout(content, openSlot);
  const box = (key: string) => boxes.find((one) => one.key === key) ?? assert.fail(`No box ${key}`);
  /** The cards and slots in a lane, at any depth. */
  const within = ({ place }: Lane) =>
    boxes.filter((one) => (one.shape.kind === "slot" ? one.shape.place : one.place)?.startsWith(`${place}/`));
  return { boxes, lines, box, within };
}

function assertNoOverlap(content: Scene) {
  const { boxes } = drawn(content);
  for (const [at, a] of boxes.entries())
    for (const b of boxes.slice(at + 1)) if (overlap(a, b)) assert.fail(`${a.key} overlaps ${b.key}`);
}

test("no two boxes overlap", () => forRandomScenes(assertNoOverlap));

test("the long labels of empty lanes do not overlap", () => {
  assertNoOverlap(
    scene([
      {
        id: "switch",
        lanes: [
          ["waiting for payment", []],
          ["waiting for delivery", []],
        ],
      },
    ]),
  );
});

test("every trigger, node and tool is drawn once, and so is the end", () =>
  forRandomScenes((content) => {
    const steps = allLanes(content.body).flatMap((lane) => lane.steps);
    const cards = [...content.starts, content.end, ...steps.flatMap(({ card, tools }) => [card, ...(tools ?? [])])];
    const boxes = drawn(content).boxes.filter(({ shape }) => ["start", "end", "step", "tool"].includes(shape.kind));
    assert.deepEqual(boxes.map(({ place }) => place).sort(), cards.map(({ place }) => place).sort());
  }));

test("a lane's slots and nodes alternate down one axis", () =>
  forRandomScenes((content) => {
    const { box } = drawn({ ...content, editable: true });
    for (const { place, steps } of allLanes(content.body)) {
      let above = box(`+${place}/0`);
      for (const below of steps.flatMap(({ id }, at) => [box(`#${id}`), box(`+${place}/${at + 1}`)])) {
        assert.ok(bottom(above) <= below.y, `${below.key} is not below ${above.key}`);
        assert.equal(centre(below), centre(above));
        above = below;
      }
    }
  }));

test("a node's lanes lie between it and what follows it, from left to right", () =>
  forRandomScenes((content) => {
    const { box, within } = drawn({ ...content, editable: true });
    for (const { place, steps } of allLanes(content.body))
      for (const [at, { id, lanes }] of steps.entries()) {
        const [top, end] = [bottom(box(`#${id}`)), box(`+${place}/${at + 1}`).y];
        let edge = -Infinity;
        for (const inner of lanes.map(within)) {
          for (const one of inner) assert.ok(one.y >= top && bottom(one) <= end && one.x > edge, one.key);
          edge = Math.max(...inner.map(right));
        }
      }
  }));

test("the triggers are centred above everything, and the end is below everything", () =>
  forRandomScenes((content) => {
    const { boxes, box } = drawn(content);
    const starts = boxes.filter(({ shape }) => shape.kind === "start");
    const end = box("end/returns");
    assert.equal(
      starts.reduce((sum, one) => sum + centre(one), 0),
      centre(end),
    );
    for (const one of boxes) {
      assert.ok(starts.includes(one) ? one.y === 0 : starts.every((start) => bottom(start) <= one.y), one.key);
      assert.ok(one === end || bottom(one) <= end.y, one.key);
    }
  }));

test("tools are stacked to the right of their node, above the button that adds one", () => {
  const { box } = drawn(scene([{ id: "agent", tools: [[], ["a".repeat(25), "b".repeat(25)], ["a", "b"]] }]));
  const [plain, wrapped, oneRow] = [box("/nodes/0/tools/0"), box("/nodes/0/tools/1"), box("/nodes/0/tools/2")];
  assert.ok(plain.x > right(box("#agent")));
  assert.ok(bottom(plain) < wrapped.y && bottom(wrapped) < oneRow.y && bottom(oneRow) < box("/nodes/0/tools").y);
  assert.ok(plain.height < oneRow.height && oneRow.height < wrapped.height);
});

test("a read-only scene has no slots and no button to add a tool", () => {
  const { boxes } = drawn(scene([{ id: "agent", tools: [[]] }], { editable: false }));
  assert.deepEqual(
    boxes.map(({ shape }) => shape.kind),
    ["start", "step", "tool", "end"],
  );
});

test("an open slot takes a node's size, and moves only what is below it", () => {
  const content = scene([{ id: "a" }, { id: "b" }]);
  const [closed, open] = [drawn(content), drawn(content, "/nodes/1")];
  const [slot, node] = [open.box("+/nodes/1"), open.box("#a")];
  assert.deepEqual([slot.width, slot.height], [node.width, node.height]);
  assert.deepEqual(node, closed.box("#a"));
  assert.ok(bottom(slot) < open.box("#b").y);
});

test("a loop's line back passes to the left of its body", () => {
  const branches = {
    id: "if",
    lanes: [
      ["Then", [{ id: "a" }]],
      ["Else", [{ id: "b" }]],
    ],
  } satisfies NodeSpec;
  const { lines, box } = drawn(scene([{ id: "loop", loops: true, lanes: [["", [branches]]] }]));
  const back = lines.filter(({ kind }) => kind === "back");
  assert.equal(back.length, 1);
  assert.ok(Number(/Q(\S+)/.exec(back[0]?.path ?? "")?.[1]) < box("#a").x);
});

test("nodes with one id get different keys", () => {
  const { boxes } = drawn(scene([{ id: "a" }, { id: "a" }, { id: "a" }]));
  assert.equal(new Set(boxes.map(({ key }) => key)).size, boxes.length);
});

test("only a node with no lane to its right is marked as rightmost", () => {
  const { boxes } = drawn(
    scene([
      {
        id: "if",
        lanes: [
          ["Then", [{ id: "a", lanes: [["", [{ id: "b" }]]] }]],
          ["Else", [{ id: "c" }]],
        ],
      },
    ]),
  );
  assert.deepEqual(
    boxes.flatMap(({ key, shape }) => (shape.kind === "step" && shape.isRightmost ? key : [])),
    ["#if", "#c"],
  );
});
