import type { CompletionSource } from "@codemirror/autocomplete";

/** Inside two braces, completes the names in scope and closes the binding if it is still open. */
export function completeNames(names: () => string[]): CompletionSource {
  return (context) => {
    const before = context.state.sliceDoc(0, context.pos);
    const opened = before.lastIndexOf("{{");
    if (opened < 0 || before.includes("}}", opened)) return null;
    const word = /[\p{L}\p{N}_$.[\]]*$/u.exec(before)?.[0] ?? "";
    const atStart = before.slice(opened + 2, before.length - word.length).trim() === "";
    if (word === "" && !atStart && !context.explicit) return null;
    const closed = /^(?:(?!\{\{).)*\}\}/s.test(context.state.sliceDoc(context.pos));
    const padding = before.length - word.length === opened + 2 ? " " : "";
    return {
      from: context.pos - word.length,
      options: names().map((label, at) => ({
        label,
        apply: closed ? label : `${padding}${label} }}`,
        sortText: String(at).padStart(5, "0"),
      })),
    };
  };
}
