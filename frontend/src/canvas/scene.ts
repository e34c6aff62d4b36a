// What the server says there is to draw. Scene.java is the other end. A place is a JSON Pointer into the flow.

/** What a tool is to its agent: it has private data, brings outside text, or is a way out. */
export const ROLES = ["private", "outside", "way-out"] as const;
export type Role = (typeof ROLES)[number];

export interface Card {
  place: string;
  icon: string;
  title: string;
  caption: string;
  chips: string[];
  problem: string | null;
  warning: string | null;
  /** How it differs from another version. */
  mark: "added" | "removed" | "changed" | "renamed" | "moved" | null;
  roles: Role[];
}

export interface Step {
  id: string;
  card: Card;
  disabled: boolean;
  facts: { icon: string; text: string }[];
  /** For an agent: what it has in each role. */
  roles: { role: Role; names: string }[];
  /** Null for a node that takes no tools. */
  tools: Card[] | null;
  lanes: Lane[];
  loops: boolean;
  /** It is, or has in it, a node that needs a loop around this one. */
  jumps: boolean;
}

export interface Lane {
  place: string;
  label: string;
  inLoop: boolean;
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

/** These act on what is selected. Command.java is the other end. */
export type Command = "insert" | "duplicate" | "copy" | "cut" | "paste" | "remove" | "undo" | "redo" | Direction;
export type Direction = "up" | "down" | "left" | "right";

/** What someone did. A slot is the place that a node put there would have. */
export interface Gesture {
  kind: Command | "select" | "pick" | "addTool" | "drop" | "inspect" | "keys";
  place?: string;
  item?: string;
}
