import { make } from "../dom";
import { button, icon, labelled } from "./controls";
import { aroundDifference } from "./difference";
import type { Row } from "./keyed-rows";
import type { Session } from "./session";
import type { Approval, Change, Question, Unvouched } from "./types";

const text = (value: unknown) =>
  value == null ? "(empty)" : typeof value === "string" ? value : JSON.stringify(value);

/** "orderNo" becomes "Order no". */
const label = (name: string) =>
  name
    .replace(/(?<=\p{Ll})\p{Lu}|_./gu, (next) => ` ${next.slice(-1).toLowerCase()}`)
    .replace(/^./u, (first) => first.toUpperCase());

const fact = (name: string, ...value: (Node | string)[]) =>
  make("span", "", make("span", "name", label(name)), " ", ...value);

function change({ class: kind, op, before, after, added }: Change) {
  const facts = Object.entries(after ?? {}).flatMap(([name, value]) => {
    if (before && text(before[name]) !== text(value))
      return fact(
        name,
        make("del", "", aroundDifference(text(before[name]), text(value))),
        " → ",
        make("ins", "", aroundDifference(text(value), text(before[name]))),
        added?.includes(name) ? " (the difference is added to whatever it is by then)" : "",
      );
    return name === "id" || value === null ? [] : fact(name, text(value));
  });
  return make("div", "facts", make("strong", "", `${op === "create" ? "New" : "Changed"} ${kind}`), ...facts);
}

function origin({ value, source, passage }: Unvouched) {
  const where = source ? `It first appeared in ${source}.` : "It is in none of the text that the assistant has read.";
  const element = make("div", "unvouched", make("strong", "", value), make("p", "", where));
  if (passage) element.append(make("blockquote", "", passage.before, make("mark", "", passage.match), passage.after));
  return element;
}

function card(session: Session, id: string, { label: title, message, input, changes, unvouched = [] }: Question) {
  const comment = labelled(make("textarea", ""), "Comment");
  Object.assign(comment, { hidden: true, rows: 2, maxLength: 2_000, placeholder: "With a no, the assistant reads it" });
  const answer = async (approve: boolean) => {
    for (const one of buttons) one.disabled = true;
    await session.client.answerApproval(id, approve, comment.value).catch((error) => {
      session.fail(error);
      for (const one of buttons) one.disabled = false;
    });
  };
  const addComment = button(
    "link",
    () => {
      addComment.hidden = true;
      comment.hidden = false;
      comment.focus();
    },
    "Add a comment",
  );
  const buttons = [
    button("deny", () => answer(false), "Deny"),
    button("approve", () => answer(true), icon("check"), "Approve"),
  ];
  const body = make("div", "body", make("strong", "", title));
  if (message !== title) body.append(make("p", "", message));
  body.append(...unvouched.map(origin));
  if (input && Object.keys(input).length > 0)
    body.append(make("div", "facts", ...Object.entries(input).map(([name, value]) => fact(name, text(value)))));
  body.append(...changes.map(change), comment, make("div", "answers", ...buttons, addComment));
  const element = make(
    "div",
    "approval",
    make("div", "head", icon("user-check"), make("strong", "", "Needs your approval")),
    body,
  );
  return Object.assign(element, { role: "group", ariaLabel: `Needs your approval: ${title}` });
}

function draw(session: Session, { id, question, answer }: Approval) {
  if (!answer)
    return question ? card(session, id, question) : make("div", "note", icon("hourglass"), "Waiting for approval");
  const verb = answer.approved ? "Approved" : "Denied";
  const who = question ? " by you" : answer.by === "someone" ? "" : ` by ${answer.by}`;
  const mark = answer.approved ? icon("circle-check", "success") : icon("circle-x", "danger");
  return make(
    "div",
    "note",
    mark,
    [question?.label, answer.by === null ? "Nobody answered in time" : verb + who].filter(Boolean).join(" · "),
  );
}

/** What this turn has asked: a card while it waits, and one line once it is decided. */
export function approvalRows(session: Session): Row[] {
  return [...session.turn.approvals.values()].map((approval) => ({
    key: `approval ${approval.id}`,
    state: approval.answer ?? "waiting",
    draw: () => draw(session, approval),
  }));
}
