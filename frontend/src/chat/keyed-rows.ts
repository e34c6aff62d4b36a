import { make } from "../dom";
import type { Words } from "./words";

export type Row = { key: string; state: unknown; draw: () => HTMLElement };

/** Shows rows in order, and draws only those whose state has changed, so that the others keep focus and selection. Other words draw all again. */
export class KeyedRows {
  readonly element = make("div", "rows");
  #shown = new Map<string, { state: string; node: HTMLElement }>();
  #words: Words | undefined;

  show(rows: Row[], words: Words) {
    const isTranslated = words !== this.#words;
    this.#words = words;
    const now = new Map(
      rows.map(({ key, state, draw }) => {
        const text = JSON.stringify(state);
        const known = this.#shown.get(key);
        return [key, known?.state === text && !isTranslated ? known : { state: text, node: draw() }];
      }),
    );
    for (const [key, { node }] of this.#shown) if (now.get(key)?.node !== node) node.remove();
    let next = this.element.firstChild;
    for (const { node } of now.values()) {
      if (node === next) next = node.nextSibling;
      else this.element.insertBefore(node, next);
    }
    this.#shown = now;
  }
}
