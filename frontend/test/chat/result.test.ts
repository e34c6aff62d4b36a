import assert from "node:assert/strict";
import { test } from "node:test";
import { csv, csvName } from "../../src/chat/result-csv.ts";
import { barScale, brief, chartData, linePaths, rowCount, ticks } from "../../src/chat/result-data.ts";
import { TurnState } from "../../src/chat/turn-state.ts";
import type { ResultTable } from "../../src/chat/types.ts";
import { Words } from "../../src/chat/words.ts";

const english = new Words(["en"]);
const chartOf = (of: ResultTable) => chartData(of, english);

/** A column whose name starts with # has numbers. */
const table = (names: string[], ...rows: ResultTable["rows"]): ResultTable => ({
  title: "Sales",
  view: "bar",
  columns: names.map((name) => ({ name, numeric: name.startsWith("#") })),
  rows,
  total: rows.length,
});

test("a CSV file keeps every digit, and tells a null from empty text", () => {
  const digits = "-12345678901234567890.1234567890";
  assert.equal(
    csv(table(["name", "#sum"], ['Å "b",\nc', digits], ["", null], [null, "0.10"])),
    `\uFEFF"name","#sum"\r\n"Å ""b"",\nc",${digits}\r\n"",\r\n,0.10\r\n`,
  );
});

test("no text in a CSV file runs as a formula", () => {
  for (const text of ["=1+1", "+1", "-1", "@SUM(A1)", " \u00a0=1", "＝1", "\tx", "\r=1", "'=1"])
    assert.equal(csv(table([text], [text])), `\uFEFF"'${text}"\r\n"'${text}"\r\n`);
  assert.match(csv(table(["#n"], ["=1"])), /"'=1"/);
  assert.match(csv(table(["a"], ["a=1"])), /"a=1"/);
});

test("a file's name has only the title's words", () => {
  const names = ["../Salg på øya: 2026", "???"].map((title) => csvName({ ...table([]), title }));
  assert.deepEqual(names, ["Salg-på-øya-2026.csv", "result.csv"]);
});

test("the count says where rows are left out", () => {
  const one = table(["a"], ["x"]);
  assert.deepEqual(
    [table(["a"]), one, { ...one, total: 1234 }].map((each) => rowCount(each, english)),
    ["No rows", "1 row", "First 1 of 1,234 rows"],
  );
});

test("the first column has the labels, and each further one with numbers is a series", () => {
  const { labels, series } = chartOf(
    table(["#year", "note", "#sum", "#huge"], ["2025", "a", "-1.5", "1e999"], [null, "b", null, null]),
  );
  assert.deepEqual(labels, ["2025", "(empty)"]);
  assert.deepEqual(series, [{ name: "#sum", cells: ["-1.5", null], values: [-1.5, null] }]);
  assert.deepEqual(chartOf(table(["#count"], ["3"])).series, []);
});

test("labels leave out the time of day if all are at midnight", () => {
  const labels = (...times: string[]) => chartOf(table(["at", "#n"], ...times.map((at) => [at, "1"]))).labels;
  assert.deepEqual(labels("2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z"), ["2026-01-01", "2026-02-01"]);
  const hours = ["2026-01-01T00:00:00Z", "2026-01-01T01:00:00Z"];
  assert.deepEqual(labels(...hours), hours);
});

test("bars begin at zero, whatever their signs", () => {
  const scale = (...cells: string[]) => barScale(chartOf(table(["a", "#n"], ...cells.map((n) => ["", n]))).series);
  assert.deepEqual(scale("-1", "3")(-1), { start: 0, length: 25 });
  assert.deepEqual(scale("-1", "3")(3), { start: 25, length: 75 });
  assert.deepEqual(scale("2", "4")(2), { start: 0, length: 50 });
  assert.deepEqual(scale("-2", "-4")(-2), { start: 50, length: 50 });
  assert.deepEqual(scale("0")(0), { start: 0, length: 0 });
});

test("ticks are round, and span the values", () => {
  assert.deepEqual(ticks(-12, 47), [-20, 0, 20, 40, 60]);
  assert.deepEqual(ticks(0.11, 0.39), [0.1, 0.2, 0.3, 0.4]);
  assert.deepEqual(ticks(-4, -4), [-4, -3, -2, -1, 0]);
  assert.deepEqual(ticks(0, 0), [0, 0.5, 1]);
  assert.equal(new Set(ticks(1e15, 1e15 + 1)).size, 2);
});

test("a line breaks at a null, and a lone value among many has a dot", () => {
  assert.equal(linePaths([0, 10, null, 5], 0, 10).line, "M12.50 100.00L37.50 0.00M87.50 50.00");
  assert.equal(linePaths([...Array(48).fill(1), null, 5], 0, 10).dots, "M99.00 50.00h0");
});

test("only a long number is rounded in a chart", () => {
  assert.deepEqual(
    [null, "1200.50", "5.6519417475728155", "123456789012", "0.0000000000", "0.000000012345"].map((cell) =>
      brief(cell, english),
    ),
    ["–", "1200.50", "5.651942", "123.4568B", "0", "1.2345E-8"],
  );
});

test("a result stays on the page after a turn that the server doesn't keep", () => {
  const step = { label: "Asked", failed: false, table: table(["a"]) };
  const turn = new TurnState();
  turn.apply({ type: "tool.finished", call: "a", ...step });
  assert.deepEqual(turn.remains({ run: "r", status: "succeeded", error: null, messages: [] }, [])[0]?.steps, [step]);
});
