import {
  type Api,
  ApiError,
  type Approval,
  type Attachment,
  type ChatInfo,
  type Conversation,
  events,
  type Message,
  type Queued,
  type RequestOptions,
  type Step,
  type TurnEvent,
  type TurnResult,
} from "./api";
import type { ConversationRef, ConversationStore } from "./conversation-store";
import { SubAgentPoller } from "./subagent-poller";

export type SessionOptions = {
  api: Api;
  chat: string;
  incognito: boolean;
  /** Has the person approve every action and save of a new conversation. */
  askFirst: boolean;
  /** Missing where the page, or nobody, keeps track of conversations. */
  store?: ConversationStore;
  changed: () => void;
  emit: (event: "conversation" | "message" | "approval" | "turn" | "error", detail: unknown) => void;
};

const EMPTY: Conversation = {
  chat: null,
  title: "",
  messages: [],
  run: null,
  queue: [],
  last: null,
  context: null,
  suggestions: [],
  goal: null,
  awaitsARun: false,
  hasSubAgents: false,
};

/** One conversation: what is known of it, and keeping that up with the server. */
export class Session {
  stored = EMPTY;
  info: ChatInfo | null = null;
  ref: ConversationRef | undefined;
  loaded = false;
  running = false;
  offline = false;
  error = "";
  /** The reply that is being written, and the calls since the last message. */
  draft = "";
  steps = new Map<string, Step & { done: boolean }>();
  approvals = new Map<string, Approval>();
  /** What has been sent and is not yet in the conversation. */
  sending: Message | undefined;
  /** The turns of an action that appends no messages, which the server therefore doesn't keep. */
  unsaved: Message[] = [];
  readonly subAgents: SubAgentPoller;

  readonly #options: SessionOptions;
  readonly #closed = new AbortController();
  readonly #emitted = new Set<string>();
  #following = new AbortController();
  #last: Promise<unknown>;

  constructor(options: SessionOptions, ref: ConversationRef | undefined) {
    this.#options = options;
    this.ref = ref;
    this.subAgents = new SubAgentPoller(
      async (signal) => (await this.call("GET", "/subagents", { signal })).json(),
      this.#closed.signal,
      options.changed,
      // Their findings may have become a turn.
      () => this.running || void this.#follow(),
    );
    this.#last = this.#load();
  }

  close() {
    this.#closed.abort();
    this.#following.abort();
  }

