// What the chat routes give, as docs/chat.md describes them.

export type ChatInfo = {
  name: string;
  title: string;
  greeting: string | null;
  auth: "key" | "public" | "jwt";
  attachments: boolean;
  voice: boolean;
  words?: WordOverride[];
};
/** With no language, it is for all. */
export type WordOverride = { key: string; language?: string | null; text: string };
export type Attachment = { id?: string; name: string };
/** A tool's result that the person is shown. A number is text too, with all its digits. */
export type ResultTable = {
  title: string;
  view: "table" | "bar" | "line";
  columns: { name: string; numeric: boolean }[];
  rows: (string | null)[][];
  total: number;
};
export type Step = { label: string; failed: boolean; table?: ResultTable };
export type Usage = { inputTokens: number; outputTokens: number; cost?: number };
export type Message = {
  id: string;
  role: string | null;
  content: string | null;
  attachments: Attachment[];
  question: boolean;
  /** Sluice has written it, such as to go on with a goal. */
  notice?: boolean;
  /** It ends a turn that has no whole answer. */
  unfinished?: boolean;
  /** The error of the call that ended its turn, for those who may open the flow. */
  cause?: string;
  /** Its turn ended before an agent had it. */
  unsent?: boolean;
  steps: Step[];
  usage?: Usage | null;
};
export type Queued = { id: string; text: string; attachments: Attachment[] };
export type TurnError = { code: string; message: string };
export type Outcome = { status: string; error: TurnError | null };
export type ContextUse = { window: number | null } & Record<ContextPart, number>;
export type ContextPart = "system" | "instructions" | "tools" | "skills" | "conversation";
export type Conversation = {
  chat: ChatInfo | null;
  title: string;
  messages: Message[];
  run: string | null;
  queue: Queued[];
  last: Outcome | null;
  context: ContextUse | null;
  suggestions: string[];
  goal: Goal | null;
  awaitsARun: boolean;
  hasSubAgents: boolean;
};
export type Goal = {
  text: string;
  status: "active" | "paused" | "met" | "capped";
  turns: number;
  maxTurns: number | null;
  reason: string | null;
};
export type Metrics = { usage: Usage; toolCalls: number; durationMs: number };
export type SubAgent = Metrics & { run: string; status: string; kind: string; task: string | null };
export type SubAgents = { items: SubAgent[]; totals: Metrics & { count: number; active: number } };
export type TurnResult = Outcome & { run: string; messages: Message[] };
export type Change = {
  id: string;
  class: string;
  op: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
  /** The numbers that it adds to, whatever they are when it is saved. */
  added?: string[];
};
/** A value that says where something goes, and that only outside text names. */
export type Unvouched = {
  argument: string;
  value: string;
  source?: string;
  passage?: { before: string; match: string; after: string };
};
export type Question = {
  label: string;
  message: string;
  /** Null for an approval node. */
  tool: string | null;
  input: Record<string, unknown> | null;
  changes: Change[];
  unvouched?: Unvouched[];
  editable?: Editable[];
};
export type Editable = {
  name: string;
  label: string;
  type: string;
  list?: boolean;
  values?: string[];
  required?: boolean;
};
export type Answer = { approved: boolean; by: string | null };
/** There is no question where it is someone else's to decide. */
export type Approval = { id: string; question: Question | null; answer?: Answer };

export type TurnEvent =
  | { type: "text.delta"; text: string }
  | { type: "text.withdrawn" }
  | { type: "message"; message: Message }
  | { type: "tool.started"; call: string; label: string }
  | ({ type: "tool.finished"; call: string } & Step)
  | { type: "goal.checked" }
  | { type: "subagents.started" }
  | ({ type: "approval.requested" } & Approval)
  | ({ type: "approval.answered"; id: string } & Answer)
  | ({ type: "turn.finished" } & TurnResult);
