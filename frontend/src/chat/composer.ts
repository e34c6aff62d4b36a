import { make } from "../dom";
import { contextMeter } from "./context-meter";
import { button, icon, iconButton, isEnter, labelled } from "./controls";
import { KeyedRows } from "./keyed-rows";
import { canRecord, Microphone } from "./microphone";
import type { Session } from "./session";

const MAX_FILES = 5;
const MAX_FILE_MB = 10;

export type Draft = { text: string; files: File[] };

/** Where a message is written. What could not be sent comes back into it. */
export class Composer {
  readonly element = make("div", "composer");
  readonly #session: () => Session;
  readonly #text = make("textarea", "");
  readonly #picker = make("input", "");
  readonly #chips = make("div", "files");
  readonly #contextMeter = new KeyedRows();
  readonly #attach = iconButton("Attach files", "paperclip", () => this.#picker.click());
  readonly #stop = button("stop", () => this.#stopTurn(), icon("square"), "Stop");
  readonly #send = labelled(
    button("send", () => void this.#submit(), icon("arrow-up")),
    "Send",
  );
  readonly microphone = new Microphone(
    (audio) => this.#dictate(audio),
    (cause) => this.#session().fail(cause),
  );
  #files: File[] = [];

  constructor(session: () => Session) {
    this.#session = session;
    Object.assign(this.#text, { rows: 1, placeholder: "Write a message", ariaLabel: "Message", enterKeyHint: "send" });
    Object.assign(this.#picker, { type: "file", multiple: true, hidden: true });
    this.#text.addEventListener("input", () => this.#changed());
    this.#text.addEventListener("keydown", (event) => {
      if (!isEnter(event)) return;
      event.preventDefault();
      this.#submit();
    });
    this.#text.addEventListener("paste", (event) => {
      // Cells from a spreadsheet come with a picture of themselves, and it is the text that is meant.
      if (!event.clipboardData?.types.includes("text/plain")) this.add(event.clipboardData?.files);
    });
    this.#picker.addEventListener("change", () => {
      this.add(this.#picker.files);
      this.#picker.value = "";
    });
    const tools = [
      this.#attach,
      this.microphone.element,
      make("span", "grow"),
      this.#contextMeter.element,
      this.#stop,
      this.#send,
    ];
    this.element.append(this.#chips, this.#text, make("div", "tools", ...tools), this.#picker);
    this.#changed();
  }

  /** What has been typed and attached, and is not yet sent. */
  get draft(): Draft {
    return { text: this.#text.value, files: this.#files };
  }

  set draft({ text, files }: Draft) {
    this.#text.value = text;
    this.#files = files;
    this.#changed();
  }

  focus() {
    this.#text.focus({ preventScroll: true });
  }

  show({ info, running, turn, stored: { context } }: Session, usage: boolean) {
    this.#attach.hidden = !info?.attachments;
    this.microphone.element.hidden = !info?.voice || !canRecord();
    this.#stop.hidden = !running;
    this.#stop.disabled = turn.isStopping;
    this.#contextMeter.show(
      usage && context?.conversation ? [{ key: "meter", state: context, draw: () => contextMeter(context) }] : [],
    );
  }

  add(given: FileList | null | undefined) {
    if (!given?.length || this.#attach.hidden) return;
    for (const file of given) {
      if (file.size > MAX_FILE_MB << 20) this.#session().fail(`${file.name} is larger than ${MAX_FILE_MB} MB.`);
      else if (this.#files.length === MAX_FILES) this.#session().fail(`A message can have ${MAX_FILES} files.`);
      else this.#files.push(file);
    }
    this.#changed();
    this.focus();
  }

  #changed() {
    const chip = (file: File) => {
      const remove = () => {
        this.#files = this.#files.filter((other) => other !== file);
        this.#changed();
        this.focus();
      };
      return labelled(
        button("chip", remove, icon("paperclip"), make("span", "clip", file.name), icon("x")),
        `Remove ${file.name}`,
      );
    };
    this.#chips.replaceChildren(...this.#files.map(chip));
    this.#send.disabled = this.#text.value.trim() === "" && this.#files.length === 0;
    this.#text.style.height = "";
    if (this.#text.value) this.#text.style.height = `${this.#text.scrollHeight}px`;
  }

  async #submit() {
    const [typed, files] = [this.#text.value, this.#files];
    if (this.#send.disabled) return;
    this.#text.value = "";
    this.#files = [];
    this.#changed();
    this.focus();
    try {
      await this.#session().send(typed.trim() || files.map(({ name }) => name).join(", "), files);
    } catch {
      this.#text.value = [typed, this.#text.value].filter(Boolean).join("\n");
      this.#files.unshift(...files);
      this.#changed();
    }
  }

  #stopTurn() {
    const session = this.#session();
    session.stop().catch((error) => session.fail(error));
    this.focus();
  }

  async #dictate(audio: Blob) {
    const words = await this.#session().client.transcribe(audio);
    this.#text.value = [this.#text.value.trimEnd(), words].filter(Boolean).join(" ");
    this.#changed();
    this.focus();
  }
}
