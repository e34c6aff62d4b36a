/** Copies its `text` when the button inside it is pressed. Browsers allow that only during the click itself. */
export class Copy extends HTMLElement {
  declare text: string;

  constructor() {
    super();
    this.addEventListener("click", async () => {
      // Without HTTPS there is no clipboard, except on localhost.
      if (!window.isSecureContext) return void window.prompt("Copy this:", this.text);
      await navigator.clipboard.writeText(this.text);
      this.dataset.copied = "Copied";
      setTimeout(() => delete this.dataset.copied, 1500);
    });
  }
}
