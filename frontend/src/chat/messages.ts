import { make } from "../dom";
import { button, icon } from "./controls";
import type { Row } from "./keyed-rows";
import { markdown } from "./markdown";
import type { Attachment, Message, Step, Usage } from "./types";

export type MessageOptions = { usage: boolean; download?: (file: Attachment) => void };

export const money = (cost?: number) => (cost ? `$${cost.toLocaleString("en", { maximumSignificantDigits: 3 })}` : "");

export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** One folded line. A step that is not `done` is under way. */
export function stepList(steps: (Step & { done?: boolean })[]) {
  const mark = ({ failed, done }: (typeof steps)[number]) =>
    done === false
      ? icon("loader-circle", "spin")
      : failed
        ? icon("circle-x", "danger")
        : icon("circle-check", "success");
  const words = [...new Set(steps.map(({ label }) => label || "Used a tool"))].join(", ");
  const current = steps.find(({ done }) => done === false) ?? steps.at(-1);
  const line = make(
    "summary",
    "",
    current ? mark(current) : "",
    make("span", "clip", words),
    `· ${count(steps.length, "step")}`,
    icon("chevron-right", "fold"),
  );
  const items = steps.map((step) =>
    make("li", "", mark(step), step.label || "Used a tool", step.failed ? " (failed)" : ""),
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

function cost({ inputTokens, outputTokens, cost }: Usage) {
  const line = make("div", "note", count(inputTokens + outputTokens, "token") + (cost ? ` · ${money(cost)}` : ""));
  line.title = `${inputTokens.toLocaleString("en")} in, ${outputTokens.toLocaleString("en")} out`;
  return line;
}

const screenReaderLabel = (words: string) => make("span", "unseen", words);

function draw(message: Message, answered: boolean, options: MessageOptions) {
  const text = message.content ?? "";
  const row = make("div", "message");
  if (message.steps.length > 0) row.append(stepList(message.steps));
  const isMine = message.role?.toLowerCase() === "user";
  // A notice among the replies corrects them, so it must stand out more than they do.
  if (message.notice && !isMine)
    row.append(make("div", "notice warning", icon("triangle-exclamation-point", "warning"), text));
  else if (message.notice) row.append(make("div", "note", icon("info"), text));
  else if (isMine) {
    row.append(make("div", "mine", screenReaderLabel("You: "), text));
    if (message.attachments.length > 0) row.append(attachmentChips(message.attachments, options.download));
  } else if (message.question) {
    const head = make("div", "head", icon("message-circle-question-mark"), make("strong", "", "Question"));
    if (answered) head.append(make("span", "note", icon("check"), "Answered"));
    row.append(make("div", "question", head, markdown(text)));
  } else row.append(screenReaderLabel("Assistant: "), markdown(text));
  if (options.usage && message.usage && message.usage.inputTokens > 0) row.append(cost(message.usage));
  return row;
}

/** A flow may keep messages in other roles, for its own use. */
export function messageRows(all: Message[], options: MessageOptions): Row[] {
  const visible = all.filter(({ role }) => /^(user|assistant)$/i.test(role ?? ""));
  return visible.map((message, index) => {
    const answered = message.question && visible.slice(index).some(({ role, notice }) => role === "user" && !notice);
    return { key: message.id, state: [answered, message.usage ?? null], draw: () => draw(message, answered, options) };
  });
}
