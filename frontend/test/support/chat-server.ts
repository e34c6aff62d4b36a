import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { Api } from "../../src/chat/api.ts";
import type { ConversationRef } from "../../src/chat/conversation-store.ts";
import { Session, type SessionOptions } from "../../src/chat/session.ts";
import type { ChatInfo, Conversation, Message, TurnEvent } from "../../src/chat/types.ts";
import { Words } from "../../src/chat/words.ts";

const english = new Words(["en"]);

const BASE = "https://sluice.invalid";

export const INFO: ChatInfo = {
  name: "help",
  title: "Help",
  greeting: null,
  auth: "public",
  attachments: true,
  voice: false,
};
export const REF: ConversationRef = { id: "c1", key: "visitor-key", title: "" };

export const message = (id: string, role: string, content: string): Message => ({
  id,
  role,
  content,
  attachments: [],
  question: false,
  steps: [],
});

export const finished = (messages: Message[] = [], run = "r1"): TurnEvent => ({
  type: "turn.finished",
  run,
  status: "succeeded",
  error: null,
  messages,
});

/** Lets pending promises run. No I/O is real and the clock is mocked, so one turn of the event loop is enough. */
export const settle = () => new Promise((resolve) => setImmediate(resolve));

export const problem = (status: number, detail: string) => Response.json({ detail }, { status });

/** A response of server-sent events that a test writes to. */
export class EventStream {
  #controller?: ReadableStreamDefaultController<Uint8Array>;
  readonly response = new Response(
    new ReadableStream<Uint8Array>({
      start: (controller) => {
        this.#controller = controller;
      },
    }),
  );

  write(chunk: string | Uint8Array) {
    this.#controller?.enqueue(typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk);
    return settle();
  }

  send(...events: TurnEvent[]) {
    return this.write(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  }

  async end(...events: TurnEvent[]) {
    await this.send(...events);
    this.#controller?.close();
    await settle();
  }

  break() {
    this.#controller?.error(new TypeError("network error"));
    return settle();
  }
}

type Reply = Response | EventStream | Error | Promise<Response>;

/** Replaces `fetch` and the clock for one test. A route is a method and a path, such as `GET conversations/c1`. */
export class FakeChatServer {
  readonly requests: { route: string; headers: Headers; body: unknown }[] = [];
  readonly emitted: { event: string; detail: unknown }[] = [];
  readonly api = new Api(BASE, async () => "page-token");
  conversation: Conversation = {
    chat: INFO,
    title: "Orders",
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
  readonly #test: TestContext;
  readonly #replies = new Map<string, Reply[]>();
  readonly #unexpected: string[] = [];

  constructor(test: TestContext) {
    this.#test = test;
    test.mock.timers.enable({ apis: ["setTimeout"] });
    test.mock.method(globalThis, "fetch", (url: string, init: RequestInit) => this.#fetch(url, init));
    // The client would take an exception from `fetch` for a lost connection, and hide it.
    test.after(() => assert.deepEqual(this.#unexpected, []));
  }

  /** The next requests to the route get these, in order. An Error is a lost connection. */
  reply(route: string, ...replies: Reply[]) {
    this.#replies.set(route, [...(this.#replies.get(route) ?? []), ...replies]);
  }

  stream(route: string) {
    const stream = new EventStream();
    this.reply(route, stream);
    return stream;
  }

  /** Changes what `GET conversations/c1` gives. */
  store(change: Partial<Conversation>) {
    this.conversation = { ...this.conversation, ...change };
  }

  async open(ref?: ConversationRef, options: Partial<SessionOptions> = {}) {
    const emit = (event: string, detail: unknown) => this.emitted.push({ event, detail });
    const session = new Session(
      {
        api: this.api,
        chat: "help",
        incognito: false,
        askFirst: false,
        words: () => english,
        changed() {},
        emit,
        ...options,
      },
      ref,
    );
    this.#test.after(() => session.close());
    await settle();
    return session;
  }

  /** Sends a message that starts a turn, and returns the turn's stream. */
  async startTurn(session: Session, text: string) {
    const stream = this.stream("POST conversations/c1/messages");
    await session.send(text);
    await settle();
    return stream;
  }

  async tick(ms: number) {
    this.#test.mock.timers.tick(ms);
    await settle();
  }

  sent(route: string) {
    return this.requests.filter((request) => request.route === route);
  }

  details(event: string) {
    return this.emitted.filter((one) => one.event === event).map(({ detail }) => detail);
  }

  async #fetch(url: string, { method, headers, body, signal }: RequestInit) {
    signal?.throwIfAborted();
    const route = `${method} ${url.replace(`${BASE}/api/v1/`, "")}`;
    this.requests.push({
      route,
      headers: new Headers(headers),
      body: typeof body === "string" ? JSON.parse(body) : body,
    });
    const reply = this.#replies.get(route)?.shift() ?? this.#defaultReply(route);
    if (reply instanceof Error) throw reply;
    if (reply instanceof EventStream) {
      signal?.addEventListener("abort", () => reply.break());
      return reply.response;
    }
    return new Promise<Response>((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason));
      Promise.resolve(reply).then(resolve);
    });
  }

  #defaultReply(route: string) {
    if (route === "GET chats/help") return Response.json(INFO);
    if (route === "POST chats/help/conversations") return Response.json({ id: REF.id, key: REF.key });
    if (route === "GET conversations/c1") return Response.json(this.conversation);
    if (route === "GET conversations/c1/events") return new Response(null, { status: 204 });
    this.#unexpected.push(route);
    return problem(404, "No such route.");
  }
}
