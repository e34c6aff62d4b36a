import styles from "../../../themes/chat.css";
import resultStyles from "../../../themes/chat-results.css";
import { make } from "../dom";
import { Composer } from "./composer";
import { button, icon, iconButton, labelled } from "./controls";
import type { ConversationRef } from "./conversation-store";
import { GoalBanner } from "./goal-banner";
import { KeyedRows } from "./keyed-rows";
import type { Session } from "./session";
import { SubAgentDrawer } from "./subagent-drawer";
import { Transcript } from "./transcript";

export type WindowCallbacks = {
  session: () => Session;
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
  readonly #history = iconButton("Earlier conversations", "list", () =>
    this.#showEarlier(this.#earlier.hidden !== false),
  );
  readonly #banner = new GoalBanner();
  readonly #goal = new KeyedRows();
  readonly #drawer = new SubAgentDrawer();
  readonly #restart: HTMLButtonElement;
  readonly #panel: HTMLElement;
  /** Screen readers hear whole messages from here, and not each token. */
  readonly #announcer = make("div", "unseen");

  constructor(root: ShadowRoot, callbacks: WindowCallbacks) {
    this.#callbacks = callbacks;
    this.composer = new Composer(callbacks.session);
    this.#restart = iconButton("New conversation", "square-pen", () => this.#choose());
    const close = iconButton("Close the chat", "x", () => callbacks.toggle(false));
    close.classList.add("close");
    const words = make("div", "words grow", this.#title, this.#caption);
    const header = make(
      "div",
      "header",
      make("span", "avatar", icon("bot")),
      words,
      this.#history,
      this.#restart,
      close,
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
    root.append(make("div", "root", this.#panel, this.launcher, this.#announcer));
  }

  showHeader(title: string, caption: string, { earlier, writable }: { earlier: boolean; writable: boolean }) {
    this.#title.textContent = title;
    this.#caption.textContent = caption;
    this.#panel.ariaLabel = title || "Chat";
    this.#history.hidden = !earlier;
    this.#restart.hidden = this.composer.element.hidden = !writable;
  }

  showGoalAndSubAgents(session: Session) {
    this.#goal.show(this.#banner.rows(session, () => this.composer.focus()));
    this.#drawer.show(session.subAgents.latest);
  }

  showOpen(open: boolean) {
    labelled(this.launcher, open ? "Close the chat" : "Open the chat").ariaExpanded = String(open);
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
          ...(entries.length > 0 ? entries : [make("p", "note", "There are no earlier conversations.")]),
        );
      }
      this.#earlier.hidden = !shown;
      this.#history.ariaExpanded = String(shown);
    } catch (error) {
      session.fail(error);
    }
  }
}
