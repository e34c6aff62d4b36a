import type { CompletionSource } from "@codemirror/autocomplete";
import builtIns from "../../../src/main/resources/dev/sluice/script/built-ins.json" with { type: "json" };

/** Completions.java is the other end. */
export interface Name {
  label: string;
  detail: string;
}

const PATH = /[\p{L}\p{N}_$.[\]]*$/u;

function options(names: Name[], apply: (label: string) => string) {
  return names.map((name, at) => ({ ...name, apply: apply(name.label), sortText: String(at).padStart(5, "0") }));
}

/** JavaScript's and Sluice's own names that go on from the word, one step at a time. They come after the flow's. */
function builtInOptions(word: string, padding = "") {
  if (word === "") return [];
  return Object.entries<{ detail?: string; members?: string[] }>(builtIns)
    .flatMap(([name, { detail = "", members = [] }]) => [
      { label: name, detail },
      ...members.map((member) => ({ label: `${name}.${member}`, detail: "" })),
    ])
    .filter(({ label }) => label.startsWith(word) && label !== word && !label.includes(".", word.length))
    .map((name) => ({ ...name, apply: padding + name.label, boost: -99 }));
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
      options: [
        ...options(names(), (label) => (closed ? label : `${padding}${label} }}`)),
        ...builtInOptions(word, padding),
      ],
    };
  };
}

export function completeInCode(names: () => Name[]): CompletionSource {
  return (context) => {
    const word = context.matchBefore(PATH);
    if (!word || (word.text === "" && !context.explicit)) return null;
    // Only what goes on from the word: Enter at the end of a line must not take a name that is merely like it.
    const fitting = names().filter(({ label }) => label.startsWith(word.text) && label !== word.text);
    return {
      from: word.from,
      options: [
        ...options(fitting, (label) => label),
        ...(names().some(({ label }) => label === word.text) ? [] : builtInOptions(word.text)),
      ],
      filter: false,
    };
  };
}
