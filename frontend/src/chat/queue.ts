import { make } from "../dom";
import { icon, iconButton, isEnter, labelled } from "./controls";
import type { Row } from "./keyed-rows";
import { attachmentChips } from "./messages";
import type { Session } from "./session";
import type { Queued } from "./types";

/** The messages that wait for their turn, each with the ways to change it meanwhile. */
export function queueRows(session: Session, focusComposer: () => void): Row[] {
  const { words } = session;
  const { queue } = session.stored;
  const change = (method: "PATCH" | "DELETE", { id }: Queued, body?: object) =>
    session.changeQueued(method, id, body).finally(focusComposer);

  const edit = (queued: Queued, bubble: HTMLElement) => {
    const field = labelled(make("textarea", "mine queued"), words.get("queuedField"));
    field.value = queued.text;
    field.addEventListener("keydown", async (event) => {
      if (!isEnter(event) && event.key !== "Escape") return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Escape") focusComposer();
      else if (!(await change("PATCH", queued, { text: field.value }))) return;
      field.replaceWith(bubble);
    });
    bubble.replaceWith(field);
    field.focus();
  };

  const draw = (queued: Queued, position: number) => {
    const bubble = make("div", "mine queued", queued.text);
    const move = (name: string, shape: string, to: number) =>
      to in queue ? [iconButton(name, shape, () => change("PATCH", queued, { position: to }))] : [];
    const line = make(
      "div",
      "note end",
      icon("clock"),
      words.get(session.running ? "queuedUntilStepEnds" : "notSentYet"),
      ...move(words.get("moveUp"), "arrow-up", position - 1),
      ...move(words.get("moveDown"), "arrow-down", position + 1),
      iconButton(words.get("editQueued"), "pencil", () => edit(queued, bubble)),
      iconButton(words.get("removeQueued"), "trash", () => change("DELETE", queued)),
    );
    return make(
      "div",
      "message",
      bubble,
      queued.attachments.length > 0 ? attachmentChips(queued.attachments) : "",
      line,
    );
  };

  return queue.map((queued, position) => ({
    key: `queued ${queued.id}`,
    state: [queued.text, position, position + 1 in queue, session.running],
    draw: () => draw(queued, position),
  }));
}
