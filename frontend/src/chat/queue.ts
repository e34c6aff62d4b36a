import { make } from "../dom";
import type { Queued } from "./api";
import { files } from "./messages";
import { icon, iconButton, isEnter, named, type Row } from "./parts";
import type { Session } from "./session";

/** The messages that wait for their turn, each with the ways to change it meanwhile. */
export function queueRows(session: Session, backToComposer: () => void): Row[] {
  const { queue } = session.stored;
  const change = async (method: string, { id }: Queued, body?: object) => {
    try {
      session.setQueue(await (await session.call(method, `/queue/${id}`, { body })).json());
      return true;
    } catch (refusal) {
      session.fail(refusal);
      return false;
    } finally {
      backToComposer();
    }
  };

  const edit = (queued: Queued, bubble: HTMLElement) => {
    const field = named(make("textarea", "mine queued"), "Queued message. Enter saves, and Escape cancels");
    field.value = queued.text;
    field.addEventListener("keydown", async (event) => {
      if (!isEnter(event) && event.key !== "Escape") return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Escape") backToComposer();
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
      session.running ? "Queued until this step ends" : "Not sent yet",
      ...move("Move up", "arrow-up", position - 1),
      ...move("Move down", "arrow-down", position + 1),
      iconButton("Edit", "pencil", () => edit(queued, bubble)),
      iconButton("Remove", "trash", () => change("DELETE", queued)),
    );
    return make("div", "message", bubble, queued.attachments.length > 0 ? files(queued.attachments) : "", line);
  };

  return queue.map((queued, position) => ({
    key: `queued ${queued.id}`,
    state: [queued.text, position, position + 1 in queue, session.running],
    draw: () => draw(queued, position),
  }));
}
