import { make } from "../dom";
import { contextMeter } from "./context-meter";
import { button, icon, isEnter, labelled } from "./controls";
import { KeyedRows } from "./keyed-rows";
import { canRecord, Microphone } from "./microphone";
import type { Session } from "./session";
import type { Words } from "./words";

const MAX_FILES = 5;
const MAX_FILE_MB = 10;

export type Draft = { text: string; files: File[] };

/** Where a message is written. What could not be sent comes back into it. */
export class Composer {
  readonly element = make("div", "composer");
  readonly #session: () => Session;
  readonly #words: () => Words;
  readonly #text = make("textarea", "");
  readonly #picker = make("input", "");
  readonly #chips = make("div", "files");
  readonly #contextMeter = new KeyedRows();
  readonly #attach = button("tool", () => this.#picker.click(), icon("paperclip"));
  readonly #stopLabel = new Text();
  readonly #stop = button("stop", () => this.#stopTurn(), icon("square"), this.#stopLabel);
  readonly #send = button("send", () => void this.#submit(), icon("arrow-up"));
  readonly microphone = new Microphone(
    () => this.#words(),
    (audio) => this.#dictate(audio),
    (cause) => this.#session().fail(cause),
  );
  #files: File[] = [];

  constructor(session: () => Session, words: () => Words) {
    this.#words = words;
    this.#session = session;
    Object.assign(this.#text, { rows: 1, enterKeyHint: "send" });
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

  showWords(words: Words) {
    Object.assign(this.#text, { placeholder: words.get("writeMessage"), ariaLabel: words.get("messageField") });
    labelled(this.#attach, words.get("attachFiles"));
    labelled(this.#send, words.get("send"));
    this.#stopLabel.data = words.get("stop");
    this.microphone.showWords();
    this.#changed();
  }

  show({ info, running, turn, words, stored: { context } }: Session, usage: boolean) {
    this.#attach.hidden = !info?.attachments;
    this.microphone.element.hidden = !info?.voice || !canRecord();
    this.#stop.hidden = !running;
    this.#stop.disabled = turn.isStopping;
    this.#contextMeter.show(
      usage && context?.conversation
        ? [{ key: "meter", state: context, draw: () => contextMeter(context, words) }]
        : [],
      words,
    );
  }

  add(given: FileList | null | undefined) {
    if (!given?.length || this.#attach.hidden) return;
    const words = this.#words();
    for (const file of given) {
      if (file.size > MAX_FILE_MB << 20)
        this.#session().fail(words.get("fileTooLarge", { name: file.name, size: MAX_FILE_MB }));
      else if (this.#files.length === MAX_FILES) this.#session().fail(words.get("tooManyFiles", { count: MAX_FILES }));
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
        this.#words().get("removeFile", { name: file.name }),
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
    const spoken = await this.#session().client.transcribe(audio);
    this.#text.value = [this.#text.value.trimEnd(), spoken].filter(Boolean).join(" ");
    this.#changed();
    this.focus();
  }
}
