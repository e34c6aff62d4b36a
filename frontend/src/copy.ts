import type { Value } from "./value";

/** Copies the value under its heading when the button inside it is pressed. Browsers allow that only during the click. */
export class Copy extends HTMLElement {
  constructor() {
    super();
    this.addEventListener("click", async () => {
      const text = this.closest(".labelled")?.querySelector<Value>("sluice-value")?.text ?? "";
      // Without HTTPS there is no clipboard, except on localhost.
      if (!window.isSecureContext) return void window.prompt("Copy this:", text);
      await navigator.clipboard.writeText(text);
      this.dataset.copied = "Copied";
      setTimeout(() => delete this.dataset.copied, 1500);
    });
  }
}
