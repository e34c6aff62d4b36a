import { createContext } from "react";
import type { Dragged } from "./drag";
import type { Gesture, Statuses } from "./scene";

export interface CanvasState {
  editable: boolean;
  /** The place of a card, or of an empty lane. */
  selected: string;
  statuses: Statuses;
  /** The ids of the nodes that have a pin. */
  pinned: string[];
  dragged: Dragged | null;
  over: string | null;
  send(gesture: Gesture): void;
}

export const INITIAL_STATE: CanvasState = {
  editable: false,
  selected: "",
  statuses: {},
  pinned: [],
  dragged: null,
  over: null,
  send() {},
};

export const CanvasContext = createContext(INITIAL_STATE);
