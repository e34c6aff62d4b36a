import type { ResultTable, Step } from "./types";
import type { Words } from "./words";

/** A value is null where there is nothing to draw. */
export type Series = { name: string; cells: (string | null)[]; values: (number | null)[] };
export type ChartData = { labelName: string; labels: string[]; series: Series[] };

const MAX_DOTS = 31;
const MIDNIGHT = /T00:00:00Z$/;

export const tablesIn = (steps: Step[]) => steps.flatMap(({ table }) => table ?? []);

export function rowCount({ rows, total }: ResultTable, words: Words) {
  if (total === 0) return words.get("noRows");
  return rows.length < total ? words.get("firstRows", { count: rows.length, total }) : words.count("rowCount", total);
}

/** The first column has the labels, even if they are numbers, as years are. */
export function chartData({ columns, rows }: ResultTable, words: Words): ChartData {
  const series = columns.flatMap(({ name, numeric }, at) => {
    if (at === 0 || !numeric) return [];
    const cells = rows.map((row) => row[at] ?? null);
    const values = cells.map((cell) => (cell !== null && Number.isFinite(Number(cell)) ? Number(cell) : null));
    return values.some((value) => value !== null) ? [{ name, cells, values }] : [];
  });
  // Rows that are grouped by day or month all start at midnight, which would only crowd the labels.
  const areDays = rows.every(([label]) => !label || MIDNIGHT.test(label));
  const labels = rows.map(([label]) => (areDays ? label?.replace(MIDNIGHT, "") : label) || words.get("emptyValue"));
  return { labelName: columns[0]?.name ?? "", labels, series };
}

/** The least and the greatest value of all series. */
export function extent(series: Series[]): [low: number, high: number] {
  const all = series.flatMap(({ values }) => values.filter((value) => value !== null));
  return [Math.min(...all), Math.max(...all)];
}

/** Where bars lie between the least and the greatest value, in percent. They all begin at zero. */
export function barScale(series: Series[]) {
  const [least, greatest] = extent(series);
  const low = Math.min(least, 0);
  const span = Math.max(greatest, 0) - low || 1;
  return (value: number) => ({
    start: (100 * (Math.min(value, 0) - low)) / span,
    length: (100 * Math.abs(value)) / span,
  });
}

/** A few round numbers at equal distances, from at most `low` to at least `high`. */
export function ticks(low: number, high: number): number[] {
  if (low === high) return ticks(Math.min(low, 0), low === 0 ? 1 : Math.max(low, 0));
  // Closer ticks could not be told apart by their labels.
  const least = Math.max((high - low) / 4, Math.abs(high) / 1e6);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(12)));
}

/** The middle of a row's share of the width, in percent. */
export const across = (at: number, rows: number) => (100 * (at + 0.5)) / rows;

/** SVG paths in a box of 100 by 100. The line breaks at a null. Where there are many values, only a lone one has a dot. */
export function linePaths(values: Series["values"], low: number, high: number) {
  const has = (at: number) => typeof values[at] === "number";
  let line = "";
  let dots = "";
  for (const [at, value] of values.entries()) {
    if (value === null) continue;
    const point = `${across(at, values.length).toFixed(2)} ${((100 * (high - value)) / (high - low)).toFixed(2)}`;
    line += (has(at - 1) ? "L" : "M") + point;
    if (values.length <= MAX_DOTS || !(has(at - 1) || has(at + 1))) dots += `M${point}h0`;
  }
  return { line, dots };
}

/** A number for where there is little room. The table has all its digits. */
export function brief(cell: string | null, words: Words) {
  if (cell === null) return "–";
  if (cell.length <= 10) return words.digits(cell);
  const size = Math.abs(Number(cell));
  const notation = size >= 1e15 || size < 1e-4 ? "scientific" : size >= 1e7 ? "compact" : "standard";
  return size === 0 ? "0" : words.number(Number(cell), { notation, maximumSignificantDigits: 7, useGrouping: false });
}
