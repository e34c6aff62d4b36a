import { ReactFlowProvider } from "@xyflow/react";
import { createRoot, type Root } from "react-dom/client";
import { upgradeProperties } from "../upgrade-properties";
import { type Dragged, watchDrags } from "./drag";
import { watchKeys } from "./keys";
import { cardAt, type Neighbours, neighboursByPlace, nodeAround } from "./navigation";
import type { Direction, Gesture, Scene, Statuses } from "./scene";
import { type CanvasState, INITIAL_STATE } from "./state";
import { View } from "./view";

/** Draws an action and reports gestures. It changes nothing but the selection: the server answers with a new scene. */
export class Canvas extends HTMLElement {
  #root?: Root;
  #connection?: AbortController;
  #scene?: Scene;
  #neighbours = new Map<string, Neighbours>();
  #place = "";
  #gestures = 0;
  #state: CanvasState = { ...INITIAL_STATE, send: (gesture) => this.#send(gesture) };

  set scene(scene: Scene) {
    this.#scene = scene;
    this.#neighbours = neighboursByPlace(scene);
    this.#change({ editable: scene.editable });
  }

  set selection({ place, count }: { place: string; count: number }) {
    if (count < this.#gestures) return;
    this.#place = place;
    this.#change({});
  }

  set pinned(pinned: string[]) {
    this.#change({ pinned });
  }

  set statuses(statuses: Statuses) {
    this.#change({ statuses });
  }

  connectedCallback() {
    this.#root = createRoot(this);
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    upgradeProperties(this, "scene", "selection", "statuses", "pinned");
    const changed = (dragged: Dragged | null, over: string | null) => {
      if (dragged !== this.#state.dragged || over !== this.#state.over) this.#change({ dragged, over });
    };
    const dropped = ({ item, node }: Dragged, place: string) =>
      this.#send({ kind: "drop", item: node === undefined ? item : `move:${node}`, place });
    const focus = () => this.querySelector<HTMLElement>(".card[tabindex='0'], .slot[tabindex='0']")?.focus();
    watchDrags(this, { changed, dropped }, signal);
    watchKeys(this, { send: this.#state.send, navigate: (direction) => this.#navigate(direction), focus }, signal);
    this.#change({});
  }

  disconnectedCallback() {
    this.#connection?.abort();
    this.#root?.unmount();
    this.#root = undefined;
  }

  #navigate(direction: Direction) {
    const from = this.#neighbours.get(this.#state.selected);
    const place = from ? from[direction] : this.#scene?.starts[0]?.place;
    if (place) this.#send({ kind: "select", place });
  }

  #send({ kind, place = "", item = "" }: Gesture) {
    if (kind === "select") {
      this.#place = place;
      this.#change({});
    }
    const node = this.#scene && nodeAround(this.#scene.body, place);
    this.dispatchEvent(new CustomEvent("gesture", { detail: { kind, place, node, item, count: ++this.#gestures } }));
  }

  #change(change: Partial<CanvasState>) {
    // The action's own card stands for the action, and not for all that is in it.
    const card = cardAt(this.#neighbours, this.#place);
    const selected = card === this.#scene?.key && card !== this.#place ? "" : (card ?? "");
    this.#state = { ...this.#state, ...change, selected };
    if (!this.#scene) return;
    this.#root?.render(
      <ReactFlowProvider key={this.#scene.key}>
        <View scene={this.#scene} state={this.#state} frame={this} />
      </ReactFlowProvider>,
    );
  }
}
