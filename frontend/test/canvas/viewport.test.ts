import assert from "node:assert/strict";
import { test } from "node:test";
import type { Box } from "../../src/canvas/layout.ts";
import { anchored, fitted, revealing } from "../../src/canvas/viewport.ts";

const frame = { clientWidth: 1_048, clientHeight: 648 } as HTMLElement;
const box = (x: number, y: number, width = 200, height = 50): Box => ({
  key: "",
  place: null,
  shape: { kind: "label", text: "" },
  x,
  y,
  width,
  height,
});

test("fitting shows the whole width, at a zoom from 50% to 100%", () => {
  assert.equal(fitted([box(0, 0)], frame).zoom, 1);
  assert.deepEqual(fitted([box(-625, 0, 1_250)], frame), { x: 524, y: 24, zoom: 0.8 });
  assert.equal(fitted([box(-5_000, 0, 10_000)], frame).zoom, 0.5);
});

test("revealing moves the view no further than it must", () => {
  const view = { x: 0, y: 0, zoom: 1 };
  assert.deepEqual(revealing([box(100, 100)], view, frame), view);
  assert.deepEqual(revealing([box(100, 1_000)], view, frame), { x: 0, y: 624 - 1_050, zoom: 1 });
  assert.deepEqual(revealing([box(100, 100, 5_000, 5_000)], view, frame), { x: -76, y: -76, zoom: 1 });
});

test("an anchored box stays where it is on the screen", () => {
  assert.deepEqual(anchored(box(0, 100), box(40, 300), { x: 10, y: 10, zoom: 0.5 }), { x: -10, y: -90, zoom: 0.5 });
});
