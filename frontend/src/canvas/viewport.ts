import type { Viewport } from "@xyflow/react";
import type { Box } from "./layout";

const MARGIN = 24;
/** How far an agent with its tools extends from the axis. There is room for one from the start. */
const AGENT_EXTENT = { left: -146, right: 458 };

function extent(boxes: Box[]) {
  return boxes.reduce(
    (all, box) => ({
      left: Math.min(all.left, box.x),
      right: Math.max(all.right, box.x + box.width),
      top: Math.min(all.top, box.y),
      bottom: Math.max(all.bottom, box.y + box.height),
    }),
    { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity },
  );
}

/** Shows the whole width from the top, at no more than 100% and no less than can be read. */
export function fitted(boxes: Box[], frame: HTMLElement): Viewport {
  const all = extent(boxes);
  const left = Math.min(all.left, AGENT_EXTENT.left);
  const right = Math.max(all.right, AGENT_EXTENT.right);
  const room = { width: frame.clientWidth - 2 * MARGIN, height: frame.clientHeight - 2 * MARGIN };
  const tall = room.height / all.bottom;
  const zoom = Math.max(0.5, Math.min(1, room.width / (right - left), tall < 0.8 ? 1 : tall));
  return { x: frame.clientWidth / 2 - ((left + right) / 2) * zoom, y: MARGIN, zoom };
}

/** Moves the view no further than it takes to show those boxes, or else their top left corner. */
export function revealing(boxes: Box[], { x, y, zoom }: Viewport, frame: HTMLElement): Viewport {
  if (boxes.length === 0) return { x, y, zoom };
  const { left, right, top, bottom } = extent(boxes);
  const within = (offset: number, from: number, to: number, size: number) =>
    Math.max(MARGIN - from * zoom, Math.min(offset, size - MARGIN - to * zoom));
  return { x: within(x, left, right, frame.clientWidth), y: within(y, top, bottom, frame.clientHeight), zoom };
}

/** Keeps a box where it is on the screen, whatever has grown or shrunk around it. */
export function anchored(before: Box, after: Box, { x, y, zoom }: Viewport): Viewport {
  return { x: x - (after.x - before.x) * zoom, y: y - (after.y - before.y) * zoom, zoom };
}
