import { make } from "../dom";

export type Row = { key: string; state: unknown; draw: () => HTMLElement };

/** Shows rows in order, and draws only those whose state has changed, so that the others keep focus and selection. */
export class KeyedRows {
  readonly element = make("div", "rows");
  #shown = new Map<string, { state: string; node: HTMLElement }>();

  show(rows: Row[]) {
    const now = new Map(
      rows.map(({ key, state, draw }) => {
        const text = JSON.stringify(state);
        const known = this.#shown.get(key);
        return [key, known?.state === text ? known : { state: text, node: draw() }];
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
