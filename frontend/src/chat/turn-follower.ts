import { ApiError } from "./api";
import { readEvents } from "./event-stream";
import { TurnState } from "./turn-state";
import type { TurnEvent, TurnResult } from "./types";

export type TurnFollowerOptions = {
  closed: AbortSignal;
  connect: (signal: AbortSignal) => Promise<Response>;
  /** Fetches the conversation after each stream, and gives whether it is still busy. */
  refresh: (signal: AbortSignal) => Promise<boolean>;
  onEvent: (event: TurnEvent) => void;
  onResult: (result: TurnResult) => void;
  /** For an error that trying again won't cure. */
  onError: (error: ApiError) => void;
  onIdle: () => void;
  changed: () => void;
};

const backOff = (failures: number) =>
  new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, 10_000)));

/** Streams turn after turn, reconnecting as needed, until the conversation is idle. */
export class TurnFollower {
  turn = new TurnState();
  running = false;
  offline = false;
  readonly #options: TurnFollowerOptions;
  #control = new AbortController();
  /** A turn's result, from its arrival until the conversation has been fetched again. The server sends it only once. */
  #result: TurnResult | undefined;

  constructor(options: TurnFollowerOptions) {
    this.#options = options;
    options.closed.addEventListener("abort", () => this.#control.abort());
  }

  /**
   * Takes over from any earlier call.
   * @param first a stream that is already open, which `control` aborts
   */
  async follow(first?: Response, control = new AbortController()) {
    const { closed, refresh, onError, onIdle, changed } = this.#options;
    this.#control.abort();
    this.#control = control;
    if (closed.aborted) return control.abort();
    this.#deliverResult();
    const { signal } = control;
    this.running = true;
    for (let stream = first, failures = 0; !signal.aborted; stream = undefined) {
      try {
        if (!this.#result) await this.#readTurn(stream, signal);
        const isBusy = await refresh(signal);
        failures = this.#result ? 0 : failures + 1;
        this.#deliverResult();
        if (!isBusy) break;
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof ApiError && !error.isTransient) {
          onError(error);
          break;
        }
        this.offline = true;
        failures++;
        changed();
      }
      if (failures > 0) await backOff(failures);
    }
    if (signal.aborted) return;
    this.#deliverResult();
    this.running = this.offline = false;
    this.turn = new TurnState();
    onIdle();
    changed();
  }

  async #readTurn(stream: Response | undefined, signal: AbortSignal) {
    const { connect, onEvent, changed } = this.#options;
    // Every stream begins at its turn's start.
    this.turn = new TurnState();
    changed();
    const response = stream ?? (await connect(signal));
    this.offline = false;
    for await (const event of readEvents(response)) {
      if (event.type === "turn.finished") this.#result = event;
      this.turn.apply(event);
      onEvent(event);
      changed();
    }
  }

  #deliverResult() {
    const result = this.#result;
    this.#result = undefined;
    if (result) this.#options.onResult(result);
  }
}
