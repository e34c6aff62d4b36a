import { make } from "../dom";
import { Api, ApiError, type Token } from "./api";
import type { Draft } from "./composer";
import { type ConversationRef, ConversationStore } from "./conversation-store";
import { errorText, noticeText } from "./error-text";
import { markdown } from "./markdown";
import { messageRows } from "./messages";
import { tablesIn } from "./result-data";
import { Session, type SessionOptions } from "./session";
import { notice } from "./transcript";
import type { Approval, Message, WordOverride } from "./types";
import { ChatWindow } from "./window";
import { Words } from "./words";

/** Where the script came from, which is known only while it first runs. */
const SERVER = new URL("..", (document.currentScript as HTMLScriptElement | null)?.src ?? location.origin).href;

/** By conversation, for a page that replaces the widget when the person turns to another. */
const drafts = new Map<string, Draft>();

/** Whom a JWT is for. The server checks it; this only notices when the page has signed someone else in. */
function subject(token = ""): string | undefined {
  try {
    return JSON.parse(atob(token.split(".")[1]?.replaceAll("-", "+").replaceAll("_", "/") ?? "")).sub;
  } catch {
    return undefined;
  }
}

/** `<sluice-chat>`. docs/chat.md has its attributes, methods and events. */
export class SluiceChat extends HTMLElement {
  static observedAttributes = ["chat", "server", "conversation", "incognito", "shared", "token", "open", "lang"];

