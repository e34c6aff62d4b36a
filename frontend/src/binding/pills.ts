import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** Close enough for showing. The server decides where a binding really ends. */
export const BINDING = /\{\{\s*(.{1,2000}?)\s*\}\}(?!\})/g;

/** Why each broken binding is, by its expression. */
export const setBroken = StateEffect.define<Map<string, string>>();

const broken = StateField.define({
  create: () => new Map<string, string>(),
  update: (reasons, change) => change.effects.find((effect) => effect.is(setBroken))?.value ?? reasons,
});

const hidden = Decoration.replace({});

function decorate(view: EditorView): DecorationSet {
  const caret = view.state.selection.main;
  const ranges = [...view.state.doc.toString().matchAll(BINDING)].flatMap((match) => {
    const [whole, expression = ""] = match;
    const from = match.index;
    const to = from + whole.length;
    const reason = view.state.field(broken).get(expression);
    const pill = (classes: string) =>
      Decoration.mark(reason ? { class: `${classes} broken`, attributes: { title: reason } } : { class: classes });
    const editing = view.hasFocus && caret.from <= to && caret.to >= from;
    if (editing || whole.includes("\n")) return [pill("pill open").range(from, to)];
    const start = from + whole.indexOf(expression, 2);
    const end = start + expression.length;
    return [hidden.range(from, start), pill("pill").range(start, end), hidden.range(end, to)];
  });
  return Decoration.set(ranges, true);
}

/** A binding is a pill until the caret enters it. */
export const pills = [
  broken,
  ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      update(update: ViewUpdate) {
        if (update.transactions.length > 0 || update.focusChanged) this.decorations = decorate(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  ),
];
