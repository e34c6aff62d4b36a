import type { Value } from "./value";

/** Browsers allow this only during a click. The element says for a moment that it has worked. */
export async function copy(text: string, pressed: HTMLElement) {
  // Without HTTPS there is no clipboard, except on localhost.
  if (!window.isSecureContext) return void window.prompt("Copy this:", text);
  await navigator.clipboard.writeText(text);
  pressed.dataset.copied = "Copied";
  setTimeout(() => delete pressed.dataset.copied, 1500);
}

/** Copies the value under its heading when the button inside it is pressed. */
export class Copy extends HTMLElement {
  constructor() {
    super();
    this.addEventListener("click", () =>
      copy(this.closest(".labelled")?.querySelector<Value>("sluice-value")?.text ?? "", this),
    );
  }
}
