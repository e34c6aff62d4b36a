import { icon, make } from "./dom";

/** SaveIndicator.java is the other end. */
interface Typed {
  place: string;
  typing: string;
  text: string;
  revision: number;
  earlier: string;
}

/** Each tab keeps its own entries under the flow's one key. */
type EditsByTab = Record<string, Typed[]>;

const TAB = String(Math.random());

/**
 * Keeps what is typed in the browser's storage until the server says that it has it, so that neither a closed tab nor
 * a stopped server loses it. Meanwhile it says Saving.
 */
export class Saving extends HTMLElement {
  static observedAttributes = ["failed"];
  #connection?: AbortController;
  #unsaved = new Map<string, Typed>();
  /** By place: the text that the server is known to have. */
  #saved = new Map<string, string>();

  connectedCallback() {
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    document.addEventListener("focusin", (event) => this.#onFieldEvent(event, false), { signal });
    document.addEventListener("input", (event) => this.#onFieldEvent(event, true), { signal });
    // The browser keeps only what was typed, so a draft that can't be saved needs a confirmation before leaving.
    window.addEventListener("beforeunload", (event) => this.hasAttribute("failed") && event.preventDefault(), {
      signal,
    });
    this.#show();
    // By then Vaadin has added its listener.
    setTimeout(() => this.#reportRecovered());
  }

  disconnectedCallback() {
    this.#connection?.abort();
  }

  attributeChangedCallback(_: string, was: string | null, is: string | null) {
    // Either a retry has stored it all, or the other tab's draft was taken on purpose.
    if (was !== null && is === null) this.#unsaved.clear();
    if (was !== null) this.#store();
    this.#show();
  }

  settle(place: string, text: string) {
    this.#saved.set(place, text);
    const typed = this.#unsaved.get(place);
    if (typed?.text === text) this.#unsaved.delete(place);
    for (const later of this.#unsaved.values()) later.revision = this.#revision;
    this.#store();
  }

  get #key() {
    return this.getAttribute("store") ?? "";
  }

  get #revision() {
    return Number(this.getAttribute("revision"));
  }

  #onFieldEvent({ target }: Event, isInput: boolean) {
    const field =
      target instanceof Element ? target.closest<HTMLElement & { value: string }>(".inspector [data-typed-at]") : null;
    const { typedAt: place, typing } = field?.dataset ?? {};
    if (!field || !place || !typing) return;
    const text =
      target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement ? target.value : field.value;
    if (!isInput) {
      if (!this.#unsaved.has(place)) this.#saved.set(place, text);
      return;
    }
    // The screen is then ahead of the stored draft, so this place may be another node's there.
    const ahead = this.hasAttribute("failed");
    const earlier = ahead ? "" : (this.#saved.get(place) ?? "");
    if (text === this.#saved.get(place)) this.#unsaved.delete(place);
    else this.#unsaved.set(place, { place, typing, text, revision: ahead ? -1 : this.#revision, earlier });
    this.#store();
  }

  #reportRecovered() {
    const left = Object.values(this.#stored()).flat();
    localStorage.removeItem(this.#key);
    if (left.length > 0) this.dispatchEvent(new CustomEvent("found", { detail: left }));
  }

  #stored(): EditsByTab {
    return JSON.parse(localStorage.getItem(this.#key) ?? "{}");
  }

  #store() {
    const stored = Object.entries({ ...this.#stored(), [TAB]: [...this.#unsaved.values()] }).filter(
      ([, typed]) => typed.length > 0,
    );
    if (stored.length === 0) localStorage.removeItem(this.#key);
    else localStorage.setItem(this.#key, JSON.stringify(Object.fromEntries(stored)));
    this.#show();
  }

  #show() {
    const [name, word] = this.#unsaved.size > 0 ? ["loader-circle", "Saving"] : ["check", "Saved"];
    this.hidden = this.hasAttribute("failed");
    if (this.textContent !== word) this.replaceChildren(icon(name), make("span", "", word));
  }
}
