import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap } from "@codemirror/commands";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";

/** What makes the editor one for JavaScript. The classes are those that values have in the run log. */
export const code = [
  javascriptLanguage,
  syntaxHighlighting(
    tagHighlighter([
      { tag: tags.keyword, class: "token-word" },
      { tag: [tags.string, tags.regexp], class: "token-text" },
      { tag: [tags.number, tags.bool, tags.null], class: "token-number" },
      { tag: tags.comment, class: "token-remark" },
    ]),
  ),
  lineNumbers(),
  bracketMatching(),
  closeBrackets(),
  indentOnInput(),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap]),
];
