import type { Approval, Message, Step, TurnEvent, TurnResult } from "./types";

/** What a turn shows below the stored messages while it is under way. */
export class TurnState {
  /** The reply that is being written. */
  draft = "";
  /** The tool calls since the last message. */
  readonly steps = new Map<string, Step & { done: boolean }>();
  readonly approvals = new Map<string, Approval>();
  /** The server has been asked to stop it. */
  isStopping = false;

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

  /** What stays on the page of a turn that has ended, where the server keeps none of it. */
  remains({ run, status }: TurnResult, replies: Message[]): Message[] {
    const own = { role: "assistant", attachments: [], question: false, steps: [] };
    const steps = [...this.steps.values()].map(({ label, failed, done, table }) => ({
      label,
      failed: failed || !done,
      ...(table && { table }),
    }));
    const isCut = status !== "succeeded" && this.draft.trim() !== "";
    return [
      ...(steps.length > 0 ? [{ ...own, id: `${run}-steps`, content: null, steps }] : []),
      ...(isCut ? [{ ...own, id: `${run}-draft`, content: this.draft, unfinished: true }] : replies),
    ];
  }

  #endDraft(message: Message) {
    // One that is not saved stays a draft until the turn ends.
    this.draft = message.id ? "" : `${this.draft}\n\n`;
    if (!message.id) return;
    this.steps.clear();
    for (const { id, answer } of this.approvals.values()) if (answer) this.approvals.delete(id);
  }
}
