const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;

/** The zone that the user or the installation has chosen. Without one, the browser's holds. */
export function userTimeZone(): Intl.DateTimeFormatOptions {
  const timeZone = document.querySelector<HTMLElement>("[data-time-zone]")?.dataset.timeZone;
  return timeZone ? { timeZone } : {};
}

/** A moment in the reader's zone. Today's needs no date. */
export class Time extends HTMLElement {
  static observedAttributes = ["at", "precise"];

  /** On a page that is loading, the zone is not there until now. */
  connectedCallback() {
    this.attributeChangedCallback();
  }

  attributeChangedCallback() {
    if (!this.isConnected) return;
    const at = new Date(this.getAttribute("at") ?? 0);
    const zone = userTimeZone();
    const isPresent = (part: Intl.DateTimeFormatOptions) =>
      at.toLocaleDateString("en", { ...zone, ...part }) === new Date().toLocaleDateString("en", { ...zone, ...part });
    this.textContent = at.toLocaleString(undefined, {
      ...zone,
      ...(isPresent({}) ? {} : { day: "numeric", month: "short" }),
      ...(isPresent({ year: "numeric" }) ? {} : { year: "numeric" }),
      ...clock,
      ...(this.hasAttribute("precise") ? { second: "2-digit" } : {}),
    });
    this.title = at.toLocaleString(undefined, { ...zone, dateStyle: "full", timeStyle: "long" });
  }
}
