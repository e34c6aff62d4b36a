import {
  type Api,
  type Approval,
  type Attachment,
  type Conversation,
  events,
  type Info,
  type Message,
  type News,
  type Queued,
  Refusal,
  type Request,
  type Result,
  type Step,
} from "./api";
import { Crew } from "./crew";
import type { Thread, Threads } from "./threads";

export type Setup = {
  api: Api;
  chat: string;
  incognito: boolean;
  /** Has the person approve every action and save of a new conversation. */
  askFirst: boolean;
  /** Missing where the page, or nobody, keeps track of conversations. */
  threads?: Threads;
  changed: () => void;
  tell: (event: "conversation" | "message" | "approval" | "turn" | "error", detail: unknown) => void;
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
  info: Info | null = null;
  thread: Thread | undefined;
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
  readonly crew: Crew;

  readonly #setup: Setup;
  readonly #closed = new AbortController();
  readonly #told = new Set<string>();
  #following = new AbortController();
  #last: Promise<unknown>;

  constructor(setup: Setup, thread: Thread | undefined) {
    this.#setup = setup;
    this.thread = thread;
    this.crew = new Crew(
      async (signal) => (await this.call("GET", "/subagents", { signal })).json(),
      this.#closed.signal,
      setup.changed,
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
    return `chats/${encodeURIComponent(this.#setup.chat)}`;
  }

  call(method: string, path: string, request: Request = {}) {
    return this.#setup.api.call(method, `conversations/${this.thread?.id}${path}`, {
      key: this.thread?.key,
      ...request,
    });
  }

  async #load() {
    try {
      if (this.thread) await this.#refresh().catch((refusal) => this.#forgetIfGone(refusal));
      this.info ??= this.thread ? null : await this.#setup.api.json<Info>("GET", this.#chatPath);
      if (this.#isBusy) void this.#follow();
      if (this.stored.hasSubAgents) this.crew.watch();
    } catch (refusal) {
      this.fail(refusal);
    }
    this.loaded = true;
    this.#setup.changed();
  }

  #forgetIfGone(refusal: unknown) {
    if (!(refusal instanceof Refusal && refusal.status === 404 && this.thread && this.#setup.threads)) throw refusal;
    this.#setup.threads.forget(this.thread.id);
    this.thread = undefined;
  }

  async #refresh(signal = this.#closed.signal) {
    this.stored = await (await this.call("GET", "", { signal })).json();
    this.info = this.stored.chat;
    if (this.thread) this.#setup.threads?.choose({ ...this.thread, title: this.stored.title });
  }

  get #isBusy() {
    return this.stored.run !== null || this.stored.awaitsARun;
  }

  fail(cause: unknown) {
    if (this.#closed.signal.aborted) return;
    this.error = cause instanceof Error ? cause.message : String(cause);
    this.#setup.tell("error", { message: this.error });
    this.#setup.changed();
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
    this.#setup.changed();
    if (!this.thread) await this.#begin();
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

  async #begin() {
    const { api, incognito, askFirst, threads, tell } = this.#setup;
    this.info ??= await api.json<Info>("GET", this.#chatPath);
    this.thread = {
      title: "",
      ...(await api.json<Omit<Thread, "title">>("POST", `${this.#chatPath}/conversations`, {
        body: { incognito, approvals: askFirst ? { atLeast: "person" } : {} },
      })),
    };
    threads?.choose(this.thread);
    tell("conversation", { id: this.thread.id });
  }

  answer(approval: string, approve: boolean, comment: string) {
    return this.#setup.api.call("POST", `approvals/${approval}`, { key: this.thread?.key, body: { approve, comment } });
  }

  /** Pauses, resumes, changes or stops the goal. Gives whether that went through. */
  async steer(method: string, path: string, body?: object) {
    this.error = "";
    try {
      await this.call(method, `/goal${path}`, { body });
    } catch (refusal) {
      this.fail(refusal);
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
      this.#setup.changed();
    } catch (refusal) {
      this.fail(refusal);
    }
  }

  redraw() {
    this.#setup.changed();
  }

  setQueue(queue: Queued[]) {
    this.stored = { ...this.stored, queue };
    this.#setup.changed();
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
        this.#setup.changed();
        response ??= await this.call("GET", "/events", { stream: true, signal });
        this.offline = false;
        let result: Result | undefined;
        for await (const news of events(response)) {
          if (news.type === "turn.finished") result = news;
          else this.#hear(news);
          this.#setup.changed();
        }
        await this.#refresh(signal);
        if (result) this.#finish(result);
        if (!this.#isBusy) break;
        failures = result ? 0 : failures + 1;
      } catch (refusal) {
        if (signal.aborted) return;
        if (refusal instanceof Refusal && !refusal.isPassing) {
          this.fail(refusal);
          break;
        }
        this.offline = true;
        failures++;
        this.#setup.changed();
      }
      if (failures > 0) await new Promise((wake) => setTimeout(wake, Math.min(250 * 2 ** failures, 10_000)));
    }
    if (signal.aborted) return;
    this.running = this.offline = false;
    this.sending = undefined;
    this.draft = "";
    this.steps.clear();
    this.approvals.clear();
    this.#setup.changed();
  }

  #hear(news: Exclude<News, { type: "turn.finished" }>) {
    if (news.type === "text.delta") this.draft += news.text;
    else if (news.type === "text.withdrawn") this.draft = "";
    else if (news.type === "message") this.#add(news.message);
    else if (news.type === "goal.checked") void this.#refreshGoal();
    else if (news.type === "subagents.started") this.crew.watch();
    else if (news.type === "approval.requested") this.#ask(news);
    else if (news.type === "approval.answered")
      this.approvals.set(news.id, { question: null, ...this.approvals.get(news.id), id: news.id, answer: news });
    else this.steps.set(news.call, { failed: false, ...news, done: news.type === "tool.finished" });
  }

  #ask({ id, question }: Approval) {
    this.approvals.set(id, { id, question });
    if (!this.#told.has(id)) this.#setup.tell("approval", { id, question });
    this.#told.add(id);
  }

  #add(message: Message) {
    // One that is not saved stays a draft until the turn ends.
    this.draft = message.id ? "" : `${this.draft}\n\n`;
    if (!message.id) return;
    this.steps.clear();
    for (const { id, answer } of this.approvals.values()) if (answer) this.approvals.delete(id);
    if (message.role === "user") this.sending = undefined;
    if (!this.#told.has(message.id)) this.#setup.tell("message", message);
    this.#told.add(message.id);
    // A stream that is taken up again begins at the turn's start.
    if (this.stored.messages.some(({ id }) => id === message.id)) return;
    const joined = message.role === "user" ? this.stored.queue.find(({ text }) => text === message.content) : undefined;
    const queue = this.stored.queue.filter((queued) => queued !== joined);
    this.stored = { ...this.stored, messages: [...this.stored.messages, message], queue };
  }

  #finish(result: Result) {
    const replies = result.messages
      .filter(({ id }) => !id)
      .map((reply, at) => ({ ...reply, id: `${result.run}-${at}` }));
    this.unsaved =
      this.stored.messages.length === 0 || this.sending
        ? [...this.unsaved, ...(this.sending ? [this.sending] : []), ...replies]
        : [];
    this.sending = undefined;
    for (const reply of replies) this.#setup.tell("message", reply);
    this.#setup.tell("turn", result);
  }

  async transcribe(audio: Blob) {
    return (await this.#setup.api.json<{ text: string }>("POST", `${this.#chatPath}/transcriptions`, { body: audio }))
      .text;
  }

  /** A visitor's are known only to this browser. */
  async earlier(): Promise<Thread[]> {
    if (this.info?.auth === "public") return this.#setup.threads?.all().filter(({ title }) => title) ?? [];
    return (await this.#setup.api.json<{ items: Thread[] }>("GET", `${this.#chatPath}/conversations`)).items;
  }
}
