import purify from "dompurify";
import { Marked } from "marked";
import { make } from "../dom";
import type { Words } from "./words";

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

// What a model writes may come from a page or a file that it has read. An image would send its address, and any data in
// that, to whoever it names, so it is a link that the reader may follow.
const parser = (words: Words) =>
  new Marked({
    breaks: true,
    renderer: {
      html: ({ text }) => escaped(text),
      // After a tag such as <code>, marked takes text for HTML and passes it on as it is.
      text: (token) => (token.type === "text" && token.escaped ? escaped(token.text) : false),
      image: ({ href, text }) =>
        `<a href="${escaped(href)}">${escaped(words.get("imageLink", { name: text || href }))}</a>`,
      checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    },
  });

const ALLOWED_TAGS =
  "p br hr a em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split(" ");

/** Not yet sanitised: links may have any scheme. */
export const unsanitisedHtml = (text: string, words: Words) => parser(words).parse(text, { async: false });

export function markdown(text: string, words: Words) {
  const content = purify.sanitize(unsanitisedHtml(text, words), {
    ALLOWED_TAGS,
    ALLOWED_ATTR: ["href", "align", "start"],
    ALLOWED_URI_REGEXP: /^(https?|mailto|tel):/i,
    ADD_URI_SAFE_ATTR: ["align", "start"],
    RETURN_DOM_FRAGMENT: true,
  });
  for (const link of content.querySelectorAll<HTMLAnchorElement>("a[href]"))
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer nofollow", title: link.href });
  // These scroll sideways, which a keyboard can do only in what takes the focus.
  for (const wide of content.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
  return make("div", "prose", content);
}
