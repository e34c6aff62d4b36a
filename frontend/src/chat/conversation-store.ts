/** A conversation as this browser knows it. A visitor's key is kept nowhere else. */
export type ConversationRef = { id: string; key?: string; title: string };

type Stored = { current?: string; threads: ConversationRef[] };

const MAX_CONVERSATIONS = 30;

/** The conversations that have been had with one chat on this site. Where storage is refused, none is remembered. */
export class ConversationStore {
  readonly #storageKey: string;

  constructor(server: string, chat: string) {
    this.#storageKey = `sluice-chat ${server} ${chat}`;
  }

  #read(): Stored {
    try {
      const stored: Stored = JSON.parse(localStorage.getItem(this.#storageKey) ?? "");
      return Array.isArray(stored.threads) ? stored : { threads: [] };
    } catch {
      return { threads: [] };
    }
  }

  #write(stored: Stored) {
    try {
      localStorage.setItem(this.#storageKey, JSON.stringify(stored));
    } catch {}
  }

  all() {
    return this.#read().threads;
  }

  current() {
    const { current, threads } = this.#read();
    return threads.find(({ id }) => id === current);
  }

  /** With none, the next visit begins a new one. */
  choose(ref: ConversationRef | undefined) {
    const others = this.all().filter(({ id }) => id !== ref?.id);
    // Whoever uses this browser next may be someone else, so only a visitor's titles are kept in it.
    const own = ref ? [{ ...ref, title: ref.key ? ref.title : "" }] : [];
    this.#write({ current: ref?.id, threads: [...own, ...others].slice(0, MAX_CONVERSATIONS) });
  }

  forget(gone: string) {
    const { current, threads } = this.#read();
    this.#write({ current, threads: threads.filter(({ id }) => id !== gone) });
  }
}
