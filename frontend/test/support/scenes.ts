import type { Card, Lane, Scene, Step } from "../../src/canvas/scene.ts";

/** A node, without the places that follow from where it is put. */
export type NodeSpec = {
  id: string;
  /** Each tool's chips. */
  tools?: string[][];
  facts?: number;
  lanes?: [label: string, nodes: NodeSpec[]][];
  loops?: boolean;
};

const card = (place: string, chips: string[] = []): Card => ({
  place,
  icon: "",
  title: "",
  caption: "",
  chips,
  problem: null,
  warning: null,
  mark: null,
  roles: [],
});

function lane(place: string, label: string, nodes: NodeSpec[]): Lane {
  const steps = nodes.map(
    ({ id, tools, facts = 0, lanes = [], loops = false }, at): Step => ({
      id,
      card: card(`${place}/${at}`),
      disabled: false,
      facts: Array.from({ length: facts }, () => ({ icon: "", text: "" })),
      roles: [],
      tools: tools?.map((chips, row) => card(`${place}/${at}/tools/${row}`, chips)) ?? null,
      lanes: lanes.map(([name, inner], column) => lane(`${place}/${at}/lanes/${column}`, name, inner)),
      loops,
      jumps: false,
    }),
  );
  return { place, label, inLoop: false, steps };
}

export function scene(nodes: NodeSpec[], { triggers = 1, editable = true } = {}): Scene {
  const starts = Array.from({ length: triggers }, (_, at) => card(`/triggers/${at}`));
  return { key: "", editable, starts, body: lane("/nodes", "", nodes), end: card("/returns") };
}

/** The lane and every lane inside it. */
export const allLanes = (outer: Lane): Lane[] => [
  outer,
  ...outer.steps.flatMap(({ lanes }) => lanes.flatMap(allLanes)),
];

/** The same seed gives the same scene, so a failure can be repeated. */
function randomScene(seed: number) {
  let state = seed;
  let ids = 0;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const upTo = <T>(most: number, make: () => T) => Array.from({ length: below(most + 1) }, make);
  const text = () => "x".repeat(below(30));
  const node = (depth: number): NodeSpec => {
    const id = `n${ids++}`;
    const nodes = () => upTo(3, () => node(depth + 1));
    const branch = (): [string, NodeSpec[]] => [text(), nodes()];
    switch (below(depth < 3 ? 5 : 3)) {
      case 2:
        return { id, facts: below(4), tools: upTo(4, () => upTo(5, text)) };
      case 3:
        return { id, lanes: [branch(), ...upTo(3, branch)] };
      case 4:
        return { id, loops: true, lanes: [["", nodes()]] };
      default:
        return { id };
    }
  };
  // Close seeds give close first numbers.
  below(1);
  return scene(
    upTo(5, () => node(0)),
    { triggers: 1 + below(3), editable: below(4) > 0 },
  );
}

export function forRandomScenes(check: (scene: Scene) => void) {
  for (let seed = 1; seed <= 150; seed++) {
    try {
      check(randomScene(seed));
    } catch (cause) {
      throw new Error(`Fails for seed ${seed}`, { cause });
    }
  }
}
