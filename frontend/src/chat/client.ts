import { type Api, ApiError, FileRefused, type RequestOptions } from "./api";
import type { ConversationRef } from "./conversation-store";
import type { Attachment, ChatInfo, Conversation, Queued, SubAgents } from "./types";

/** The routes of one chat, and of one conversation with it. */
export class ChatClient {
  /** Missing until the conversation has been created. */
  ref: ConversationRef | undefined;
  readonly #api: Api;
  readonly #chatPath: string;

  constructor(api: Api, chat: string, ref: ConversationRef | undefined) {
    this.#api = api;
    this.#chatPath = `chats/${encodeURIComponent(chat)}`;
    this.ref = ref;
  }

  info() {
    return this.#api.json<ChatInfo>("GET", this.#chatPath);
  }

  async transcribe(audio: Blob) {
    return (await this.#api.json<{ text: string }>("POST", `${this.#chatPath}/transcriptions`, { body: audio })).text;
  }

  async listConversations() {
    return (await this.#api.json<{ items: ConversationRef[] }>("GET", `${this.#chatPath}/conversations`)).items;
  }

  async createConversation({ incognito, askFirst }: { incognito: boolean; askFirst: boolean }) {
    const body = { incognito, approvals: askFirst ? { atLeast: "person" } : {} };
    const created = await this.#api.json<Omit<ConversationRef, "title">>("POST", `${this.#chatPath}/conversations`, {
      body,
    });
    this.ref = { title: "", ...created };
    return this.ref;
  }

  conversation(signal?: AbortSignal) {
    return this.#json<Conversation>("GET", "", { signal });
  }

  /** Gives the stream of the turn that the message starts, or its entry in the queue. */
  async send(
    text: string,
    files: (File | Attachment)[],
    signal: AbortSignal,
  ): Promise<{ stream: Response } | { queued: Queued }> {
    const attachments: Attachment["id"][] = [];
    for (const file of files) attachments.push((file instanceof File ? await this.#upload(file) : file).id);
    const response = await this.#call("POST", "/messages", { body: { text, attachments }, stream: true, signal });
    return response.status === 202 ? response.json() : { stream: response };
  }

  /** The turn that is under way, from its start. With none, the response has no body. */
  events(signal: AbortSignal) {
    return this.#call("GET", "/events", { stream: true, signal });
  }

  stop() {
    return this.#call("POST", "/stop");
  }

  async download({ id }: Attachment) {
    return (await this.#call("GET", `/attachments/${id}`)).arrayBuffer();
  }

  /** Gives the queue as it then is. */
  changeQueued(method: "PATCH" | "DELETE", id: string, body?: object) {
    return this.#json<Queued[]>(method, `/queue/${id}`, { body });
  }

  changeGoal(method: string, path: string, body?: object) {
    return this.#call(method, `/goal${path}`, { body });
  }

  subAgents(signal: AbortSignal) {
    return this.#json<SubAgents>("GET", "/subagents", { signal });
  }

  answerApproval(id: string, approve: boolean, comment: string, values: object) {
    return this.#api.call("POST", `approvals/${id}`, { key: this.ref?.key, body: { approve, comment, values } });
  }

  #upload(file: File) {
    const path = `/attachments?name=${encodeURIComponent(file.name)}`;
    return this.#json<Attachment>("POST", path, { body: file }).catch((error) => {
      throw error instanceof ApiError && error.code === "validation" ? new FileRefused(error, file.name) : error;
    });
  }

  #call(method: string, path: string, request: RequestOptions = {}) {
    return this.#api.call(method, `conversations/${this.ref?.id}${path}`, { key: this.ref?.key, ...request });
  }

  async #json<T>(method: string, path: string, request: RequestOptions): Promise<T> {
    return (await this.#call(method, path, request)).json();
  }
}
