import { make } from "../dom";
import { icon, iconButton, isEnter, labelled } from "./controls";
import type { Row } from "./keyed-rows";
import type { Session } from "./session";
import type { Goal } from "./types";

function statusText({ status, turns, maxTurns }: Goal, running: boolean) {
  if (status === "met") return "Goal met";
  if (status === "capped") return `Goal not met in ${turns} ${turns === 1 ? "turn" : "turns"}`;
  if (status === "paused") return "Goal paused";
  return running ? `Goal, turn ${turns + 1}${maxTurns ? ` of ${maxTurns}` : ""}` : "Goal, waiting for you";
}

/** The banner of a conversation's goal, with its controls. It is not drawn again while its text is being edited. */
export class GoalBanner {
  #editing: Row | undefined;

  rows(session: Session, focusComposer: () => void): Row[] {
    const { goal } = session.stored;
    if (!goal) this.#editing = undefined;
    if (!goal || this.#editing) return this.#editing ? [this.#editing] : [];
    const row: Row = {
      key: "goal",
      state: [goal, session.running],
      draw: () => this.#draw(row, goal, session, focusComposer),
    };
    return [row];
  }

  #draw(row: Row, goal: Goal, session: Session, focusComposer: () => void) {
    const changeGoal = (method: string, path: string) => session.changeGoal(method, path).then(focusComposer);
    const text = make("span", "text", goal.text);
    const edit = () => {
      const field = labelled(make("textarea", ""), "Goal. Enter saves, and Escape cancels");
      field.value = goal.text;
      field.addEventListener("keydown", async (event) => {
        if (!isEnter(event) && event.key !== "Escape") return;
        event.preventDefault();
        event.stopPropagation();
        if (isEnter(event) && !(await session.changeGoal("PATCH", "", { text: field.value }))) return;
        this.#editing = undefined;
        field.replaceWith(text);
        session.redraw();
        focusComposer();
      });
      this.#editing = row;
      text.replaceWith(field);
      field.focus();
    };
    const words = make("div", "words grow", make("strong", "", statusText(goal, session.running)), text);
    if (goal.reason) words.append(make("span", "note", goal.reason));
    const banner = make(
      "div",
      "goal",
      goal.status === "met" ? icon("circle-check", "success") : icon("target"),
      words,
      goal.status === "met"
        ? ""
        : goal.status === "active"
          ? iconButton("Pause the goal", "pause", () => changeGoal("POST", "/pause"))
          : iconButton("Resume the goal", "play", () => changeGoal("POST", "/resume")),
      iconButton("Edit the goal", "pencil", edit),
      iconButton(goal.status === "met" ? "Dismiss the goal" : "Stop the goal", "x", () => changeGoal("DELETE", "")),
    );
    return Object.assign(banner, { role: "region", ariaLabel: "Goal" });
  }
}
