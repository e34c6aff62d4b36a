// The chat routes, as docs/chat.md describes them.

export type ChatInfo = {
  name: string;
  title: string;
  greeting: string | null;
  auth: "key" | "public" | "jwt";
  attachments: boolean;
  voice: boolean;
};
export type Attachment = { id?: string; name: string };
export type Step = { label: string; failed: boolean };
export type Usage = { inputTokens: number; outputTokens: number; cost?: number };
export type Message = {
  id: string;
  role: string | null;
  content: string | null;
  attachments: Attachment[];
  question: boolean;
  /** Sluice has written it, such as to go on with a goal. */
  notice?: boolean;
  steps: Step[];
  usage?: Usage | null;
};
export type Queued = { id: string; text: string; attachments: Attachment[] };
export type Outcome = { status: string; error: { message: string } | null };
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
  class: string;
  op: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
  /** The numbers that it adds to, whatever they are when it is saved. */
  added?: string[];
};
export type Question = { label: string; message: string; input: Record<string, unknown> | null; changes: Change[] };
export type Answer = { approved: boolean; by: string | null };
/** There is no question where it is someone else's to decide. */
export type Approval = { id: string; question: Question | null; answer?: Answer };

export type TurnEvent =
  | { type: "text.delta"; text: string }
  | { type: "text.withdrawn" }
  | { type: "message"; message: Message }
  | { type: "tool.started"; call: string; label: string }
  | { type: "tool.finished"; call: string; label: string; failed: boolean }
  | { type: "goal.checked" }
  | { type: "subagents.started" }
  | ({ type: "approval.requested" } & Approval)
  | ({ type: "approval.answered"; id: string } & Answer)
  | ({ type: "turn.finished" } & TurnResult);

/** A function is asked before every request, so that it can give a fresh one. */
export type Token = string | (() => string | Promise<string>);

export class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }

  get isTransient() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export type RequestOptions = { body?: Blob | object; key?: string; stream?: boolean; signal?: AbortSignal };

export class Api {
  readonly server: string;
  readonly #token: () => Promise<string | undefined>;

  constructor(server: string, token: () => Promise<string | undefined>) {
    this.server = server;
    this.#token = token;
  }

  async call(method: string, path: string, { body, key, stream, signal }: RequestOptions = {}) {
    const bearer = key ?? (await this.#token());
    const headers = new Headers(bearer ? { Authorization: `Bearer ${bearer}` } : {});
    if (body)
      headers.set("Content-Type", body instanceof Blob ? body.type || "application/octet-stream" : "application/json");
    if (stream) headers.set("Accept", "text/event-stream, application/json");
    const response = await fetch(`${this.server}/api/v1/${path}`, {
      method,
      headers,
      signal,
      credentials: "omit",
      body: body instanceof Blob ? body : body && JSON.stringify(body),
    }).catch(() => {
      // A browser tells no more than this when the site is not among the chat's origins.
      throw new ApiError(0, "The chat can't be reached from this page.");
    });
    if (response.ok) return response;
    const problem: { detail?: string } = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem.detail ?? `The chat answered ${response.status}.`);
  }

  async json<T>(method: string, path: string, request?: RequestOptions): Promise<T> {
    return (await this.call(method, path, request)).json();
  }
}

/** The server writes every 15 s, so a longer gap means that the connection is lost. */
const IDLE_TIMEOUT_MS = 40_000;

/** EventSource can neither POST nor send a key. This ends when the stream does, however that comes about. */
export async function* events(response: Response): AsyncGenerator<TurnEvent> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const idleTimer = setTimeout(() => reader.cancel().catch(() => {}), IDLE_TIMEOUT_MS);
    const piece = await reader.read().catch(() => undefined);
    clearTimeout(idleTimer);
    if (piece?.value === undefined) return;
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
