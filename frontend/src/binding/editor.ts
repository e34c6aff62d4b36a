import { acceptCompletion, autocompletion, completionStatus, startCompletion } from "@codemirror/autocomplete";
import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { EXPRESSION } from "../data-tree";
import { make } from "../dom";
import { upgradeProperties } from "../upgrade-properties";
import { code } from "./code";
import { completeInBindings, completeInCode, type Name } from "./completion";
import { pills, setBroken } from "./pills";

const PAUSE_MS = 150;

/** A field for text with `{{ bindings }}`, or for code. It reports its value when typing pauses, and when it is left. */
export class BindingEditor extends HTMLElement {
  #view?: EditorView;
  #names: Name[] = [];
  #preview = make("div", "preview");
  #reported = "";
  #timer?: number;

  get value() {
    return this.#view?.state.doc.toString() ?? this.#reported;
  }

  set value(text: string) {
    this.#reported = text;
    if (text !== this.value) this.#view?.dispatch({ changes: { from: 0, to: this.value.length, insert: text } });
  }

  set names(names: Name[]) {
    this.#names = names;
    // The values of the last run may come while the list is open.
    if (this.#view && completionStatus(this.#view.state) === "active") startCompletion(this.#view);
  }

  set broken(reasons: Record<string, string>) {
    queueMicrotask(() => this.#view?.dispatch({ effects: setBroken.of(new Map(Object.entries(reasons))) }));
  }

  /** What it came to with the values of the last run. */
  set preview(text: string) {
    this.#preview.replaceChildren(...(text ? [make("span", "caption", "Last run"), make("span", "code", text)] : []));
  }

  connectedCallback() {
    upgradeProperties(this, "value", "names", "broken", "preview");
    const mode = this.getAttribute("mode");
    const complete = mode === "code" ? completeInCode : completeInBindings;
    this.#view = new EditorView({
      parent: this,
      root: document,
      doc: this.#reported,
      extensions: [
        mode === "code" ? code : pills,
        history(),
        autocompletion({ override: [complete(() => this.#names)], icons: false }),
        tooltips({ position: "fixed" }),
        keymap.of([
          { key: "Tab", run: acceptCompletion },
          { key: "Enter", run: mode === "line" ? () => this.#report() : insertNewline },
          ...standardKeymap,
          ...historyKeymap,
        ]),
        placeholder(this.getAttribute("placeholder") ?? ""),
        EditorState.readOnly.of(this.hasAttribute("disabled")),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": this.getAttribute("label") ?? "", tabindex: "0" }),
        EditorView.domEventHandlers({
          blur: () => void this.#report(),
          drop: (event, view) => {
            const expression = event.dataTransfer?.getData(EXPRESSION);
            if (!expression || view.state.readOnly) return false;
            const at = view.posAtCoords({ x: event.clientX, y: event.clientY }, false);
            // Code, and the inside of a binding, take it without braces.
            const isBare = mode === "code" || /\{\{(?:(?!\}\}).)*$/s.test(view.state.sliceDoc(0, at));
            const insert = isBare ? expression : `{{ ${expression} }}`;
            view.focus();
            view.dispatch({ changes: { from: at, insert }, selection: { anchor: at + insert.length } });
            return true;
          },
        }),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          if (update.view.hasFocus) this.dispatchEvent(new Event("input", { bubbles: true }));
          clearTimeout(this.#timer);
          this.#timer = window.setTimeout(() => this.#report(), PAUSE_MS);
        }),
      ],
    });
    this.append(this.#preview);
  }

  disconnectedCallback() {
    this.#reported = this.value;
    this.#view?.destroy();
    this.#view = undefined;
  }

  override focus() {
    this.#view?.focus();
  }

  #report() {
    if (this.value !== this.#reported) {
      this.#reported = this.value;
      this.dispatchEvent(new Event("value-changed"));
    }
    return true;
  }
}
