import { type Api, ApiError } from "./api";
import { ChatClient } from "./client";
import { EMPTY_CONVERSATION, isBusy, localMessage, withMessage, withQueued } from "./conversation";
import type { ConversationRef, ConversationStore } from "./conversation-store";
import { errorText } from "./error-text";
import { SubAgentPoller } from "./subagent-poller";
import { TurnFollower } from "./turn-follower";
import type { Attachment, ChatInfo, Message, TurnEvent, TurnResult } from "./types";
import type { Words } from "./words";

export type SessionOptions = {
  api: Api;
  chat: string;
  incognito: boolean;
  /** Has the person approve every action and save of a new conversation. */
  askFirst: boolean;
  /** Missing where the page, or nobody, keeps track of conversations. */
  store?: ConversationStore;
  words: () => Words;
  changed: () => void;
  emit: (event: "conversation" | "message" | "approval" | "turn" | "error", detail: unknown) => void;
};

/** Keeps one conversation in step with the server. It uses no DOM: the views read its fields when it has changed. */
export class Session {
  stored = EMPTY_CONVERSATION;
  info: ChatInfo | null = null;
  loaded = false;
  error = "";
  /** What has been sent and is not yet in the conversation. */
  sending: Message | undefined;
  readonly client: ChatClient;
  readonly subAgents: SubAgentPoller;

  readonly #options: SessionOptions;
  readonly #follower: TurnFollower;
  readonly #closed = new AbortController();
  readonly #emitted = new Set<string>();
  /** The turns of an action that appends no messages, which the server therefore doesn't keep. */
  #unsaved: Message[] = [];
  #lastSend: Promise<unknown>;

