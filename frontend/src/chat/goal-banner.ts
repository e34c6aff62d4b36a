import { make } from "../dom";
import { icon, iconButton, isEnter, labelled } from "./controls";
import type { Row } from "./keyed-rows";
import type { Session } from "./session";
import type { Goal } from "./types";
import type { Words } from "./words";

function statusText({ status, turns, maxTurns }: Goal, running: boolean, words: Words) {
  if (status === "met") return words.get("goalMet");
  if (status === "capped") return words.count("goalNotMet", turns);
  if (status === "paused") return words.get("goalPaused");
  if (!running) return words.get("goalWaiting");
  const turn = turns + 1;
  return maxTurns ? words.get("goalTurnOf", { turn, total: maxTurns }) : words.get("goalTurn", { turn });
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
    const { words } = session;
    const changeGoal = (method: string, path: string) => session.changeGoal(method, path).then(focusComposer);
    const text = make("span", "text", goal.text);
    const edit = () => {
      const field = labelled(make("textarea", ""), words.get("goalField"));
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
    const summary = make("div", "words grow", make("strong", "", statusText(goal, session.running, words)), text);
    if (goal.reason) summary.append(make("span", "note", goal.reason));
    const banner = make(
      "div",
      "goal",
      goal.status === "met" ? icon("circle-check", "success") : icon("target"),
      summary,
      goal.status === "met"
        ? ""
        : goal.status === "active"
          ? iconButton(words.get("pauseGoal"), "pause", () => changeGoal("POST", "/pause"))
          : iconButton(words.get("resumeGoal"), "play", () => changeGoal("POST", "/resume")),
      iconButton(words.get("editGoal"), "pencil", edit),
      iconButton(words.get(goal.status === "met" ? "dismissGoal" : "stopGoal"), "x", () => changeGoal("DELETE", "")),
    );
    return Object.assign(banner, { role: "region", ariaLabel: words.get("goalTitle") });
  }
}
