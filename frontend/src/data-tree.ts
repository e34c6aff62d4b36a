import { copy } from "./copy";
import { icon, make } from "./dom";
import { upgradeProperties } from "./upgrade-properties";

/** A drag carries the bare expression under this type, for a field that holds code. */
export const EXPRESSION = "application/x-sluice-expression";

const MAX_COLUMNS = 30;
const OPEN_LEVELS = 2;

/** DataTree.java is the other end. */
interface Item {
  key: string;
  binding: string;
  kind: "text" | "plain" | "list" | "object" | "more";
  text: string;
  inside: Item[];
}

interface Content {
  title: string;
  items: Item[];
}

const rowsOf = (item: Item) => item.inside.filter((row) => row.kind !== "more");
const isNested = (item: Item) => item.kind === "list" || item.kind === "object";

function fitsTable(item: Item) {
  const rows = rowsOf(item);
  return item.kind === "list" && rows.length > 0 && rows.every((row) => row.kind === "object");
}

const hasTable = (item: Item): boolean => fitsTable(item) || item.inside.some(hasTable);

function summary(item: Item) {
  const count = rowsOf(item).length;
  const more = count < item.inside.length ? "+" : "";
  return `${count}${more} ${item.kind === "list" ? "item" : "key"}${count === 1 && !more ? "" : "s"}`;
}

/** What has a binding can be dragged into a field, or pressed to copy it. */
function handle(item: Item, ...content: (Node | string)[]) {
  if (!item.binding) return make("span", "", ...content);
  const text = `{{ ${item.binding} }}`;
  // No button, as Firefox drags none.
  const element = make("span", "draggable", ...content);
  Object.assign(element, { role: "button", tabIndex: 0, draggable: true, title: text });
  element.dataset.binding = item.binding;
  element.addEventListener("dragstart", (event) => {
    event.dataTransfer?.setData("text/plain", text);
    event.dataTransfer?.setData(EXPRESSION, item.binding);
  });
  element.addEventListener("click", () => copy(text, element));
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    void copy(text, element);
  });
  return element;
}

function shown(item: Item) {
  if (isNested(item)) return make("span", "caption", summary(item));
  return make("span", item.kind === "text" ? "token-text" : "token-number", item.text === "" ? '""' : item.text);
}

function table(list: Item) {
  const rows = rowsOf(list);
  const keys = [...new Set(rows.flatMap((row) => rowsOf(row).map((cell) => cell.key)))];
  const columns = keys.slice(0, MAX_COLUMNS);
  const line = (row: Item) =>
    make(
      "tr",
      "",
      ...columns.map((key) => {
        const cell = row.inside.find((one) => one.key === key);
        return make("td", "", ...(cell ? [handle(cell, shown(cell))] : []));
      }),
    );
  const head = make("tr", "", ...columns.map((key) => make("th", "", key)));
  const frame = make("div", "data-table sideways", make("table", "", head, ...rows.map(line)));
  frame.tabIndex = 0;
  const rest = list.inside.filter((row) => row.kind === "more").map((row) => row.text);
  if (keys.length > columns.length) rest.push(`The tree has ${keys.length - columns.length} more columns.`);
  return [frame, ...rest.map((text) => make("div", "caption", text))];
}

function branch(item: Item, level: number, asTable: boolean): HTMLElement {
  if (item.kind === "more") return make("div", "caption", item.text);
  const line = make("div", "data-line", handle(item, make("span", "data-key", item.key), shown(item)));
  if (!isNested(item) || item.inside.length === 0) return line;
  const inside = make("div", "data-inside");
  const fold = make("button", "data-fold", icon("chevron-right"));
  fold.type = "button";
  fold.ariaLabel = `Show what is in ${item.key}`;
  // Drawn when it is opened, as a value may have thousands of parts.
  const open = (isOpen: boolean) => {
    fold.ariaExpanded = String(isOpen);
    if (!isOpen) inside.replaceChildren();
    else if (asTable && fitsTable(item)) inside.replaceChildren(...table(item));
    else inside.replaceChildren(...item.inside.map((part) => branch(part, level + 1, asTable)));
  };
  fold.addEventListener("click", () => open(fold.ariaExpanded !== "true"));
  open(item.key !== "headers" && item.key !== "$user" && (level < OPEN_LEVELS || (asTable && fitsTable(item))));
  line.prepend(fold);
  return make("div", "", line, inside);
}

/** Named values as a tree. A list of objects is a table, unless someone asks for the tree alone. */
export class DataTree extends HTMLElement {
  set content(content: Content) {
    const body = make("div", "data-tree");
    const forms = make("div", "segments");
    Object.assign(forms, { role: "group", ariaLabel: `Form of ${content.title}` });
    const draw = (form: string) => {
      for (const button of forms.children) button.ariaPressed = String(button.textContent === form);
      body.replaceChildren(...content.items.map((item) => branch(item, 0, form === "Table")));
    };
    for (const form of ["Table", "Tree"]) {
      const button = make("button", "", form);
      button.type = "button";
      button.addEventListener("click", () => draw(form));
      forms.append(button);
    }
    draw("Table");
    const head = make(
      "div",
      "row",
      make("h3", "grow", content.title),
      ...(content.items.some(hasTable) ? [forms] : []),
    );
    this.replaceChildren(head, body);
  }

  connectedCallback() {
    upgradeProperties(this, "content");
  }
}
