import type { CompletionSource } from "@codemirror/autocomplete";

/** Completions.java is the other end. */
export interface Name {
  label: string;
  detail: string;
}

const PATH = /[\p{L}\p{N}_$.[\]]*$/u;

function options(names: Name[], apply: (label: string) => string) {
  return names.map((name, at) => ({ ...name, apply: apply(name.label), sortText: String(at).padStart(5, "0") }));
}

/** Inside two braces, completes the names in scope and closes the binding if it is still open. */
export function completeInBindings(names: () => Name[]): CompletionSource {
  return (context) => {
    const before = context.state.sliceDoc(Math.max(0, context.pos - 2000), context.pos);
    const opened = before.lastIndexOf("{{");
    if (opened < 0 || before.includes("}}", opened)) return null;
    const word = PATH.exec(before.slice(-200))?.[0] ?? "";
    const atStart = before.slice(opened + 2, before.length - word.length).trim() === "";
    if (word === "" && !atStart && !context.explicit) return null;
    const closed = /^(?:(?!\{\{).)*\}\}/s.test(context.state.sliceDoc(context.pos, context.pos + 2000));
    const padding = before.length - word.length === opened + 2 ? " " : "";
    return {
      from: context.pos - word.length,
      options: options(names(), (label) => (closed ? label : `${padding}${label} }}`)),
    };
  };
}

export function completeInCode(names: () => Name[]): CompletionSource {
  return (context) => {
    const word = context.matchBefore(PATH);
    if (!word || (word.text === "" && !context.explicit)) return null;
    // Only what goes on from the word: Enter at the end of a line must not take a name that is merely like it.
    const fitting = names().filter(({ label }) => label.startsWith(word.text) && label !== word.text);
    return { from: word.from, options: options(fitting, (label) => label), filter: false };
  };
}
