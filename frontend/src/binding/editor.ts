import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { adoptProperties } from "../properties";
import { completeNames } from "./completion";
import { pills } from "./pills";

const PAUSE_MS = 300;

/** A text field that knows about `{{ bindings }}`. It reports its value when typing pauses, and when it is left. */
export class BindingEditor extends HTMLElement {
  declare names?: string[];
  #view?: EditorView;
  #reported = "";
  #timer?: number;

  get value() {
    return this.#view?.state.doc.toString() ?? this.#reported;
  }

  set value(text: string) {
    this.#reported = text;
    if (text !== this.value) this.#view?.dispatch({ changes: { from: 0, to: this.value.length, insert: text } });
  }

  connectedCallback() {
    adoptProperties(this, "value");
    const multiline = this.hasAttribute("multiline");
    this.#view = new EditorView({
      parent: this,
      root: document,
      doc: this.#reported,
      extensions: [
        pills,
        history(),
        autocompletion({ override: [completeNames(() => this.names ?? [])], icons: false }),
        tooltips({ position: "fixed" }),
        keymap.of([
          { key: "Tab", run: acceptCompletion },
          { key: "Enter", run: multiline ? insertNewline : () => this.#report() },
          ...standardKeymap,
          ...historyKeymap,
        ]),
        placeholder(this.getAttribute("placeholder") ?? ""),
        EditorState.readOnly.of(this.hasAttribute("disabled")),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": this.getAttribute("label") ?? "" }),
        EditorView.domEventHandlers({ blur: () => void this.#report() }),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          clearTimeout(this.#timer);
          this.#timer = window.setTimeout(() => this.#report(), PAUSE_MS);
        }),
      ],
    });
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
