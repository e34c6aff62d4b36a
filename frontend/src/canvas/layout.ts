// Lays a tree out top down, around a spine. Nobody places nodes or draws lines.
import type { Card, Lane, Scene, Step } from "./scene";

/** A shape says nothing of the others, so one that is the same as before needn't be drawn again. */
export type Shape =
  | { kind: "start" | "end" | "tool"; card: Card }
  | { kind: "step"; step: Omit<Step, "lanes">; hasRoom: boolean }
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
  lines: { path: string; kind: "flow" | "back" | "tool" | "offer" }[];
}

/** Something measured: how far it reaches either side of its spine, and how to draw it with its top at a point. */
interface Piece {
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
const TOOL_REACH = 72;
const BEND = 10;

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
    const bend = Math.sign(toX - fromX) * Math.min(BEND, Math.abs(toX - fromX) / 2);
    const corner = `V${turn - BEND}Q${fromX} ${turn} ${fromX + bend} ${turn}H${toX - bend}Q${toX} ${turn} ${toX} ${turn + BEND}`;
    line(`M${fromX} ${fromY}${corner}V${toY}`);
  };

  const column = (pieces: Piece[]): Piece => ({
    left: Math.max(...pieces.map((piece) => piece.left)),
    right: Math.max(...pieces.map((piece) => piece.right)),
    height: pieces.reduce((sum, piece) => sum + piece.height, 0),
    draw: (x, y) =>
      pieces.reduce((top, piece) => {
        piece.draw(x, top);
        return top + piece.height;
      }, y),
  });

  /** Side by side, with the spine midway between the first and the last. */
  const row = (pieces: Piece[]) => {
    let edge = 0;
    const spines = pieces.map((piece) => {
      edge += piece.left + piece.right + LANE_GAP;
      return edge - LANE_GAP - piece.right;
    });
    const middle = ((spines[0] ?? 0) + (spines.at(-1) ?? 0)) / 2;
    return {
      left: middle,
      right: edge - LANE_GAP - middle,
      height: Math.max(...pieces.map((piece) => piece.height)),
      members: pieces.map((piece, at) => ({ piece, offset: (spines[at] ?? 0) - middle })),
    };
  };

  const slot = ({ steps, ...lane }: Lane, at: number): Piece => {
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
  const lane = (content: Lane, hasRoom: boolean) =>
    column([slot(content, 0), ...content.steps.flatMap((inner, at) => [step(inner, hasRoom), slot(content, at + 1)])]);

  const card = ({ lanes: _, ...content }: Step, hasRoom: boolean): Piece => {
    const large = content.facts.length > 0;
    const width = large ? LARGE_WIDTH : NODE.width;
    const own = large ? 82 + 24 * content.facts.length : NODE.height;
    const tools = (content.tools ?? []).map((tool) => ({ tool, height: toolHeight(tool) }));
    const offers = content.tools !== null && scene.editable;
    const stack = tools.reduce((sum, tool) => sum + tool.height + TOOL_GAP, offers ? 30 : -TOOL_GAP);
    const height = Math.max(own, stack);
    return {
      left: width / 2,
      right: width / 2 + (stack > 0 ? TOOL_REACH + NODE.width : 0),
      height,
      draw(x, y) {
        line(`M${x} ${y}v${height}`);
        put(`#${content.id}`, { kind: "step", step: content, hasRoom }, x, y + (height - own) / 2, width, own);
        const port = { x: x + width / 2, y: y + height / 2 };
        const left = port.x + TOOL_REACH;
        const wire = (toY: number) =>
          `M${port.x} ${port.y}C${left - 24} ${port.y} ${port.x + 24} ${toY} ${left} ${toY}`;
        let top = y + (height - stack) / 2;
        for (const { tool, height: tall } of tools) {
          line(wire(top + NODE.height / 2), "tool");
          put(tool.place, { kind: "tool", card: tool }, left + NODE.width / 2, top, NODE.width, tall);
          top += tall + TOOL_GAP;
        }
        if (!offers) return;
        line(wire(top + 15), "offer");
        put(`${content.card.place}/tools`, { kind: "addTool", place: content.card.place }, left + 48, top, 96, 30);
      },
    };
  };

  const lanes = (content: Step, hasRoom: boolean): Piece => {
    const across = row(content.lanes.map((inner, at, all) => lane(inner, hasRoom && at === all.length - 1)));
    const [head, foot] = [36, 24];
    const height = head + across.height + foot;
    const margin = content.loops ? Math.max(across.left, NODE.width / 2) + 20 : across.left;
    return {
      left: margin,
      right: across.right,
      height,
      draw(x, y) {
        across.members.forEach(({ piece, offset }, at) => {
          elbow(x, y, y + 22, x + offset, y + head);
          piece.draw(x + offset, y + head);
          elbow(x + offset, y + head + piece.height, y + height - 12, x, y + height);
          const { place = "", label = "" } = content.lanes[at] ?? {};
          if (label)
            put(
              `:${place}`,
              { kind: "label", text: label },
              x + offset,
              y + 12,
              Math.min(160, 24 + label.length * 7),
              20,
            );
        });
        if (!content.loops) return;
        const [side, bottom, top] = [x - margin, y + height - 12, y - NODE.height / 2];
        const up = `H${side + BEND}Q${side} ${bottom} ${side} ${bottom - BEND}V${top + BEND}Q${side} ${top} ${side + BEND} ${top}`;
        line(`M${x} ${bottom}${up}H${x - NODE.width / 2}`, "back");
      },
    };
  };

  const step = (content: Step, hasRoom: boolean): Piece =>
    content.lanes.length === 0 ? card(content, hasRoom) : column([card(content, hasRoom), lanes(content, hasRoom)]);

  const terminal = (kind: "start" | "end", content: Card, height: number): Piece => ({
    left: NODE.width / 2,
    right: NODE.width / 2,
    height,
    draw: (x, y) => put(`${kind}${content.place}`, { kind, card: content }, x, y, NODE.width, height),
  });

  const starts = row(scene.starts.map((start) => terminal("start", start, NODE.height)));
  const top = starts.height + (scene.starts.length > 1 ? 24 : 0);
  for (const { piece, offset } of starts.members) {
    piece.draw(offset, 0);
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
