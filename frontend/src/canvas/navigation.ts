import type { Direction, Lane, Scene } from "./scene";

export type Neighbours = Partial<Record<Direction, string>>;

/** Where each arrow key leads from each card. An empty lane can be selected too, so that a node can be put into it. */
export function neighboursByPlace(scene: Scene): Map<string, Neighbours> {
  const neighbours = new Map<string, Neighbours>();
  const first = (lane: Lane | undefined) => lane && (lane.steps[0]?.card.place ?? lane.place);

  const visit = (lane: Lane, above: string | undefined, below: string, beside: Neighbours) => {
    if (lane.steps.length === 0) neighbours.set(lane.place, { up: above, down: below, ...beside });
    lane.steps.forEach(({ card: { place }, lanes, tools }, at) => {
      const next = lane.steps[at + 1]?.card.place ?? below;
      const up = lane.steps[at - 1]?.card.place ?? above;
      neighbours.set(place, {
        up,
        down: first(lanes[0]) ?? next,
        left: beside.left,
        right: tools?.[0]?.place ?? beside.right,
      });
      tools?.forEach((tool, row) => {
        neighbours.set(tool.place, {
          up: tools[row - 1]?.place,
          down: tools[row + 1]?.place,
          left: place,
          right: beside.right,
        });
      });
      lanes.forEach((inner, column) => {
        visit(inner, place, next, {
          left: first(lanes[column - 1]) ?? beside.left,
          right: first(lanes[column + 1]) ?? beside.right,
        });
      });
    });
  };

  const { starts, body, end } = scene;
  starts.forEach(({ place }, at) => {
    neighbours.set(place, { down: first(body), left: starts[at - 1]?.place, right: starts[at + 1]?.place });
  });
  visit(body, starts[0]?.place, end.place, {});
  neighbours.set(end.place, { up: body.steps.at(-1)?.card.place ?? body.place });
  return neighbours;
}

/** The card that a place is on: its own, or that of the node whose setting it is. */
export function cardAt(neighbours: Map<string, Neighbours>, place: string): string | undefined {
  for (let at = place; at !== ""; at = at.slice(0, at.lastIndexOf("/"))) if (neighbours.has(at)) return at;
  return undefined;
}

/** The innermost node that a place is in. By its id the server finds the place again, if an edit has moved it meanwhile. */
export function nodeAround(lane: Lane, place: string): { id: string; place: string } | undefined {
  const step = lane.steps.find(({ card }) => `${place}/`.startsWith(`${card.place}/`));
  if (!step) return undefined;
  return step.lanes.map((inner) => nodeAround(inner, place)).find(Boolean) ?? { id: step.id, place: step.card.place };
}
