import { make } from "./dom";
import { upgradeProperties } from "./upgrade-properties";

const FOLDED = { lines: 20, characters: 2_000 };
/** Past this, a value is shown plain, which a browser can do at any length. */
const MAX_COLOURED = 100_000;
const TOKEN = /("(?:[^"\\]|\\.)*")(:)?|(-?\d[\d.eE+-]*|true|false|null)/g;

/** ValueView.java is the other end. */
interface Content {
  text: string;
  isJson: boolean;
  /** By the number of a line, from 0: a remark that sets it off. */
  remarks: Record<number, string>;
}

function coloured(line: string) {
  const parts: (Node | string)[] = [];
  let at = 0;
  for (const { 0: token, 2: colon, 3: plain, index } of line.matchAll(TOKEN)) {
    if (colon) continue;
    parts.push(line.slice(at, index), make("span", plain ? "token-number" : "token-text", token));
    at = index + token.length;
  }
  return [...parts, line.slice(at)];
}

/** Text or JSON. A long one is folded until someone asks for all of it. */
export class Value extends HTMLElement {
  text = "";

  set content(content: Content) {
    this.text = content.text;
    const start = content.text.slice(0, FOLDED.characters).split("\n").slice(0, FOLDED.lines).join("\n");
    this.#show(content, content.text.length - start.length < 200 ? content.text : start);
  }

  connectedCallback() {
    upgradeProperties(this, "content");
  }

  #show(content: Content, shown: string) {
    const line = (text: string, at: number) => {
      const remark = content.remarks[at];
      const row = make("div", remark ? "remarked" : "", make("span", "", ...coloured(text)));
      if (remark) row.append(make("span", "caption clip", remark));
      return row;
    };
    const body = make(
      "pre",
      "value",
      ...(content.isJson && shown.length < MAX_COLOURED ? shown.split("\n").map(line) : [shown]),
    );
    body.tabIndex = 0;
    this.replaceChildren(body);
    if (shown === content.text) return;
    const more = make("button", "link-button", `Show all ${content.text.length.toLocaleString("en")} characters`);
    more.type = "button";
    more.addEventListener("click", () => {
      this.#show(content, content.text);
      this.querySelector("pre")?.focus({ preventScroll: true });
    });
    this.append(more);
  }
}
