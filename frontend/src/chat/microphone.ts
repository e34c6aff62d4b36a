import { button, icon, labelled } from "./controls";
import type { WordKey, Words } from "./words";

/** Browsers record at up to 128 kbit/s, so this stays well under the 25 MB that the server takes. */
const MAX_RECORDING_MS = 15 * 60_000;

export const canRecord = () => "MediaRecorder" in window && navigator.mediaDevices !== undefined;

/** A button that records until it is pressed again. */
export class Microphone {
  readonly element = button("tool", () => void this.#toggle(), icon("mic"));
  readonly #words: () => Words;
  readonly #onRecorded: (audio: Blob) => Promise<void>;
  readonly #onError: (cause: unknown) => void;
  #recorder: MediaRecorder | undefined;
  #name: WordKey = "dictate";

  constructor(words: () => Words, onRecorded: (audio: Blob) => Promise<void>, onError: (cause: unknown) => void) {
    this.#words = words;
    this.#onRecorded = onRecorded;
    this.#onError = onError;
  }

  showWords() {
    labelled(this.element, this.#words().get(this.#name));
  }

  /** Turns the microphone off, and sends nothing. */
  cancel() {
    const recorder = this.#recorder;
    this.#recorder = undefined;
    recorder?.stop();
  }

  async #toggle() {
    if (this.#recorder) return this.#recorder.stop();
    if (this.element.dataset.state) return;
    this.#show("busy", "waitingForMicrophone");
    try {
      const audio = await this.#record();
      this.#show("busy", "transcribing");
      if (audio) await this.#onRecorded(audio);
    } catch (cause) {
      this.#onError(cause instanceof DOMException ? this.#words().get("noMicrophone") : cause);
    }
    this.#show("", "dictate");
  }

  async #record() {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    const recorder = new MediaRecorder(stream);
    this.#recorder = recorder;
    const recorded = new Promise<Blob>((done) => recorder.addEventListener("dataavailable", ({ data }) => done(data)));
    // Until then nothing is heard, and a stop would give an empty recording.
    recorder.addEventListener("start", () => this.#show("recording", "stopDictating"));
    recorder.start();
    const limit = setTimeout(() => recorder.stop(), MAX_RECORDING_MS);
    const audio = await recorded;
    clearTimeout(limit);
    for (const track of stream.getTracks()) track.stop();
    const wanted = this.#recorder === recorder;
    this.#recorder = undefined;
    return wanted ? audio : undefined;
  }

  #show(state: string, name: WordKey) {
    this.element.dataset.state = state;
    this.#name = name;
    this.showWords();
  }
}
