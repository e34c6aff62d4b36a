import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { duration, Scale } from "../../src/timeline/scale.ts";
import { type Row, Tree } from "../../src/timeline/tree.ts";

const row = (key: string, rest: Partial<Row> = {}): Row => ({
  key,
  parent: null,
  sort: "node",
  icon: "",
  title: "",
  remark: "",
  failed: false,
  start: 0,
  end: null,
  ...rest,
});

describe("scale", () => {
  const HOUR = 3_600_000;
  const wait = row("wait", { sort: "wait", start: 100, end: 100 + HOUR });

  test("a duration is given in the unit that suits it", () => {
    assert.deepEqual([0.4, 999.9, 1_000, 12_340, 60_000, HOUR - 1, 25.5 * HOUR].map(duration), [
      "<1 ms",
      "999 ms",
      "1.00 s",
      "12.3 s",
      "1 min 0 s",
      "59 min 59 s",
      "25 h 30 min",
    ]);
  });

  test("is linear without waits, and stays within its ends", () => {
    const scale = new Scale(200, []);
    assert.deepEqual(
      [-5, 0, 50, 200, 300].map((at) => scale.percent(at)),
      [0, 0, 25, 100, 100],
    );
    assert.equal(new Scale(0, []).percent(0), 0);
  });

  test("an hour's wait takes a narrow band", () => {
    const scale = new Scale(200 + HOUR, [wait]);
    assert.deepEqual(
      [100, 100 + HOUR, 200 + HOUR].map((at) => Math.round(scale.percent(at))),
      [46, 54, 100],
    );
  });

  test("a step's time leaves out the waits during it, even one that has not ended", () => {
    const scale = new Scale(200 + HOUR, [wait]);
    assert.deepEqual([scale.took(row("step", { start: 50, end: 130 + HOUR })), scale.took(wait)], [80, HOUR]);
    assert.equal(new Scale(HOUR, [{ ...wait, end: null }]).took(row("step")), 100);
  });
});

describe("tree", () => {
  function treeOf(...rows: Row[]) {
    const tree = new Tree();
    for (const one of rows) tree.add(one);
    const node = (key: string) => tree.find(key) ?? assert.fail(`No step ${key}`);
    return { tree, node, visible: () => tree.visible().map(({ row, depth }) => "-".repeat(depth) + row.key) };
  }

  test("a step is listed under its parent, whenever it comes", () => {
    const { visible } = treeOf(row("a"), row("b"), row("a1", { parent: "a" }), row("a2", { parent: "a1" }));
    assert.deepEqual(visible(), ["a", "-a1", "--a2", "b"]);
  });

  test("a step that comes again is updated in place", () => {
    const { node, visible } = treeOf(row("a"), row("a1", { parent: "a" }), row("a", { end: 5 }));
    assert.deepEqual([visible(), node("a").row.end], [["a", "-a1"], 5]);
  });

  test("revealing a step unfolds all that is around it", () => {
    const { tree, node, visible } = treeOf(row("a"), row("b", { parent: "a" }), row("c", { parent: "b" }));
    tree.unfold(node("a"), false);
    tree.unfold(node("b"), false);
    assert.deepEqual(visible(), ["a"]);
    tree.reveal(node("c"));
    assert.deepEqual(visible(), ["a", "-b", "--c"]);
  });

  test("past twenty rounds they fold, except one that the user has unfolded", () => {
    const rounds = Array.from({ length: 20 }, (_, at) => row(`r${at}`, { parent: "loop", sort: "round" }));
    const { tree, node } = treeOf(row("loop"), ...rounds);
    assert.equal(tree.isUnfolded(node("r0")), true);
    tree.unfold(node("r1"), true);
    tree.add(row("r20", { parent: "loop", sort: "round" }));
    assert.deepEqual([tree.isUnfolded(node("r0")), tree.isUnfolded(node("r1"))], [false, true]);
  });
});