  readonly #window = new ChatWindow(this.attachShadow({ mode: "open" }), {
    session: () => this.#currentSession(),
    words: () => this.#words(),
    choose: (ref) => this.#choose(ref),
    toggle: (open) => this.#toggle(open),
  });
  #session: Session | undefined;
  #token: Token | undefined;
  #subject: string | undefined;
  #frame = 0;
  /** The chat's, which outlast a session, so that a new conversation doesn't begin in other words. */
  #overrides: WordOverride[] = [];
  #chosen: { from: string; words: Words } | undefined;
  readonly #translate = () => {
    this.#window.showWords();
    this.#session?.redraw();
    if (this.hasAttribute("shared")) this.#loadIfVisible();
  };

  get token() {
    return this.#token;
  }

  set token(token: Token | undefined) {
    const isNew = !this.#token !== !token;
    this.#token = token;
    if (isNew || this.#session?.error) this.#restart();
    else if (this.#session) this.#bearer().catch((cause) => this.#session?.fail(cause));
  }

  /** One person must never be shown what another has left. */
  async #bearer() {
    const token = typeof this.#token === "function" ? await this.#token() : this.#token;
    const now = subject(token);
    if (this.#subject !== undefined && this.#subject !== now) this.#restart();
    this.#subject = now;
    return token;
  }

  /** The same object for as long as the languages and the overrides are the same. */
  #words() {
    const info = this.#session?.info;
    if (info) this.#overrides = info.words ?? [];
    const wanted = this.lang ? [this.lang] : navigator.languages;
    const from = JSON.stringify([wanted, this.#overrides]);
    if (this.#chosen?.from !== from) this.#chosen = { from, words: new Words(wanted, this.#overrides) };
    return this.#chosen.words;
  }

  /** The id of the conversation that is shown, once it has begun. */
  get conversationId() {
    return this.#session?.client.ref?.id;
  }

  send(text: string, files: File[] = []) {
    this.open();
    return this.#currentSession().send(text, files);
  }

  /** Leaves this conversation for a new one. */
  reset() {
    this.#choose(undefined);
  }

  async stop() {
    await this.#session?.stop();
  }

  open() {
    this.#toggle(true);
  }

  close() {
    this.#toggle(false);
  }

  connectedCallback() {
    // A page may set the property before this script has come, which hides the setter.
    if (Object.hasOwn(this, "token")) {
      const { token } = this;
      Reflect.deleteProperty(this, "token");
      this.token = token;
    }
    const draft = drafts.get(this.getAttribute("conversation") ?? "");
    if (draft) this.#window.composer.draft = draft;
    addEventListener("languagechange", this.#translate);
    this.#window.showWords();
    this.#window.showOpen(this.hasAttribute("open"));
    this.#restart();
  }

  disconnectedCallback() {
    removeEventListener("languagechange", this.#translate);
    const id = this.conversationId;
    if (id && !this.hasAttribute("incognito")) drafts.set(id, this.#window.composer.draft);
    this.#closeSession();
  }

  attributeChangedCallback(name: string, was: string | null, now: string | null) {
    if (was === now) return;
    if (name === "chat") this.#overrides = [];
    if (name === "token") this.token = now ?? undefined;
    else if (name === "lang") queueMicrotask(this.#translate);
    else if (name !== "open") this.#restart();
    else {
      this.#window.showOpen(now !== null);
      queueMicrotask(() => this.#loadIfVisible());
    }
  }

  #toggle(open: boolean) {
    if (!this.hasAttribute("bubble") || open === this.hasAttribute("open")) return;
    this.toggleAttribute("open", open);
    (open ? this.#window.composer : this.#window.launcher).focus();
    this.#emit(open ? "open" : "close", {});
  }

  #closeSession() {
    this.#session?.close();
    this.#session = undefined;
    this.#window.composer.microphone.cancel();
  }

  /** Loads in a microtask, so that several attributes set in a row cause one load. */
  #restart() {
    this.#subject = undefined;
    this.#closeSession();
    queueMicrotask(() => this.#loadIfVisible());
  }

  /** A bubble asks the server for nothing until it is opened. */
  #loadIfVisible() {
    if (!this.isConnected || (this.hasAttribute("bubble") && !this.hasAttribute("open"))) return;
    const shared = this.getAttribute("shared");
    if (shared === null) this.#currentSession();
    else void this.#showShared(shared);
  }

  #options(): SessionOptions {
    const server = (this.getAttribute("server") ?? SERVER).replace(/\/+$/, "");
    const chat = this.getAttribute("chat") ?? "";
    const incognito = this.hasAttribute("incognito");
    return {
      api: new Api(server, () => this.#bearer()),
      chat,
      incognito,
      askFirst: this.hasAttribute("ask-first"),
      store: incognito || this.hasAttribute("conversation") ? undefined : new ConversationStore(server, chat),
      words: () => this.#words(),
      changed: () => {
        this.#frame ||= requestAnimationFrame(() => this.#draw());
      },
      emit: (event, detail) => {
        if (event === "message") this.#announceMessage(detail as Message);
        if (event === "approval")
          this.#window.announce(
            this.#words().get((detail as Approval).question ? "needsApproval" : "waitingForApproval"),
          );
        this.#emit(event, detail);
      },
    };
  }

  #currentSession() {
    if (this.#session) return this.#session;
    const options = this.#options();
    const id = this.getAttribute("conversation");
    return this.#startSession(options, id ? { id, title: "" } : options.store?.current());
  }

  #choose(ref: ConversationRef | undefined) {
    const options = this.#options();
    this.#closeSession();
    options.store?.choose(ref);
    this.#startSession(options, ref);
  }

  #startSession(options: SessionOptions, ref: ConversationRef | undefined) {
    this.#session = new Session(options, ref);
    options.changed();
    return this.#session;
  }

  #announceMessage(message: Message) {
    const { role, content, question, steps } = message;
    if (role !== "assistant") return;
    const words = this.#words();
    const text = message.notice ? noticeText(message, words) : markdown(content ?? "", words).textContent;
    const results = tablesIn(steps).map(({ title }) => `${words.get("resultShown", { title })} `);
    this.#window.announce(results.join("") + text);
    // Only from within, as it must not take the focus from someone who is working elsewhere on the page.
    if (question && this.matches(":focus-within")) this.#window.composer.focus();
  }

  #emit(event: string, detail: unknown) {
    this.dispatchEvent(new CustomEvent(`sluice-${event}`, { detail, bubbles: true, composed: true }));
  }

  #draw() {
    this.#frame = 0;
    const session = this.#session;
    if (!session) return;
    const { info, words } = session;
    const incognito = this.hasAttribute("incognito");
    const isOver = session.loaded && !session.error && session.client.ref !== undefined && info === null;
    const caption = words.get(isOver ? "captionEnded" : incognito ? "captionIncognito" : "caption");
    const earlier = !incognito && !this.hasAttribute("conversation");
    const title = info ? (words.own("label") ?? info.title) : session.stored.title;
    this.#window.showWords();
    this.#window.showHeader(title, caption, { earlier, writable: !isOver });
    this.#window.showGoalAndSubAgents(session);
    this.#window.composer.show(session, this.hasAttribute("usage"));
    this.#window.transcript.show(session, this.hasAttribute("usage"), () => this.#window.composer.focus());
  }

  async #showShared(token: string) {
    type Snapshot = { title: string; sharedAt: string; messages: Message[] };
    this.#window.showHeader("", "", { earlier: false, writable: false });
    try {
      const { title, sharedAt, messages } = await this.#options().api.json<Snapshot>(
        "GET",
        `shared/${encodeURIComponent(token)}`,
      );
      const words = this.#words();
      const asOf = words.get("sharedAsOf", { date: words.day(sharedAt) });
      const draw = () => make("div", "", make("h1", "", title), make("p", "note", asOf));
      this.#window.transcript.showSnapshot(
        [{ key: "title", state: title, draw }, ...messageRows(messages, { words, usage: false })],
        words,
      );
    } catch (error) {
      const words = this.#words();
      const text =
        error instanceof ApiError && error.code === "not_found" ? words.get("sharedRevoked") : errorText(error, words);
      const draw = () => notice("danger", "circle-exclamation-point", text);
      this.#window.transcript.showSnapshot([{ key: "trouble", state: token, draw }], words);
    }
  }
}
