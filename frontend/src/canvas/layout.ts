// Lays a tree out top down, around a vertical axis. Nobody places nodes or draws lines.
import type { Card, Lane, Role, Scene, Step } from "./scene";

/** A shape does not depend on the others, so one that is the same as before needn't be drawn again. */
export type Shape =
  | { kind: "start" | "end" | "tool"; card: Card }
  | { kind: "step"; step: Omit<Step, "lanes">; isRightmost: boolean }
  | { kind: "slot"; place: string; lane: Omit<Lane, "steps">; isOnly: boolean; open: boolean }
  | { kind: "label"; text: string }
  | { kind: "addTool"; place: string };

export interface Box {
  key: string;
  /** What selecting it selects. */
  place: string | null;
  shape: Shape;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Drawing {
  boxes: Box[];
  lines: { path: string; kind: "flow" | "back" | "tool" | "offer" | Role }[];
}

/** Something measured: its width on either side of its axis, and how to draw it with its top at a point. */
interface Block {
  left: number;
  right: number;
  height: number;
  draw(x: number, y: number): void;
}

const NODE = { width: 240, height: 48 };
const LARGE_WIDTH = 292;
const GAP = 32;
const SLOT = 24;
const LANE_GAP = 24;
const TOOL_GAP = 12;
const TOOL_OFFSET = 72;
const WIRE_GAP = 3;
const CORNER_RADIUS = 10;

/** @param openSlot the slot that a drag is over, which widens to take the node */
export function layout(scene: Scene, openSlot: string | null): Drawing {
  const drawing: Drawing = { boxes: [], lines: [] };
  // A draft may have two nodes with one id.
  const keys = new Set<string>();
  const unique = (key: string): string => (keys.has(key) ? unique(`${key}'`) : keys.add(key) && key);
  const put = (key: string, shape: Shape, centre: number, y: number, width: number, height: number) =>
    drawing.boxes.push({ key: unique(key), place: placeOf(shape), shape, x: centre - width / 2, y, width, height });
  const line = (path: string, kind: Drawing["lines"][number]["kind"] = "flow") => drawing.lines.push({ path, kind });

  /** Down, across at `turn`, and down again. */
  const elbow = (fromX: number, fromY: number, turn: number, toX: number, toY: number) => {
    const bend = Math.sign(toX - fromX) * Math.min(CORNER_RADIUS, Math.abs(toX - fromX) / 2);
    const corner = `V${turn - CORNER_RADIUS}Q${fromX} ${turn} ${fromX + bend} ${turn}H${toX - bend}Q${toX} ${turn} ${toX} ${turn + CORNER_RADIUS}`;
    line(`M${fromX} ${fromY}${corner}V${toY}`);
  };

  const column = (blocks: Block[]): Block => ({
    left: Math.max(...blocks.map((block) => block.left)),
    right: Math.max(...blocks.map((block) => block.right)),
    height: blocks.reduce((sum, block) => sum + block.height, 0),
    draw: (x, y) =>
      blocks.reduce((top, block) => {
        block.draw(x, top);
        return top + block.height;
      }, y),
  });

  /** Side by side, with the axis midway between the first and the last. */
  const row = (blocks: Block[]) => {
    let edge = 0;
    const axes = blocks.map((block) => {
      edge += block.left + block.right + LANE_GAP;
      return edge - LANE_GAP - block.right;
    });
    const middle = ((axes[0] ?? 0) + (axes.at(-1) ?? 0)) / 2;
    return {
      left: middle,
      right: edge - LANE_GAP - middle,
      height: Math.max(...blocks.map((block) => block.height)),
      members: blocks.map((block, at) => ({ block, offset: (axes[at] ?? 0) - middle })),
    };
  };

  const slot = ({ steps, ...lane }: Lane, at: number): Block => {
    const place = `${lane.place}/${at}`;
    const open = place === openSlot;
    const size = open ? NODE : { width: SLOT, height: SLOT };
    const height = open ? NODE.height + GAP : GAP;
    return {
      left: 44,
      right: 44,
      height,
      draw(x, y) {
        line(`M${x} ${y}v${height}`);
        const shape: Shape = { kind: "slot", place, lane, isOnly: steps.length === 0, open };
        if (scene.editable) put(`+${place}`, shape, x, y + (height - size.height) / 2, size.width, size.height);
      },
    };
  };

  /** @param hasRoom no other lane is to the right of it */
  const lane = (content: Lane, isRightmost: boolean) =>
    column([
      slot(content, 0),
      ...content.steps.flatMap((inner, at) => [step(inner, isRightmost), slot(content, at + 1)]),
    ]);

  const card = ({ lanes: _, ...content }: Step, isRightmost: boolean): Block => {
    const large = content.facts.length > 0;
    const width = large ? LARGE_WIDTH : NODE.width;
    const roles = content.roles.length > 0 ? 10 + 22 * content.roles.length : 0;
    const own = large ? 82 + 24 * content.facts.length + roles : NODE.height;
    const tools = (content.tools ?? []).map((tool) => ({ tool, height: toolHeight(tool) }));
    const canAddTool = content.tools !== null && scene.editable;
    const stack = tools.reduce((sum, tool) => sum + tool.height + TOOL_GAP, canAddTool ? 30 : -TOOL_GAP);
    const height = Math.max(own, stack);
    return {
      left: width / 2,
      right: width / 2 + (stack > 0 ? TOOL_OFFSET + NODE.width : 0),
      height,
      draw(x, y) {
        line(`M${x} ${y}v${height}`);
        put(`#${content.id}`, { kind: "step", step: content, isRightmost }, x, y + (height - own) / 2, width, own);
        const port = { x: x + width / 2, y: y + height / 2 };
        const left = port.x + TOOL_OFFSET;
        const toolPath = (toY: number, shift = 0) => {
          // Wires that run side by side are apart across their direction, which is steep in the middle.
          const across = Math.sign(port.y - toY) * shift * 1.5;
          const [from, to] = [port.y + shift, toY + shift];
          return `M${port.x} ${from}C${left - 24 + across} ${from} ${port.x + 24 + across} ${to} ${left} ${to}`;
        };
        let top = y + (height - stack) / 2;
        for (const { tool, height: tall } of tools) {
          const wires = tool.roles.length > 0 ? tool.roles : (["tool"] as const);
          for (const [at, kind] of wires.entries())
            line(toolPath(top + NODE.height / 2, (at - (wires.length - 1) / 2) * WIRE_GAP), kind);
          put(tool.place, { kind: "tool", card: tool }, left + NODE.width / 2, top, NODE.width, tall);
          top += tall + TOOL_GAP;
        }
        if (!canAddTool) return;
        line(toolPath(top + 15), "offer");
        put(`${content.card.place}/tools`, { kind: "addTool", place: content.card.place }, left + 48, top, 96, 30);
      },
    };
  };

  const lanes = (content: Step, isRightmost: boolean): Block => {
    const across = row(
      content.lanes.map((inner, at, all) => {
        const block = lane(inner, isRightmost && at === all.length - 1);
        // An empty lane may be narrower than its label.
        const half = labelWidth(inner.label) / 2;
        return { ...block, left: Math.max(block.left, half), right: Math.max(block.right, half) };
      }),
    );
    // Lanes that meet again, and a loop's way back, show where they end. A single lane would look like the rest.
    const end = content.lanes.length === 1 && !content.loops ? `End of ${content.card.title}` : "";
    const [head, foot] = [36, 24];
    const height = head + across.height + foot;
    const margin = content.loops ? Math.max(across.left, NODE.width / 2) + 20 : across.left;
    return {
      left: margin,
      right: across.right,
      height,
      draw(x, y) {
        across.members.forEach(({ block, offset }, at) => {
          elbow(x, y, y + 22, x + offset, y + head);
          block.draw(x + offset, y + head);
          elbow(x + offset, y + head + block.height, y + height - 12, x, y + height);
          const { place = "", label = "" } = content.lanes[at] ?? {};
          if (label) put(`:${place}`, { kind: "label", text: label }, x + offset, y + 12, labelWidth(label), 20);
        });
        if (end) put(`:end:${content.id}`, { kind: "label", text: end }, x, y + height - 22, labelWidth(end), 20);
        if (!content.loops) return;
        const [side, bottom, top] = [x - margin, y + height - 12, y - NODE.height / 2];
        const up = `H${side + CORNER_RADIUS}Q${side} ${bottom} ${side} ${bottom - CORNER_RADIUS}V${top + CORNER_RADIUS}Q${side} ${top} ${side + CORNER_RADIUS} ${top}`;
        line(`M${x} ${bottom}${up}H${x - NODE.width / 2}`, "back");
      },
    };
  };

  const step = (content: Step, isRightmost: boolean): Block =>
    content.lanes.length === 0
      ? card(content, isRightmost)
      : column([card(content, isRightmost), lanes(content, isRightmost)]);

  const terminal = (kind: "start" | "end", content: Card, height: number): Block => ({
    left: NODE.width / 2,
    right: NODE.width / 2,
    height,
    draw: (x, y) => put(`${kind}${content.place}`, { kind, card: content }, x, y, NODE.width, height),
  });

  const starts = row(scene.starts.map((start) => terminal("start", start, NODE.height)));
  const top = starts.height + (scene.starts.length > 1 ? 24 : 0);
  for (const { block, offset } of starts.members) {
    block.draw(offset, 0);
    if (scene.starts.length > 1) elbow(offset, starts.height, starts.height + 12, 0, top);
  }
  column([lane(scene.body, true), terminal("end", scene.end, 28)]).draw(0, top);
  return drawing;
}

function placeOf(shape: Shape) {
  switch (shape.kind) {
    case "step":
      return shape.step.card.place;
    case "slot":
      return shape.isOnly ? shape.lane.place : null;
    case "addTool":
      return `${shape.place}/tools`;
    case "label":
      return null;
    default:
      return shape.card.place;
  }
}

function labelWidth(label: string) {
  return Math.min(160, 24 + label.length * 7);
}

/** Chips wrap, and their widths are estimated from their lengths. */
function toolHeight(tool: Card) {
  let rows = 0;
  let room = 0;
  for (const chip of tool.chips) {
    const width = 16 + chip.length * 6.2;
    if (width > room) [rows, room] = [rows + 1, NODE.width - 16];
    room -= width;
  }
  return NODE.height + rows * 24 + (rows > 0 ? 4 : 0);
}
