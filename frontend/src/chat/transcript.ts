import { make } from "../dom";
import { approvalRows } from "./approval";
import { button, icon, saveFile } from "./controls";
import { turnErrorText } from "./error-text";
import { KeyedRows, type Row } from "./keyed-rows";
import { markdown } from "./markdown";
import { messageRows, stepList } from "./messages";
import { queueRows } from "./queue";
import { resultRows } from "./result-card";
import { tablesIn } from "./result-data";
import type { Session } from "./session";
import type { Attachment, Message } from "./types";
import type { Words } from "./words";

/** How near its end the reader must be for the conversation to scroll by itself, in pixels. */
const AUTOSCROLL_PX = 40;

export const notice = (tone: string, shape: string, text: string) => {
  const element = make("div", `notice ${tone}`, icon(shape), make("span", "", text));
  element.role = tone === "danger" ? "alert" : "status";
  return element;
};

/** The conversation, from its greeting to what is queued. */
export class Transcript {
  readonly #rows = new KeyedRows();
  readonly element = make("div", "thread", this.#rows.element);
  #atEnd = true;
  #top = 0;
  #size = "";

  constructor() {
    Object.assign(this.element, { tabIndex: 0, role: "region" });
    this.element.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight, clientWidth } = this.element;
      const isResized = this.#size !== `${clientWidth} ${clientHeight}`;
      // Only the reader leaves the end. It also moves when the window changes, as for a phone's keyboard.
      this.#atEnd =
        scrollHeight - scrollTop - clientHeight < AUTOSCROLL_PX ||
        (this.#atEnd && (isResized || scrollTop >= this.#top));
      this.#top = scrollTop;
    });
    new ResizeObserver(() => {
      this.#size = `${this.element.clientWidth} ${this.element.clientHeight}`;
      this.#keepAtEnd();
    }).observe(this.element);
  }

  #keepAtEnd() {
    if (this.#atEnd) this.element.scrollTop = this.element.scrollHeight;
  }

  /** For what is read from its top. */
  showSnapshot(rows: Row[], words: Words) {
    this.#atEnd = false;
    this.#rows.show(rows, words);
  }

  show(session: Session, usage: boolean, focusComposer: () => void) {
    const { stored, sending, running, error, info, words } = session;
    const { draft } = session.turn;
    const row = (key: string, state: unknown, draw: () => HTMLElement): Row[] => (state ? [{ key, state, draw }] : []);
    const greeting = (info && (words.own("greeting") ?? info.greeting)) ?? "";
    const steps = [...session.turn.steps.values()];
    const turnError = !running && stored.last?.error;
    const errorText = error || (turnError ? turnErrorText(turnError, info?.auth !== "key", words) : "");
    const suggestions = running || sending ? [] : stored.suggestions;
    const suggest = (text: string) => button("chip", () => session.send(text).then(focusComposer, () => {}), text);
    const download = (file: Attachment) =>
      session.client.download(file).then(
        (bytes) => saveFile(file.name, bytes),
        (cause) => session.fail(cause),
      );
    const sendAgain = ({ content, attachments }: Message) =>
      session.send(content ?? "", attachments).then(focusComposer, () => {});
    const isThinking = (running || sending) && !session.offline && session.turn.awaitsModel;
    if (sending || stored.messages.length === 0) this.#atEnd = true;
    this.#rows.show(
      [
        ...row("greeting", greeting, () => markdown(greeting, words)),
        ...messageRows(session.messages, { words, usage, download, sendAgain: running ? undefined : sendAgain }),
        ...row("steps", steps.length > 0 && steps.map(({ table: _, ...step }) => step), () => stepList(steps, words)),
        ...resultRows(steps, tablesIn(session.messages.flatMap((message) => message.steps)).length, words),
        ...approvalRows(session),
        ...row("draft", draft, () => make("div", "writing", markdown(draft, words))),
        ...row("thinking", isThinking && true, () => make("div", "writing", make("div", "prose", make("p", "")))),
        ...row("stopped", !running && stored.last?.status === "cancelled", () =>
          make("div", "note", icon("square"), words.get("stopped")),
        ),
        ...queueRows(session, focusComposer),
        ...row("suggestions", suggestions.length > 0 && suggestions, () =>
          make("div", "suggestions", ...suggestions.map(suggest)),
        ),
        ...row("offline", session.offline, () => notice("", "wifi-off", words.get("reconnecting"))),
        ...row("trouble", errorText, () => notice("danger", "circle-exclamation-point", errorText)),
      ],
      words,
    );
    this.#keepAtEnd();
  }
}
