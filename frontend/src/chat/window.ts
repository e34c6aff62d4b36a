import styles from "../../../themes/chat.css";
import { make } from "../dom";
import { Composer } from "./composer";
import { Drawer } from "./drawer";
import { GoalBanner } from "./goal";
import { button, icon, iconButton, named, Rows } from "./parts";
import type { Session } from "./session";
import { ThreadView } from "./thread";
import type { Thread } from "./threads";

export type Wishes = { session: () => Session; choose: (thread?: Thread) => void; toggle: (open: boolean) => void };

// A constructed sheet needs nothing of the page's content security policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);

/** All that is in the widget's shadow root: the window with its header, and the bubble's launcher. */
export class ChatWindow {
  readonly thread = new ThreadView();
  readonly composer: Composer;
  readonly launcher: HTMLButtonElement;
  readonly #wishes: Wishes;
  readonly #title = make("strong", "clip");
  readonly #caption = make("span", "note");
  readonly #earlier = make("div", "earlier");
  readonly #history = iconButton("Earlier conversations", "list", () =>
    this.#showEarlier(this.#earlier.hidden !== false),
  );
  readonly #banner = new GoalBanner();
  readonly #goal = new Rows();
  readonly #drawer = new Drawer();
  readonly #restart: HTMLButtonElement;
  readonly #panel: HTMLElement;
  /** Screen readers hear whole messages from here, and not each token. */
  readonly #announcer = make("div", "unseen");

  constructor(root: ShadowRoot, wishes: Wishes) {
    this.#wishes = wishes;
    this.composer = new Composer(wishes.session);
    this.#restart = iconButton("New conversation", "square-pen", () => this.#choose());
    const close = iconButton("Close the chat", "x", () => wishes.toggle(false));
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
      this.thread.element,
      this.composer.element,
    );
    this.launcher = button(
      "launcher",
      () => wishes.toggle(!root.host.hasAttribute("open")),
      icon("message-circle"),
      icon("chevron-down"),
    );
    this.#earlier.hidden = true;
    this.#announcer.role = "log";
    this.#announcer.ariaLive = "polite";

    this.#panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) wishes.toggle(false);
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

  showHead(title: string, caption: string, { earlier, writable }: { earlier: boolean; writable: boolean }) {
    this.#title.textContent = title;
    this.#caption.textContent = caption;
    this.#panel.ariaLabel = title || "Chat";
    this.#history.hidden = !earlier;
    this.#restart.hidden = this.composer.element.hidden = !writable;
  }

  /** What goes on beside the messages. */
  showWork(session: Session) {
    this.#goal.show(this.#banner.rows(session, () => this.composer.focus()));
    this.#drawer.show(session.crew.all);
  }

  showOpen(open: boolean) {
    named(this.launcher, open ? "Close the chat" : "Open the chat").ariaExpanded = String(open);
  }

  announce(text: string) {
    this.#announcer.replaceChildren(make("p", "", text));
  }

  #choose(thread?: Thread) {
    this.#wishes.choose(thread);
    void this.#showEarlier(false);
    this.composer.focus();
  }

  async #showEarlier(shown: boolean) {
    const session = this.#wishes.session();
    try {
      if (shown) {
        const entries = (await session.earlier()).map((one) =>
          button("", () => this.#choose(one), make("span", "clip", one.title)),
        );
        this.#earlier.replaceChildren(
          ...(entries.length > 0 ? entries : [make("p", "note", "There are no earlier conversations.")]),
        );
      }
      this.#earlier.hidden = !shown;
      this.#history.ariaExpanded = String(shown);
    } catch (refusal) {
      session.fail(refusal);
    }
  }
}