  get #chatPath() {
    return `chats/${encodeURIComponent(this.#options.chat)}`;
  }

  call(method: string, path: string, request: RequestOptions = {}) {
    return this.#options.api.call(method, `conversations/${this.ref?.id}${path}`, {
      key: this.ref?.key,
      ...request,
    });
  }

  async #load() {
    try {
      if (this.ref) await this.#refresh().catch((error) => this.#forgetIfGone(error));
      this.info ??= this.ref ? null : await this.#options.api.json<ChatInfo>("GET", this.#chatPath);
      if (this.#isBusy) void this.#follow();
      if (this.stored.hasSubAgents) this.subAgents.start();
    } catch (error) {
      this.fail(error);
    }
    this.loaded = true;
    this.#options.changed();
  }

  #forgetIfGone(error: unknown) {
    if (!(error instanceof ApiError && error.status === 404 && this.ref && this.#options.store)) throw error;
    this.#options.store.forget(this.ref.id);
    this.ref = undefined;
  }

  async #refresh(signal = this.#closed.signal) {
    this.stored = await (await this.call("GET", "", { signal })).json();
    this.info = this.stored.chat;
    if (this.ref) this.#options.store?.choose({ ...this.ref, title: this.stored.title });
  }

  get #isBusy() {
    return this.stored.run !== null || this.stored.awaitsARun;
  }

  fail(cause: unknown) {
    if (this.#closed.signal.aborted) return;
    this.error = cause instanceof Error ? cause.message : String(cause);
    this.#options.emit("error", { message: this.error });
    this.#options.changed();
  }

  /** Done once the server has the message. Messages go in the order they were given. */
  send(text: string, files: File[] = []) {
    const sent = this.#last.then(() => this.#send(text, files));
    this.#last = sent.catch((cause) => {
      this.sending = undefined;
      this.fail(cause);
    });
    return sent;
  }

  async #send(text: string, files: File[]) {
    this.error = "";
    const message = { id: crypto.getRandomValues(new Uint32Array(2)).join(), role: "user", content: text };
    if (!this.running)
      this.sending = { ...message, attachments: files.map(({ name }) => ({ name })), question: false, steps: [] };
    this.#options.changed();
    if (!this.ref) await this.#create();
    const attachments: Attachment[] = [];
    for (const file of files) {
      const answer = await this.call("POST", `/attachments?name=${encodeURIComponent(file.name)}`, { body: file });
      attachments.push(await answer.json());
    }
    const next = new AbortController();
    const body = { text, attachments: attachments.map(({ id }) => id) };
    const response = await this.call("POST", "/messages", { body, stream: true, signal: next.signal });
    if (/^\s*\/goal\s/i.test(text)) void this.#refreshGoal();
    if (response.status !== 202) return void this.#follow(response, next);
    const { queued }: { queued: Queued } = await response.json();
    this.sending = undefined;
    this.setQueue([...this.stored.queue.filter(({ id }) => id !== queued.id), queued]);
    if (!this.running) void this.#follow();
  }

  async #create() {
    const { api, incognito, askFirst, store, emit } = this.#options;
    this.info ??= await api.json<ChatInfo>("GET", this.#chatPath);
    this.ref = {
      title: "",
      ...(await api.json<Omit<ConversationRef, "title">>("POST", `${this.#chatPath}/conversations`, {
        body: { incognito, approvals: askFirst ? { atLeast: "person" } : {} },
      })),
    };
    store?.choose(this.ref);
    emit("conversation", { id: this.ref.id });
  }

  answerApproval(approval: string, approve: boolean, comment: string) {
    return this.#options.api.call("POST", `approvals/${approval}`, { key: this.ref?.key, body: { approve, comment } });
  }

  /** Pauses, resumes, changes or stops the goal. Gives whether that went through. */
  async changeGoal(method: string, path: string, body?: object) {
    this.error = "";
    try {
      await this.call(method, `/goal${path}`, { body });
    } catch (error) {
      this.fail(error);
      return false;
    }
    await this.#refreshGoal();
    if (!this.running) void this.#follow();
    return true;
  }

  /** Only that, as the messages of a turn that is under way come by its stream. */
  async #refreshGoal() {
    try {
      const { goal }: Conversation = await (await this.call("GET", "")).json();
      this.stored = { ...this.stored, goal };
      this.#options.changed();
    } catch (error) {
      this.fail(error);
    }
  }

  redraw() {
    this.#options.changed();
  }

  setQueue(queue: Queued[]) {
    this.stored = { ...this.stored, queue };
    this.#options.changed();
  }

  /** Through every turn that there is, and through lost connections, until the conversation is at rest. */
  async #follow(first?: Response, control = new AbortController()) {
    this.#following.abort();
    this.#following = control;
    if (this.#closed.signal.aborted) control.abort();
    const { signal } = control;
    this.running = true;
    this.stored = { ...this.stored, last: null, suggestions: [] };
    for (let response = first, failures = 0; !signal.aborted; response = undefined) {
      try {
        this.draft = "";
        this.steps.clear();
        this.approvals.clear();
        this.#options.changed();
        response ??= await this.call("GET", "/events", { stream: true, signal });
        this.offline = false;
        let result: TurnResult | undefined;
        for await (const event of events(response)) {
          if (event.type === "turn.finished") result = event;
          else this.#apply(event);
          this.#options.changed();
        }
        await this.#refresh(signal);
        if (result) this.#finish(result);
        if (!this.#isBusy) break;
        failures = result ? 0 : failures + 1;
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof ApiError && !error.isTransient) {
          this.fail(error);
          break;
        }
        this.offline = true;
        failures++;
        this.#options.changed();
      }
      if (failures > 0) await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, 10_000)));
    }
    if (signal.aborted) return;
    this.running = this.offline = false;
    this.sending = undefined;
    this.draft = "";
    this.steps.clear();
    this.approvals.clear();
    this.#options.changed();
  }

  #apply(event: Exclude<TurnEvent, { type: "turn.finished" }>) {
    if (event.type === "text.delta") this.draft += event.text;
    else if (event.type === "text.withdrawn") this.draft = "";
    else if (event.type === "message") this.#addMessage(event.message);
    else if (event.type === "goal.checked") void this.#refreshGoal();
    else if (event.type === "subagents.started") this.subAgents.start();
    else if (event.type === "approval.requested") this.#requestApproval(event);
    else if (event.type === "approval.answered")
      this.approvals.set(event.id, { question: null, ...this.approvals.get(event.id), id: event.id, answer: event });
    else this.steps.set(event.call, { failed: false, ...event, done: event.type === "tool.finished" });
  }

  #requestApproval({ id, question }: Approval) {
    this.approvals.set(id, { id, question });
    if (!this.#emitted.has(id)) this.#options.emit("approval", { id, question });
    this.#emitted.add(id);
  }

  #addMessage(message: Message) {
    // One that is not saved stays a draft until the turn ends.
    this.draft = message.id ? "" : `${this.draft}\n\n`;
    if (!message.id) return;
    this.steps.clear();
    for (const { id, answer } of this.approvals.values()) if (answer) this.approvals.delete(id);
    if (message.role === "user") this.sending = undefined;
    if (!this.#emitted.has(message.id)) this.#options.emit("message", message);
    this.#emitted.add(message.id);
    // A stream that is taken up again begins at the turn's start.
    if (this.stored.messages.some(({ id }) => id === message.id)) return;
    const joined = message.role === "user" ? this.stored.queue.find(({ text }) => text === message.content) : undefined;
    const queue = this.stored.queue.filter((queued) => queued !== joined);
    this.stored = { ...this.stored, messages: [...this.stored.messages, message], queue };
  }

  #finish(result: TurnResult) {
    const replies = result.messages
      .filter(({ id }) => !id)
      .map((reply, at) => ({ ...reply, id: `${result.run}-${at}` }));
    this.unsaved =
      this.stored.messages.length === 0 || this.sending
        ? [...this.unsaved, ...(this.sending ? [this.sending] : []), ...replies]
        : [];
    this.sending = undefined;
    for (const reply of replies) this.#options.emit("message", reply);
    this.#options.emit("turn", result);
  }

  async transcribe(audio: Blob) {
    return (await this.#options.api.json<{ text: string }>("POST", `${this.#chatPath}/transcriptions`, { body: audio }))
      .text;
  }

  /** A visitor's are known only to this browser. */
  async listConversations(): Promise<ConversationRef[]> {
    if (this.info?.auth === "public") return this.#options.store?.all().filter(({ title }) => title) ?? [];
    return (await this.#options.api.json<{ items: ConversationRef[] }>("GET", `${this.#chatPath}/conversations`)).items;
  }
}
