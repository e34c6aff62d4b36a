import { make } from "../dom";
import type { Attachment, Message, Step, Usage } from "./api";
import { markdown } from "./markdown";
import { button, icon, type Row } from "./parts";

export type Showing = { usage: boolean; download?: (file: Attachment) => void };

export const money = (cost?: number) => (cost ? `$${cost.toLocaleString("en", { maximumSignificantDigits: 3 })}` : "");

export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** One folded line. A step that is not `done` is under way. */
export function activity(steps: (Step & { done?: boolean })[]) {
  const mark = ({ failed, done }: (typeof steps)[number]) =>
    done === false
      ? icon("loader-circle", "spin")
      : failed
        ? icon("circle-x", "danger")
        : icon("circle-check", "success");
  const words = [...new Set(steps.map(({ label }) => label || "Used a tool"))].join(", ");
  const telling = steps.find(({ done }) => done === false) ?? steps.at(-1);
  const line = make(
    "summary",
    "",
    telling ? mark(telling) : "",
    make("span", "clip", words),
    `· ${count(steps.length, "step")}`,
    icon("chevron-right", "fold"),
  );
  const items = steps.map((step) =>
    make("li", "", mark(step), step.label || "Used a tool", step.failed ? " (failed)" : ""),
  );
  return make("details", "activity", line, make("ul", "", ...items));
}

export function files(attachments: Attachment[], download?: Showing["download"]) {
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

const who = (words: string) => make("span", "unseen", words);

function draw(message: Message, answered: boolean, showing: Showing) {
  const text = message.content ?? "";
  const row = make("div", "message");
  if (message.steps.length > 0) row.append(activity(message.steps));
  const isMine = message.role?.toLowerCase() === "user";
  // A notice among the replies corrects them, so it must stand out more than they do.
  if (message.notice && !isMine)
    row.append(make("div", "notice warning", icon("triangle-exclamation-point", "warning"), text));
  else if (message.notice) row.append(make("div", "note", icon("info"), text));
  else if (isMine) {
    row.append(make("div", "mine", who("You: "), text));
    if (message.attachments.length > 0) row.append(files(message.attachments, showing.download));
  } else if (message.question) {
    const head = make("div", "head", icon("message-circle-question-mark"), make("strong", "", "Question"));
    if (answered) head.append(make("span", "note", icon("check"), "Answered"));
    row.append(make("div", "question", head, markdown(text)));
  } else row.append(who("Assistant: "), markdown(text));
  if (showing.usage && message.usage && message.usage.inputTokens > 0) row.append(cost(message.usage));
  return row;
}

/** A flow may keep messages in other roles, for its own use. */
export function messageRows(all: Message[], showing: Showing): Row[] {
  const spoken = all.filter(({ role }) => /^(user|assistant)$/i.test(role ?? ""));
  return spoken.map((message, index) => {
    const answered = message.question && spoken.slice(index).some(({ role, notice }) => role === "user" && !notice);
    return { key: message.id, state: [answered, message.usage ?? null], draw: () => draw(message, answered, showing) };
  });
}
