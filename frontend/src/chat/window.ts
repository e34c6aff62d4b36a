import styles from "../../../themes/chat.css";
import resultStyles from "../../../themes/chat-results.css";
import { make } from "../dom";
import { Composer } from "./composer";
import { button, icon, labelled } from "./controls";
import type { ConversationRef } from "./conversation-store";
import { GoalBanner } from "./goal-banner";
import { KeyedRows } from "./keyed-rows";
import type { Session } from "./session";
import { SubAgentDrawer } from "./subagent-drawer";
import { Transcript } from "./transcript";
import type { Words } from "./words";

export type WindowCallbacks = {
  session: () => Session;
  words: () => Words;
  choose: (ref?: ConversationRef) => void;
  toggle: (open: boolean) => void;
};

// A constructed sheet needs nothing of the page's content security policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(styles + resultStyles);

/** All that is in the widget's shadow root: the window with its header, and the bubble's launcher. */
export class ChatWindow {
  readonly transcript = new Transcript();
  readonly composer: Composer;
  readonly launcher: HTMLButtonElement;
  readonly #callbacks: WindowCallbacks;
  readonly #title = make("strong", "clip");
  readonly #caption = make("span", "note");
  readonly #earlier = make("div", "earlier");
  readonly #history = button("tool", () => this.#showEarlier(this.#earlier.hidden !== false), icon("list"));
  readonly #banner = new GoalBanner();
  readonly #goal = new KeyedRows();
  readonly #drawer = new SubAgentDrawer();
  readonly #restart = button("tool", () => this.#choose(), icon("square-pen"));
  readonly #close = button("tool close", () => this.#callbacks.toggle(false), icon("x"));
  readonly #root = make("div", "root");
  #shownWords: Words | undefined;
  readonly #panel: HTMLElement;
  /** Screen readers hear whole messages from here, and not each token. */
  readonly #announcer = make("div", "unseen");

  constructor(root: ShadowRoot, callbacks: WindowCallbacks) {
    this.#callbacks = callbacks;
    this.composer = new Composer(callbacks.session, callbacks.words);
    const words = make("div", "words grow", this.#title, this.#caption);
    const header = make(
      "div",
      "header",
      make("span", "avatar", icon("bot")),
      words,
      this.#history,
      this.#restart,
      this.#close,
    );
    this.#panel = make(
      "section",
      "window",
      header,
      this.#earlier,
      this.#goal.element,
      this.#drawer.element,
      this.transcript.element,
      this.composer.element,
    );
    this.launcher = button(
      "launcher",
      () => callbacks.toggle(!root.host.hasAttribute("open")),
      icon("message-circle"),
      icon("chevron-down"),
    );
    this.#earlier.hidden = true;
    this.#announcer.role = "log";
    this.#announcer.ariaLive = "polite";

    this.#panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) callbacks.toggle(false);
    });
    this.#panel.addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    this.#panel.addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.composer.add(event.dataTransfer.files);
    });
    root.adoptedStyleSheets = [sheet];
    this.#root.append(this.#panel, this.launcher, this.#announcer);
    root.append(this.#root);
  }

  /** Labels the controls that are made only once. */
  showWords() {
    const words = this.#callbacks.words();
    if (words === this.#shownWords) return;
    this.#shownWords = words;
    // Not on the element itself, whose lang is the page's way to force a language.
    this.#root.lang = words.language;
    labelled(this.#history, words.get("earlierConversations"));
    labelled(this.#restart, words.get("newConversation"));
    labelled(this.#close, words.get("closeChat"));
    this.transcript.element.ariaLabel = words.get("conversation");
    this.composer.showWords(words);
    this.showOpen(this.launcher.ariaExpanded === "true");
  }

  showHeader(title: string, caption: string, { earlier, writable }: { earlier: boolean; writable: boolean }) {
    this.#title.textContent = title;
    this.#caption.textContent = caption;
    this.#panel.ariaLabel = title || this.#callbacks.words().get("chat");
    this.#history.hidden = !earlier;
    this.#restart.hidden = this.composer.element.hidden = !writable;
  }

  showGoalAndSubAgents(session: Session) {
    this.#goal.show(
      this.#banner.rows(session, () => this.composer.focus()),
      session.words,
    );
    this.#drawer.show(session.subAgents.latest, session.words);
  }

  showOpen(open: boolean) {
    labelled(this.launcher, this.#callbacks.words().get(open ? "closeChat" : "openChat")).ariaExpanded = String(open);
  }

  announce(text: string) {
    this.#announcer.replaceChildren(make("p", "", text));
  }

  #choose(ref?: ConversationRef) {
    this.#callbacks.choose(ref);
    void this.#showEarlier(false);
    this.composer.focus();
  }

  async #showEarlier(shown: boolean) {
    const session = this.#callbacks.session();
    try {
      if (shown) {
        const entries = (await session.listConversations()).map((one) =>
          button("", () => this.#choose(one), make("span", "clip", one.title)),
        );
        this.#earlier.replaceChildren(
          ...(entries.length > 0 ? entries : [make("p", "note", session.words.get("noEarlierConversations"))]),
        );
      }
      this.#earlier.hidden = !shown;
      this.#history.ariaExpanded = String(shown);
    } catch (error) {
      session.fail(error);
    }
  }
}
