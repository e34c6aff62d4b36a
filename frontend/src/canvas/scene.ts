// What the server says there is to draw. Scene.java is the other end. A place is a JSON Pointer into the flow.

export interface Card {
  place: string;
  icon: string;
  title: string;
  caption: string;
  chips: string[];
  problem: string | null;
  warning: string | null;
}

export interface Step {
  id: string;
  card: Card;
  disabled: boolean;
  facts: { icon: string; text: string }[];
  /** Null for a node that takes no tools. */
  tools: Card[] | null;
  lanes: Lane[];
  loops: boolean;
}

export interface Lane {
  place: string;
  label: string;
  steps: Step[];
}

export interface Scene {
  /** When this changes, it is another action, and the view starts afresh. */
  key: string;
  editable: boolean;
  starts: Card[];
  body: Lane;
  end: Card;
}

/** By node id: how each did in the last run. */
export type Statuses = Record<string, "running" | "succeeded" | "failed" | "stopped">;

/** What someone did on the canvas. A slot is the place that a node put there would have. */
export type Gesture =
  { kind: "select" | "remove" | "insert" | "addTool"; place: string } | { kind: "drop"; place: string; item: string };