  constructor(options: SessionOptions, ref: ConversationRef | undefined) {
    this.#options = options;
    this.client = new ChatClient(options.api, options.chat, ref);
    this.#follower = new TurnFollower({
      closed: this.#closed.signal,
      connect: (signal) => this.client.events(signal),
      refresh: (signal) => this.#refresh(signal).then(() => isBusy(this.stored)),
      onEvent: (event) => this.#apply(event),
      onResult: (result) => this.#finishTurn(result),
      onError: (error) => this.fail(error),
      onIdle: () => {
        this.sending = undefined;
      },
      changed: options.changed,
    });
    this.subAgents = new SubAgentPoller(
      (signal) => this.client.subAgents(signal),
      this.#closed.signal,
      options.changed,
      // Their results may have started a turn.
      () => this.#ensureFollowing(),
    );
    this.#lastSend = this.#load();
  }

  get words() {
    return this.#options.words();
  }

  get turn() {
    return this.#follower.turn;
  }

  get running() {
    return this.#follower.running;
  }

  get offline() {
    return this.#follower.offline;
  }

  get messages() {
    return [...this.stored.messages, ...this.#unsaved, ...(this.sending ? [this.sending] : [])];
  }

  /** Done once the server has the message. Messages go in the order they were given. */
  send(text: string, files: (File | Attachment)[] = []) {
    const sent = this.#lastSend.then(() => this.#send(text, files));
    this.#lastSend = sent.catch((cause) => this.fail(cause));
    return sent;
  }

  /** Asks once for each turn, as a second request could stop the turn that a queued message has started meanwhile. */
  async stop() {
    const { turn } = this;
    if (!this.running || turn.isStopping) return;
    turn.isStopping = true;
    this.redraw();
    try {
      await this.client.stop();
    } catch (error) {
      turn.isStopping = false;
      throw error;
    }
  }

  /** Edits, moves or removes a queued message. Gives whether that went through. */
  changeQueued(method: "PATCH" | "DELETE", id: string, body?: object) {
    return this.#attempt(async () => {
      const queue = await this.client.changeQueued(method, id, body);
      this.stored = { ...this.stored, queue };
      this.redraw();
    });
  }

  /** Pauses, resumes, changes or stops the goal. Gives whether that went through. */
  changeGoal(method: string, path: string, body?: object) {
    this.error = "";
    return this.#attempt(async () => {
      await this.client.changeGoal(method, path, body);
      await this.#refreshGoal();
      this.#ensureFollowing();
    });
  }

  /** A visitor's are known only to this browser. */
  async listConversations() {
    if (this.info?.auth !== "public") return this.client.listConversations();
    return this.#options.store?.all().filter(({ title }) => title) ?? [];
  }

  fail(cause: unknown) {
    if (this.#closed.signal.aborted) return;
    this.error = errorText(cause, this.words);
    this.#options.emit("error", { message: this.error });
    this.redraw();
  }

  redraw() {
    this.#options.changed();
  }

  close() {
    this.#closed.abort();
  }

  /** Shows a failure in place of throwing it. */
  async #attempt(action: () => Promise<void>) {
    try {
      await action();
      return true;
    } catch (error) {
      this.fail(error);
      return false;
    }
  }

  async #load() {
    await this.#attempt(async () => {
      if (this.client.ref) await this.#refresh(this.#closed.signal).catch((error) => this.#forgetIfGone(error));
      if (!this.client.ref) this.info ??= await this.client.info();
      if (isBusy(this.stored)) this.#follow();
      if (this.stored.hasSubAgents) this.subAgents.start();
    });
    this.loaded = true;
    this.redraw();
  }

  #forgetIfGone(error: unknown) {
    const { store } = this.#options;
    if (!(error instanceof ApiError && error.status === 404 && this.client.ref && store)) throw error;
    store.forget(this.client.ref.id);
    this.client.ref = undefined;
  }

  async #refresh(signal: AbortSignal) {
    this.stored = await this.client.conversation(signal);
    this.info = this.stored.chat;
    if (this.client.ref) this.#options.store?.choose({ ...this.client.ref, title: this.stored.title });
  }

  /** Only the goal, as the messages of a turn that is under way come by its stream. */
  #refreshGoal() {
    return this.#attempt(async () => {
      const { goal } = await this.client.conversation();
      this.stored = { ...this.stored, goal };
      this.redraw();
    });
  }

  async #send(text: string, files: (File | Attachment)[]) {
    this.error = "";
    // During a turn, `sending` is the message that started it, which must stay whatever becomes of this one.
    const wasIdle = !this.running;
    if (wasIdle) this.sending = localMessage(text, files);
    this.redraw();
    try {
      if (!this.client.ref) await this.#createConversation();
      const control = new AbortController();
      const answer = await this.client.send(text, files, control.signal);
      if (/^\s*\/goal\s/i.test(text)) void this.#refreshGoal();
      if ("stream" in answer) return this.#follow(answer.stream, control);
      if (wasIdle) this.sending = undefined;
      this.stored = withQueued(this.stored, answer.queued);
      this.redraw();
      this.#ensureFollowing();
    } catch (error) {
      if (wasIdle) this.sending = undefined;
      throw error;
    }
  }

  async #createConversation() {
    this.info ??= await this.client.info();
    const ref = await this.client.createConversation(this.#options);
    this.#options.store?.choose(ref);
    this.#options.emit("conversation", { id: ref.id });
  }

  #ensureFollowing() {
    if (!this.running) this.#follow();
  }

  #follow(stream?: Response, control?: AbortController) {
    this.stored = { ...this.stored, last: null, suggestions: [] };
    void this.#follower.follow(stream, control);
  }

  #apply(event: TurnEvent) {
    if (event.type === "goal.checked") void this.#refreshGoal();
    else if (event.type === "subagents.started") this.subAgents.start();
    else if (event.type === "approval.requested")
      this.#emitOnce("approval", { id: event.id, question: event.question });
    else if (event.type === "message" && event.message.id) {
      if (event.message.role === "user") this.sending = undefined;
      this.#emitOnce("message", event.message);
      this.stored = withMessage(this.stored, event.message);
    }
  }

  /** A reconnection repeats events, which the page must not get twice. */
  #emitOnce<Detail extends { id: string }>(event: "message" | "approval", detail: Detail) {
    if (!this.#emitted.has(detail.id)) this.#options.emit(event, detail);
    this.#emitted.add(detail.id);
  }

  #finishTurn(result: TurnResult) {
    const replies = result.messages
      .filter(({ id }) => !id)
      .map((reply, at) => ({ ...reply, id: `${result.run}-${at}` }));
    // A message that no agent got is stored under its run's id.
    if (this.stored.messages.some(({ id }) => id === result.run)) this.sending = undefined;
    this.#unsaved =
      this.stored.messages.length === 0 || this.sending
        ? [...this.#unsaved, ...(this.sending ? [this.sending] : []), ...this.turn.remains(result, replies)]
        : [];
    this.sending = undefined;
    for (const reply of replies) this.#options.emit("message", reply);
    this.#options.emit("turn", result);
  }
}
