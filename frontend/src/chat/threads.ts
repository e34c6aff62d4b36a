/** A conversation as this browser knows it. A visitor's key is kept nowhere else. */
export type Thread = { id: string; key?: string; title: string };

type Kept = { current?: string; threads: Thread[] };

const MOST = 30;

/** The conversations that have been had with one chat on this site. Where storage is refused, they last for the page. */
export class Threads {
  readonly #name: string;

  constructor(server: string, chat: string) {
    this.#name = `sluice-chat ${server} ${chat}`;
  }

  #read(): Kept {
    try {
      const kept: Kept = JSON.parse(localStorage.getItem(this.#name) ?? "");
      return Array.isArray(kept.threads) ? kept : { threads: [] };
    } catch {
      return { threads: [] };
    }
  }

  #write(kept: Kept) {
    try {
      localStorage.setItem(this.#name, JSON.stringify(kept));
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
  choose(thread: Thread | undefined) {
    const others = this.all().filter(({ id }) => id !== thread?.id);
    // Whoever uses this browser next may be someone else, so only a visitor's titles are kept in it.
    const own = thread ? [{ ...thread, title: thread.key ? thread.title : "" }] : [];
    this.#write({ current: thread?.id, threads: [...own, ...others].slice(0, MOST) });
  }

  forget(gone: string) {
    const { current, threads } = this.#read();
    this.#write({ current, threads: threads.filter(({ id }) => id !== gone) });
  }
}
