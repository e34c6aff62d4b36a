import { make } from "../dom";
import { button, icon } from "./controls";
import { noticeText } from "./error-text";
import type { Row } from "./keyed-rows";
import { markdown } from "./markdown";
import { resultRows } from "./result-card";
import type { Attachment, Message, Step, Usage } from "./types";
import type { Words } from "./words";

export type MessageOptions = {
  words: Words;
  usage: boolean;
  download?: (file: Attachment) => void;
  /** Missing while a turn is under way. */
  sendAgain?: (message: Message) => unknown;
};

export const money = (cost: number | undefined, words: Words) =>
  cost
    ? words.number(cost, {
        style: "currency",
        currency: "USD",
        currencyDisplay: "narrowSymbol",
        maximumSignificantDigits: 3,
      })
    : "";

/** One folded line, which has a tick only if every step has. A step that is not `done` is under way. */
export function stepList(steps: (Step & { done?: boolean })[], words: Words) {
  const mark = (some: typeof steps) => {
    if (some.some(({ done }) => done === false)) return icon("loader-circle", "spin");
    if (some.every(({ failed }) => failed)) return icon("circle-x", "danger");
    return some.some(({ failed }) => failed)
      ? icon("triangle-exclamation-point", "warning")
      : icon("circle-check", "success");
  };
  const name = ({ label }: Step) => label || words.get("usedTool");
  const failures = steps.filter(({ failed }) => failed).length;
  const failed = steps.length === 1 ? words.get("stepFailed") : words.get("stepsFailed", { count: failures });
  const line = make(
    "summary",
    "",
    mark(steps),
    make("span", "clip", [...new Set(steps.map(name))].join(", ")),
    `· ${words.count("stepCount", steps.length)}${failures === 0 ? "" : `, ${failed}`}`,
    icon("chevron-right", "fold"),
  );
  const items = steps.map((step) =>
    make("li", "", mark([step]), name(step) + (step.failed ? ` · ${words.get("stepFailed")}` : "")),
  );
  return make("details", "activity", line, make("ul", "", ...items));
}

export function attachmentChips(attachments: Attachment[], download?: MessageOptions["download"]) {
  const chip = (file: Attachment) => {
    const content = [icon("paperclip"), make("span", "clip", String(file.name))];
    return download && file.id ? button("chip", () => download(file), ...content) : make("span", "chip", ...content);
  };
  return make("div", "files", ...attachments.map(chip));
}

function cost({ inputTokens, outputTokens, cost }: Usage, words: Words) {
  const line = make(
    "div",
    "note",
    words.count("tokenCount", inputTokens + outputTokens) + (cost ? ` · ${money(cost, words)}` : ""),
  );
  line.title = words.get("tokensInAndOut", { input: inputTokens, output: outputTokens });
  return line;
}

const screenReaderLabel = (text: string) => make("span", "unseen", `${text} `);

function notice(message: Message, words: Words) {
  const { role, unfinished, cause } = message;
  const text = make("div", "", noticeText(message, words));
  if (role?.toLowerCase() === "user") return make("div", "note", icon("info"), text);
  if (cause) text.append(make("div", "cause", cause));
  // A notice that corrects the replies before it must stand out more than they do.
  return unfinished
    ? make("div", "notice", icon("info"), text)
    : make("div", "notice warning", icon("triangle-exclamation-point", "warning"), text);
}

function mine(message: Message, { words, download, sendAgain }: MessageOptions) {
  const parts = [
    make(
      "div",
      message.unsent ? "mine unsent" : "mine",
      screenReaderLabel(words.get("fromYou")),
      message.content ?? "",
    ),
  ];
  if (message.attachments.length > 0) parts.push(attachmentChips(message.attachments, download));
  if (!message.unsent) return parts;
  const again = sendAgain ? button("link", () => sendAgain(message), words.get("sendAgain")) : "";
  return [...parts, make("div", "note end", icon("circle-exclamation-point"), words.get("notReceived"), again)];
}

function handedOver({ attachments }: Message, { words, download }: MessageOptions) {
  const files = attachmentChips(attachments, download);
  files.classList.add("handed");
  files.prepend(screenReaderLabel(words.get("filesFromAssistant")));
  return files;
}

// Where no answer says what was done, the steps are all that does.
const stepsOf = ({ steps, unfinished }: Message, words: Words) =>
  Object.assign(stepList(steps, words), { open: !!unfinished && steps.length > 1 });

function draw(message: Message, answered: boolean, withSteps: boolean, options: MessageOptions) {
  const { words } = options;
  const text = message.content ?? "";
  const row = make("div", "message");
  if (withSteps && message.steps.length > 0) row.append(stepsOf(message, words));
  if (message.notice) row.append(notice(message, words));
  else if (message.role?.toLowerCase() === "user") row.append(...mine(message, options));
  else if (message.question) {
    const head = make(
      "div",
      "head",
      icon("message-circle-question-mark"),
      make("strong", "", words.get("questionTitle")),
    );
    if (answered) head.append(make("span", "note", icon("check"), words.get("answered")));
    row.append(make("div", "question", head, markdown(text, words)));
  } else if (text) row.append(screenReaderLabel(words.get("fromAssistant")), markdown(text, words));
  else if (message.attachments.length > 0) row.append(handedOver(message, options));
  if (message.unfinished && !message.notice) row.append(make("div", "note", icon("scissors"), words.get("cutOff")));
  if (options.usage && message.usage && message.usage.inputTokens > 0) row.append(cost(message.usage, words));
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
    const results = resultRows(message.steps, resultsBefore, options.words);
    resultsBefore += results.length;
    const own = {
      key: message.id,
      state: [answered, message.usage ?? null, message.cause ?? null, !sendAgain],
      draw: () => draw(message, answered, results.length === 0, { ...options, sendAgain }),
    };
    if (results.length === 0) return [own];
    return [{ key: `${message.id}-steps`, state: true, draw: () => stepsOf(message, options.words) }, ...results, own];
  });
}
