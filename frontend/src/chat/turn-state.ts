import type { Approval, Message, Step, TurnEvent } from "./types";

/** What a turn shows below the stored messages while it is under way. */
export class TurnState {
  /** The reply that is being written. */
  draft = "";
  /** The tool calls since the last message. */
  readonly steps = new Map<string, Step & { done: boolean }>();
  readonly approvals = new Map<string, Approval>();

  /** No text, tool call or approval is in progress. */
  get awaitsModel() {
    return (
      !this.draft &&
      [...this.steps.values()].every(({ done }) => done) &&
      [...this.approvals.values()].every(({ answer }) => answer)
    );
  }

  apply(event: TurnEvent) {
    switch (event.type) {
      case "text.delta":
        this.draft += event.text;
        break;
      case "text.withdrawn":
        this.draft = "";
        break;
      case "tool.started":
      case "tool.finished":
        this.steps.set(event.call, { failed: false, ...event, done: event.type === "tool.finished" });
        break;
      case "approval.requested":
        this.approvals.set(event.id, { id: event.id, question: event.question });
        break;
      case "approval.answered":
        this.approvals.set(event.id, { question: null, ...this.approvals.get(event.id), id: event.id, answer: event });
        break;
      case "message":
        this.#endDraft(event.message);
        break;
    }
  }

  #endDraft(message: Message) {
    // One that is not saved stays a draft until the turn ends.
    this.draft = message.id ? "" : `${this.draft}\n\n`;
    if (!message.id) return;
    this.steps.clear();
    for (const { id, answer } of this.approvals.values()) if (answer) this.approvals.delete(id);
  }
}
