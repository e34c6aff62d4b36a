import { make } from "../dom";
import { button, icon, saveFile } from "./controls";
import type { Row } from "./keyed-rows";
import { bars, legend, lines } from "./result-charts";
import { csv, csvName } from "./result-csv";
import { chartData, rowCount, tablesIn } from "./result-data";
import type { ResultTable, Step } from "./types";
import type { Words } from "./words";

/** It takes the focus, so that the keyboard can scroll it. */
const scrolling = (name: string, content: HTMLElement) =>
  Object.assign(make("div", "scrolling", content), { tabIndex: 0, role: "group", ariaLabel: name });

function grid({ columns, rows }: ResultTable, words: Words) {
  const kind = (at: number) => (columns[at]?.numeric ? "number" : "");
  const head = columns.map(({ name }, at) => Object.assign(make("th", kind(at), name), { scope: "col" }));
  const text = (cell: string, at: number) => (columns[at]?.numeric ? words.digits(cell) : cell);
  const body = rows.map((row) =>
    make("tr", "", ...row.map((cell, at) => make("td", kind(at), make("div", "", text(cell ?? "", at))))),
  );
  return make("table", "", make("thead", "", make("tr", "", ...head)), make("tbody", "", ...body));
}

function card(table: ResultTable, words: Words) {
  const { title, view } = table;
  const data = chartData(table, words);
  const hasChart = data.series.length > 0;
  const views = {
    showTable: () => [scrolling(words.get("tableOf", { title }), grid(table, words))],
    showChart: () =>
      view === "line"
        ? [lines(data, title, words)]
        : [scrolling(words.get("barChartOf", { title }), bars(data, words)), legend(data)],
  };
  const body = make("div", "");
  const choices = (["showTable", "showChart"] as const).map((name) => ({
    name,
    element: button("", () => show(name), words.get(name)),
  }));
  const show = (chosen: keyof typeof views) => {
    for (const { name, element } of choices) element.ariaPressed = String(name === chosen);
    body.replaceChildren(...views[chosen]());
  };
  show(hasChart && view !== "table" ? "showChart" : "showTable");

  const head = make("div", "head", make("strong", "grow", title));
  if (hasChart) head.append(make("div", "switch", ...choices.map(({ element }) => element)));
  const noChart = !hasChart && view !== "table" && table.rows.length > 0 ? ` · ${words.get("nothingToChart")}` : "";
  const foot = make(
    "div",
    "foot",
    make("span", "note grow", rowCount(table, words) + noChart),
    button("link", () => saveFile(csvName(table), csv(table)), icon("download"), words.get("downloadCsv")),
  );
  return Object.assign(make("div", "result", head, body, foot), { role: "group", ariaLabel: title });
}

/**
 * A card's key is its place among the conversation's results. So it keeps its view and the focus when its turn's message arrives.
 * @param before how many results the conversation has before these
 */
export const resultRows = (steps: Step[], before: number, words: Words): Row[] =>
  tablesIn(steps).map((table, at) => ({
    key: `result-${before + at}`,
    state: [table.title, table.view, table.total, table.columns.map(({ name }) => name), table.rows],
    draw: () => card(table, words),
  }));
