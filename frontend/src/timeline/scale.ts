import type { Row } from "./tree";

/** How much of the width all waits together take, however long they were. */
const WAITS_SHARE = 0.08;

/** As Formats.java words it. */
export function duration(time: number) {
  const ms = Math.floor(time);
  if (ms < 1_000) return `${ms < 1 ? "<1" : ms} ms`;
  if (ms < 60_000) return `${(ms / 1_000).toFixed(ms < 10_000 ? 2 : 1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1_000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Turns a run's times into places across the timeline, with its waits folded to narrow bands. */
export class Scale {
  readonly now: number;
  readonly #waits: { start: number; end: number }[];

  constructor(now: number, waits: Row[]) {
    this.now = now;
    this.#waits = waits.map(({ start, end }) => ({ start, end: Math.max(start + 1, end ?? now) }));
  }

  /** The time up to a moment that was not spent waiting. */
  active(at: number) {
    return this.#waits.reduce((left, { start, end }) => left - Math.max(0, Math.min(at, end) - start), at);
  }

  took({ sort, start, end }: Row) {
    return sort === "wait" ? (end ?? this.now) - start : this.active(end ?? this.now) - this.active(start);
  }

  /** From 0 to 100. */
  percent(at: number) {
    const share = this.#waits.length > 0 ? WAITS_SHARE : 0;
    const passed = this.#waits.reduce(
      (all, { start, end }) => all + Math.max(0, Math.min(1, (at - start) / (end - start))),
      0,
    );
    const place =
      ((1 - share) * this.active(at)) / Math.max(0.001, this.active(this.now)) +
      (share * passed) / (this.#waits.length || 1);
    return 100 * Math.max(0, Math.min(1, place));
  }
}
