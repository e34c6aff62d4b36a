import { ReactFlowProvider } from "@xyflow/react";
import { createRoot, type Root } from "react-dom/client";
import { adoptProperties } from "../properties";
import { watchDrags } from "./drag";
import type { Gesture, Scene, Statuses } from "./scene";
import type { CanvasState } from "./shapes";
import { View } from "./view";

/** Draws an action and reports gestures. It changes nothing itself: the server answers each with a new scene. */
export class Canvas extends HTMLElement {
  #root?: Root;
  #connection?: AbortController;
  #scene?: Scene;
  #state: CanvasState = {
    editable: false,
    selected: "",
    statuses: {},
    dragged: null,
    over: null,
    send: (detail: Gesture) => this.dispatchEvent(new CustomEvent("gesture", { detail })),
  };

  set scene(scene: Scene) {
    this.#scene = scene;
    this.#change({ editable: scene.editable });
  }

  set selected(selected: string) {
    this.#change({ selected });
  }

  set statuses(statuses: Statuses) {
    this.#change({ statuses });
  }

  connectedCallback() {
    this.#root = createRoot(this);
    this.#connection = new AbortController();
    adoptProperties(this, "scene", "selected", "statuses");
    const changed = (dragged: string | null, over: string | null) => {
      if (dragged !== this.#state.dragged || over !== this.#state.over) this.#change({ dragged, over });
    };
    const dropped = (item: string, place: string) => this.#state.send({ kind: "drop", item, place });
    watchDrags(this, { changed, dropped }, this.#connection.signal);
    this.#change({});
  }

  disconnectedCallback() {
    this.#connection?.abort();
    this.#root?.unmount();
    this.#root = undefined;
  }

  #change(change: Partial<CanvasState>) {
    this.#state = { ...this.#state, ...change };
    if (!this.#scene) return;
    this.#root?.render(
      <ReactFlowProvider key={this.#scene.key}>
        <View scene={this.#scene} state={this.#state} frame={this} />
      </ReactFlowProvider>,
    );
  }
}
