import type { SubAgents } from "./types";

const POLL_MS = 1000;

/** Polls a conversation's sub-agents while any is active. */
export class SubAgentPoller {
  latest: SubAgents | undefined;
  readonly #fetch: (signal: AbortSignal) => Promise<SubAgents>;
  readonly #closed: AbortSignal;
  readonly #changed: () => void;
  readonly #ended: () => void;
  #polling = new AbortController();

  /** @param ended called when fewer are active than at the last poll */
  constructor(
    fetch: (signal: AbortSignal) => Promise<SubAgents>,
    closed: AbortSignal,
    changed: () => void,
    ended: () => void,
  ) {
    this.#fetch = fetch;
    this.#closed = closed;
    this.#changed = changed;
    this.#ended = ended;
  }

  start() {
    this.#polling.abort();
    this.#polling = new AbortController();
    void this.#poll(AbortSignal.any([this.#closed, this.#polling.signal]));
  }

  async #poll(signal: AbortSignal) {
    for (let pause = POLL_MS; !signal.aborted; await new Promise((resolve) => setTimeout(resolve, pause))) {
      const now = await this.#fetch(signal).catch(() => undefined);
      pause = now ? POLL_MS : Math.min(2 * pause, 30_000);
      if (!now || signal.aborted) continue;
      const active = this.latest?.totals.active ?? 0;
      this.latest = now;
      this.#changed();
      if (now.totals.active < active) this.#ended();
      if (now.totals.active === 0) return;
    }
  }
}
