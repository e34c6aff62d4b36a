import { make } from "../dom";
import { svg } from "./controls";
import { across, barScale, brief, type ChartData, extent, linePaths, ticks } from "./result-data";
import type { Words } from "./words";

const COLOURS = 6;

const colour = (series: number) => `colour-${series % COLOURS}`;

const key = (series: number, ...words: (Node | string)[]) =>
  make("span", "key", make("span", `swatch ${colour(series)}`), ...words);

const exact = (cell: string | null | undefined, words: Words) => (cell ? words.digits(cell) : words.get("noValue"));

export const legend = ({ series }: ChartData) =>
  make("div", "legend", ...series.map(({ name }, at) => key(at, make("span", "clip", name))));

/** The bars lie on their side, so that any number of rows and long labels fit a phone. A screen reader gets a list. */
export function bars({ labels, series }: ChartData, words: Words) {
  const place = barScale(series);
  const items = labels.map((label, row) => {
    const name = make("span", "label", label);
    name.title = label;
    const parts = series.flatMap(({ name, cells, values }, at) => {
      const { start, length } = place(values[row] ?? 0);
      const bar = make("span", values[row] ? `bar ${colour(at)}` : "");
      Object.assign(bar.style, { left: `${start}%`, width: `${length}%` });
      const figure = make("span", "figure", make("span", "unseen", `${name}: `), brief(cells[row] ?? null, words));
      figure.title = `${name}: ${exact(cells[row], words)}`;
      return [make("span", "track", bar), figure];
    });
    return make("li", "", name, make("span", "values", ...parts));
  });
  const list = make("ul", "bars", ...items);
  list.style.setProperty("--zero", `${place(0).start}%`);
  return list;
}

/** An unseen slider lies over the lines. With it, a pointer, a finger or the arrow keys pick the row whose values are shown. */
export function lines({ labelName, labels, series }: ChartData, title: string, words: Words) {
  const marks = ticks(...extent(series));
  const paths = series.flatMap(({ values }, at) => {
    const { line, dots } = linePaths(values, marks[0] ?? 0, marks.at(-1) ?? 1);
    return [svg("path", { class: colour(at), d: line }), svg("path", { class: `dots ${colour(at)}`, d: dots })];
  });
  const grid = marks.map((mark, at) =>
    svg("path", { class: mark === 0 ? "grid zero" : "grid", d: `M0 ${100 - (100 * at) / (marks.length - 1)}H100` }),
  );
  const cursor = make("span", "cursor");
  const readout = make("div", "legend");
  const slider = make("input", "");
  Object.assign(slider, { type: "range", max: labels.length - 1, ariaLabel: words.get("lineChartOf", { title }) });
  const pick = (row: number) => {
    const label = `${labelName}: ${labels[row]}`;
    slider.valueAsNumber = row;
    slider.ariaValueText = [label, ...series.map(({ name, cells }) => `${name}: ${exact(cells[row], words)}`)].join(
      ", ",
    );
    cursor.style.left = `${across(row, labels.length)}%`;
    readout.replaceChildren(
      make("strong", "clip", label),
      ...series.map(({ name, cells }, at) =>
        key(at, make("span", "clip", name), make("b", "", brief(cells[row] ?? null, words))),
      ),
    );
  };
  slider.addEventListener("input", () => pick(slider.valueAsNumber));
  slider.addEventListener("pointermove", ({ offsetX, buttons }) => {
    const row = Math.floor((labels.length * offsetX) / slider.clientWidth);
    if (buttons === 0) pick(Math.max(0, Math.min(row, labels.length - 1)));
  });
  pick(labels.length - 1);

  const captions = (classes: string, texts: string[]) =>
    Object.assign(make("div", classes, ...texts.map((text) => make("span", "clip", text))), { ariaHidden: "true" });
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    ...grid,
    ...paths,
  );
  return make(
    "div",
    "lines",
    captions(
      "scale",
      marks.toReversed().map((mark) => brief(String(mark), words)),
    ),
    make("div", "plot", cursor, drawing, slider),
    captions(
      "ends",
      labels.filter((_, at) => at === 0 || at === labels.length - 1),
    ),
    readout,
  );
}
