import { make } from "../dom";
import { button, icon } from "./controls";
import type { Row } from "./keyed-rows";
import { markdown } from "./markdown";
import { resultRows } from "./result-card";
import type { Attachment, Message, Step, Usage } from "./types";

export type MessageOptions = {
  usage: boolean;
  download?: (file: Attachment) => void;
  /** Missing while a turn is under way. */
  sendAgain?: (message: Message) => unknown;
};

export const money = (cost?: number) => (cost ? `$${cost.toLocaleString("en", { maximumSignificantDigits: 3 })}` : "");

export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** One folded line, which has a tick only if every step has. A step that is not `done` is under way. */
export function stepList(steps: (Step & { done?: boolean })[]) {
  const mark = (some: typeof steps) => {
    if (some.some(({ done }) => done === false)) return icon("loader-circle", "spin");
    if (some.every(({ failed }) => failed)) return icon("circle-x", "danger");
    return some.some(({ failed }) => failed)
      ? icon("triangle-exclamation-point", "warning")
      : icon("circle-check", "success");
  };
  const name = ({ label }: Step) => label || "Used a tool";
  const failures = steps.filter(({ failed }) => failed).length;
  const line = make(
    "summary",
    "",
    mark(steps),
    make("span", "clip", [...new Set(steps.map(name))].join(", ")),
    `· ${count(steps.length, "step")}${failures === 0 ? "" : steps.length === 1 ? ", failed" : `, ${failures} failed`}`,
    icon("chevron-right", "fold"),
  );
  const items = steps.map((step) => make("li", "", mark([step]), name(step) + (step.failed ? " · failed" : "")));
  return make("details", "activity", line, make("ul", "", ...items));
}

export function attachmentChips(attachments: Attachment[], download?: MessageOptions["download"]) {
  const chip = (file: Attachment) => {
    const content = [icon("paperclip"), make("span", "clip", String(file.name))];
    return download && file.id ? button("chip", () => download(file), ...content) : make("span", "chip", ...content);
  };
  return make("div", "files", ...attachments.map(chip));
}

function cost({ inputTokens, outputTokens, cost }: Usage) {
  const line = make("div", "note", count(inputTokens + outputTokens, "token") + (cost ? ` · ${money(cost)}` : ""));
  line.title = `${inputTokens.toLocaleString("en")} in, ${outputTokens.toLocaleString("en")} out`;
  return line;
}

const screenReaderLabel = (words: string) => make("span", "unseen", words);

function notice({ role, content, unfinished, cause }: Message) {
  const words = make("div", "", content ?? "");
  if (role?.toLowerCase() === "user") return make("div", "note", icon("info"), words);
  if (cause) words.append(make("div", "cause", cause));
  // A notice that corrects the replies before it must stand out more than they do.
  return unfinished
    ? make("div", "notice", icon("info"), words)
    : make("div", "notice warning", icon("triangle-exclamation-point", "warning"), words);
}

function mine(message: Message, { download, sendAgain }: MessageOptions) {
  const parts = [
    make("div", message.unsent ? "mine unsent" : "mine", screenReaderLabel("You: "), message.content ?? ""),
  ];
  if (message.attachments.length > 0) parts.push(attachmentChips(message.attachments, download));
  if (!message.unsent) return parts;
  const again = sendAgain ? button("link", () => sendAgain(message), "Send again") : "";
  return [...parts, make("div", "note end", icon("circle-exclamation-point"), "The assistant didn't get this", again)];
}

function handedOver({ attachments }: Message, { download }: MessageOptions) {
  const files = attachmentChips(attachments, download);
  files.classList.add("handed");
  files.prepend(screenReaderLabel("Assistant sent: "));
  return files;
}

// Where no answer says what was done, the steps are all that does.
const stepsOf = ({ steps, unfinished }: Message) =>
  Object.assign(stepList(steps), { open: !!unfinished && steps.length > 1 });

function draw(message: Message, answered: boolean, options: MessageOptions) {
  const text = message.content ?? "";
  const row = make("div", "message");
  if (message.steps.length > 0) row.append(stepsOf(message));
  if (message.notice) row.append(notice(message));
  else if (message.role?.toLowerCase() === "user") row.append(...mine(message, options));
  else if (message.question) {
    const head = make("div", "head", icon("message-circle-question-mark"), make("strong", "", "Question"));
    if (answered) head.append(make("span", "note", icon("check"), "Answered"));
    row.append(make("div", "question", head, markdown(text)));
  } else if (text) row.append(screenReaderLabel("Assistant: "), markdown(text));
  else if (message.attachments.length > 0) row.append(handedOver(message, options));
  if (message.unfinished && !message.notice)
    row.append(make("div", "note", icon("scissors"), "This answer was cut off"));
  if (options.usage && message.usage && message.usage.inputTokens > 0) row.append(cost(message.usage));
  return row;
}

/** A flow may keep messages in other roles, for its own use. */
export function messageRows(all: Message[], options: MessageOptions): Row[] {
  const visible = all.filter(({ role }) => /^(user|assistant)$/i.test(role ?? ""));
  let resultsBefore = 0;
  return visible.flatMap((message, index) => {
    const answered =
      message.question &&
      visible.slice(index).some(({ role, notice, unsent }) => role === "user" && !notice && !unsent);
    const sendAgain = message.unsent && index === visible.length - 1 ? options.sendAgain : undefined;
    const results = resultRows(message.steps, resultsBefore);
    resultsBefore += results.length;
    const own = {
      key: message.id,
      state: [answered, message.usage ?? null, message.cause ?? null, !sendAgain],
      draw: () => draw(results.length > 0 ? { ...message, steps: [] } : message, answered, { ...options, sendAgain }),
    };
    if (results.length === 0) return [own];
    return [{ key: `${message.id}-steps`, state: true, draw: () => stepsOf(message) }, ...results, own];
  });
}
