import { make } from "../dom";
import { fields } from "./approval-fields";
import { button, icon, labelled } from "./controls";
import { aroundDifference } from "./difference";
import type { Row } from "./keyed-rows";
import type { Session } from "./session";
import type { Answer, Approval, Change, Question, Unvouched } from "./types";
import type { Words } from "./words";

function valueText(value: unknown, words: Words) {
  if (value == null) return words.get("emptyValue");
  if (typeof value === "number") return words.digits(String(value));
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** "orderNo" becomes "Order no". */
const label = (name: string) =>
  name
    .replace(/(?<=\p{Ll})\p{Lu}|_./gu, (next) => ` ${next.slice(-1).toLowerCase()}`)
    .replace(/^./u, (first) => first.toUpperCase());

const fact = (name: string, ...value: (Node | string)[]) =>
  make("span", "", make("span", "name", label(name)), " ", ...value);

function change({ class: kind, op, before, after, added }: Change, words: Words) {
  const text = (value: unknown) => valueText(value, words);
  const facts = Object.entries(after ?? {}).flatMap(([name, value]) => {
    if (before && text(before[name]) !== text(value))
      return fact(
        name,
        make("del", "", aroundDifference(text(before[name]), text(value))),
        " → ",
        make("ins", "", aroundDifference(text(value), text(before[name]))),
        added?.includes(name) ? ` ${words.get("differenceAdded")}` : "",
      );
    return name === "id" || value === null ? [] : fact(name, text(value));
  });
  const title = words.get(op === "create" ? "newObject" : "changedObject", { name: kind });
  return make("div", "facts", make("strong", "", title), ...facts);
}

function origin({ value, source, passage }: Unvouched, words: Words) {
  const where = source ? words.get("firstAppearedIn", { source }) : words.get("appearedNowhere");
  const element = make("div", "unvouched", make("strong", "", value), make("p", "", where));
  if (passage) element.append(make("blockquote", "", passage.before, make("mark", "", passage.match), passage.after));
  return element;
}

function card(session: Session, id: string, question: Question) {
  const { label: title, message, input, changes, unvouched = [], editable = [], tool } = question;
  const { words } = session;
  const ofInput = fields(changes.length > 0 ? [] : editable, input ?? {});
  const ofRows = changes.map(({ id, after }) => ({
    id,
    ...fields(
      editable.filter(({ name }) => after && name in after),
      after ?? {},
    ),
  }));
  const editors = [ofInput, ...ofRows];
  // A node's variables are there to be changed, and most calls are approved as they are.
  for (const { element } of editors) element.hidden = tool !== null;
  const values = () => ({ ...ofInput.changed(), ...Object.fromEntries(ofRows.map((row) => [row.id, row.changed()])) });
  const comment = labelled(make("textarea", ""), words.get("commentField"));
  Object.assign(comment, { hidden: true, rows: 2, maxLength: 2_000, placeholder: words.get("commentHint") });
  const answer = async (approve: boolean) => {
    if (approve && !editors.every((editor) => editor.isValid())) return;
    for (const one of buttons) one.disabled = true;
    await session.client.answerApproval(id, approve, comment.value, values()).catch((error) => {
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
    words.get("addComment"),
  );
  const edit = button(
    "link",
    () => {
      edit.hidden = true;
      for (const { element } of editors) element.hidden = false;
      body.querySelector<HTMLElement>(".fields label > :last-child")?.focus();
    },
    words.get("edit"),
  );
  edit.hidden = tool === null || editable.length === 0;
  const buttons = [
    button("deny", () => answer(false), words.get("deny")),
    button("approve", () => answer(true), icon("check"), words.get("approve")),
  ];
  const body = make("div", "body", make("strong", "", title));
  if (message !== title) body.append(make("p", "", message));
  body.append(...unvouched.map((one) => origin(one, words)));
  if (tool !== null && input && Object.keys(input).length > 0)
    body.append(
      make("div", "facts", ...Object.entries(input).map(([name, value]) => fact(name, valueText(value, words)))),
    );
  body.append(
    ofInput.element,
    ...changes.flatMap((one, at) => [change(one, words), ofRows[at]?.element ?? ""]),
    comment,
    make("div", "answers", ...buttons, edit, addComment),
  );
  const element = make(
    "div",
    "approval",
    make("div", "head", icon("user-check"), make("strong", "", words.get("needsApproval"))),
    body,
  );
  return Object.assign(element, { role: "group", ariaLabel: `${words.get("needsApproval")}: ${title}` });
}

function decision({ approved, by }: Answer, wasTheirs: boolean, words: Words) {
  if (by === null) return words.get("nobodyAnswered");
  if (wasTheirs) return words.get(approved ? "approvedByYou" : "deniedByYou");
  if (by === "someone") return words.get(approved ? "approved" : "denied");
  return words.get(approved ? "approvedBy" : "deniedBy", { name: by });
}

function draw(session: Session, { id, question, answer }: Approval) {
  const { words } = session;
  if (!answer)
    return question
      ? card(session, id, question)
      : make("div", "note", icon("hourglass"), words.get("waitingForApproval"));
  const mark = answer.approved ? icon("circle-check", "success") : icon("circle-x", "danger");
  return make(
    "div",
    "note",
    mark,
    [question?.label, decision(answer, question !== null, words)].filter(Boolean).join(" · "),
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
