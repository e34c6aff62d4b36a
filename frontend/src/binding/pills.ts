import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** Close enough for showing. The server decides where a binding really ends. */
export const BINDING = /\{\{\s*(.+?)\s*\}\}(?!\})/g;

const pill = Decoration.mark({ class: "pill" });
const open = Decoration.mark({ class: "pill open" });
const hidden = Decoration.replace({});

function decorate(view: EditorView): DecorationSet {
  const caret = view.state.selection.main;
  const ranges = [...view.state.doc.toString().matchAll(BINDING)].flatMap((match) => {
    const [whole, expression = ""] = match;
    const from = match.index;
    const to = from + whole.length;
    const editing = view.hasFocus && caret.from <= to && caret.to >= from;
    if (editing || whole.includes("\n")) return [open.range(from, to)];
    const start = from + whole.indexOf(expression, 2);
    const end = start + expression.length;
    return [hidden.range(from, start), pill.range(start, end), hidden.range(end, to)];
  });
  return Decoration.set(ranges, true);
}

/** A binding is a pill until the caret enters it. */
export const pills = ViewPlugin.define(
  (view) => ({
    decorations: decorate(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.selectionSet || update.focusChanged) this.decorations = decorate(update.view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);
