import { iconButton, named } from "./parts";

/** Browsers record at up to 128 kbit/s, so this stays well under the 25 MB that the server takes. */
const LONGEST_MS = 15 * 60_000;

export const canRecord = () => "MediaRecorder" in window && navigator.mediaDevices !== undefined;

/** A button that records until it is pressed again. */
export class Microphone {
  readonly element = iconButton("Dictate", "mic", () => this.#toggle());
  readonly #heard: (audio: Blob) => Promise<void>;
  readonly #failed: (cause: unknown) => void;
  #recorder: MediaRecorder | undefined;

  constructor(heard: (audio: Blob) => Promise<void>, failed: (cause: unknown) => void) {
    this.#heard = heard;
    this.#failed = failed;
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
    this.#show("busy", "Waiting for the microphone");
    try {
      const audio = await this.#record();
      this.#show("busy", "Writing it down");
      if (audio) await this.#heard(audio);
    } catch (cause) {
      this.#failed(
        cause instanceof DOMException ? new Error("The microphone can't be used. Is it allowed for this site?") : cause,
      );
    }
    this.#show("", "Dictate");
  }

  async #record() {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    const recorder = new MediaRecorder(stream);
    this.#recorder = recorder;
    const recorded = new Promise<Blob>((done) => recorder.addEventListener("dataavailable", ({ data }) => done(data)));
    recorder.start();
    this.#show("recording", "Stop dictating");
    const limit = setTimeout(() => recorder.stop(), LONGEST_MS);
    const audio = await recorded;
    clearTimeout(limit);
    for (const track of stream.getTracks()) track.stop();
    const wanted = this.#recorder === recorder;
    this.#recorder = undefined;
    return wanted ? audio : undefined;
  }

  #show(state: string, name: string) {
    named(this.element, name).dataset.state = state;
  }
}
