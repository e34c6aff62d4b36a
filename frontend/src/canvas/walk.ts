import type { Direction, Lane, Scene } from "./scene";

export type Ways = Partial<Record<Direction, string>>;

/** Where each arrow key leads from each card. An empty lane is a stop too, so that a node can be put into it. */
export function waysThrough(scene: Scene): Map<string, Ways> {
  const ways = new Map<string, Ways>();
  const first = (lane: Lane | undefined) => lane && (lane.steps[0]?.card.place ?? lane.place);

  const walk = (lane: Lane, above: string | undefined, below: string, beside: Ways) => {
    if (lane.steps.length === 0) ways.set(lane.place, { up: above, down: below, ...beside });
    lane.steps.forEach(({ card: { place }, lanes, tools }, at) => {
      const next = lane.steps[at + 1]?.card.place ?? below;
      const up = lane.steps[at - 1]?.card.place ?? above;
      ways.set(place, {
        up,
        down: first(lanes[0]) ?? next,
        left: beside.left,
        right: tools?.[0]?.place ?? beside.right,
      });
      tools?.forEach((tool, row) => {
        ways.set(tool.place, {
          up: tools[row - 1]?.place,
          down: tools[row + 1]?.place,
          left: place,
          right: beside.right,
        });
      });
      lanes.forEach((inner, column) => {
        walk(inner, place, next, {
          left: first(lanes[column - 1]) ?? beside.left,
          right: first(lanes[column + 1]) ?? beside.right,
        });
      });
    });
  };

  const { starts, body, end } = scene;
  starts.forEach(({ place }, at) => {
    ways.set(place, { down: first(body), left: starts[at - 1]?.place, right: starts[at + 1]?.place });
  });
  walk(body, starts[0]?.place, end.place, {});
  ways.set(end.place, { up: body.steps.at(-1)?.card.place ?? body.place });
  return ways;
}

/** The card that a place is on: its own, or that of the node whose setting it is. */
export function cardAt(ways: Map<string, Ways>, place: string): string | undefined {
  for (let at = place; at !== ""; at = at.slice(0, at.lastIndexOf("/"))) if (ways.has(at)) return at;
  return undefined;
}
