import type { ResultTable } from "./types";

/** What a spreadsheet would run as a formula. CellEscape.java has the same rule. */
const FORMULA = /^'*(?:[\t\r\n]|[\s\p{Z}]*[-=+@＝＋－＠])/u;
const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;

/** Always in quotes, as some spreadsheets also split at a semicolon. */
const text = (cell: string) => `"${FORMULA.test(cell) ? "'" : ""}${cell.replaceAll('"', '""')}"`;

/** With a byte order mark, without which Excel doesn't read it as UTF-8. */
export function csv({ columns, rows }: ResultTable) {
  const field = (cell: string | null, at: number) => {
    if (cell === null) return "";
    return columns[at]?.numeric && NUMBER.test(cell) ? cell : text(cell);
  };
  const lines = [columns.map(({ name }) => text(name)), ...rows.map((row) => row.map(field))];
  return `\uFEFF${lines.map((fields) => `${fields.join(",")}\r\n`).join("")}`;
}

export function csvName({ title }: ResultTable) {
  const words = title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["result"];
  return `${[...words.join("-")].slice(0, 60).join("")}.csv`;
}
