const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;

/** A moment in the reader's own zone. Today's needs no date. */
export class Time extends HTMLElement {
  static observedAttributes = ["at", "precise"];

  attributeChangedCallback() {
    const at = new Date(this.getAttribute("at") ?? 0);
    const today = at.toDateString() === new Date().toDateString();
    this.textContent = at.toLocaleString(undefined, {
      ...(today ? {} : { day: "numeric", month: "short" }),
      ...(at.getFullYear() === new Date().getFullYear() ? {} : { year: "numeric" }),
      ...clock,
      ...(this.hasAttribute("precise") ? { second: "2-digit" } : {}),
    });
    this.title = at.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
  }
}
