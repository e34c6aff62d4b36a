import type { SubAgents } from "./api";

const LOOK_AGAIN_MS = 1000;

/** A conversation's sub-agents, looked at again and again while any is at work. */
export class Crew {
  all: SubAgents | undefined;
  readonly #look: (signal: AbortSignal) => Promise<SubAgents>;
  readonly #closed: AbortSignal;
  readonly #changed: () => void;
  readonly #ended: () => void;
  #watching = new AbortController();

  /** @param ended hears that some which were at work have ended */
  constructor(
    look: (signal: AbortSignal) => Promise<SubAgents>,
    closed: AbortSignal,
    changed: () => void,
    ended: () => void,
  ) {
    this.#look = look;
    this.#closed = closed;
    this.#changed = changed;
    this.#ended = ended;
  }

  watch() {
    this.#watching.abort();
    this.#watching = new AbortController();
    void this.#keepLooking(AbortSignal.any([this.#closed, this.#watching.signal]));
  }

  async #keepLooking(signal: AbortSignal) {
    for (let pause = LOOK_AGAIN_MS; !signal.aborted; await new Promise((wake) => setTimeout(wake, pause))) {
      const now = await this.#look(signal).catch(() => undefined);
      pause = now ? LOOK_AGAIN_MS : Math.min(2 * pause, 30_000);
      if (!now || signal.aborted) continue;
      const active = this.all?.totals.active ?? 0;
      this.all = now;
      this.#changed();
      if (now.totals.active < active) this.#ended();
      if (now.totals.active === 0) return;
    }
  }
}
