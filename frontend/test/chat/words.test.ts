import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ApiError, FileRefused } from "../../src/chat/api.ts";
import { errorText, noticeText, turnErrorText } from "../../src/chat/error-text.ts";
import type { WordOverride } from "../../src/chat/types.ts";
import { type WordKey, Words } from "../../src/chat/words.ts";
import { message } from "../support/chat-server.ts";

type Case = { about: string; wanted: string[]; overrides?: WordOverride[]; language: string; texts?: object };

const english = new Words(["en"]);
const german = new Words(["de-DE"]);

// The server's words are held to the same cases.
const cases: Case[] = JSON.parse(readFileSync("../src/test/resources/language-choices.json", "utf8"));
for (const { about, wanted, overrides, language, texts = {} } of cases)
  test(about, () => {
    const words = new Words(wanted, overrides);
    assert.equal(words.language, language);
    for (const [key, text] of Object.entries(texts)) assert.equal(words.get(key as WordKey), text);
  });

test("a value is put in as it is, and once", () => {
  assert.equal(german.get("fileTooLarge", { name: "$& {size}", size: 10 }), "$& {size} ist größer als 10 MB.");
});

test("numbers, plurals and dates are those of the visitor's region", () => {
  assert.deepEqual(
    [1, 1234].map((rows) => german.count("rowCount", rows)),
    ["1 Zeile", "1.234 Zeilen"],
  );
  assert.equal(new Words(["fr"]).count("toolCallCount", 0), "0 appel d’outil");
  assert.equal(german.digits("12345678901234567890.50"), "12345678901234567890,50");
  assert.equal(new Words(["de-CH"]).digits("1.5"), "1.5");
  assert.equal(german.day("2026-03-04T12:00:00"), "4. März 2026");
  assert.equal(new Words(["ja"]).day("2026-03-04T12:00:00"), "March 4, 2026");
});

test("a refusal is translated by its code, and keeps the server's detail in English", () => {
  const busy = new ApiError(429, "busy", "2 calls a minute.");
  assert.match(errorText(busy, german), /zu viele Anfragen/);
  assert.equal(errorText(busy, english), "2 calls a minute.");
  assert.equal(errorText(busy, new Words(["en"], [{ key: "errorBusy", text: "One moment." }])), "One moment.");
  assert.equal(errorText(new ApiError(409, "conflict", "The agent has it."), german), "The agent has it.");
  assert.equal(errorText(new ApiError(502), german), "Der Chat hat mit Fehler 502 geantwortet.");
  const refused = new FileRefused(new ApiError(422, "validation", "It is a zip."), "a.zip");
  assert.match(errorText(refused, german), /^a\.zip kann nicht angehängt werden/);
});

test("a builder's own error, and a user's, are shown as they are", () => {
  assert.match(turnErrorText({ code: "limit", message: "No budget." }, true, german), /Budget aufgebraucht/);
  assert.equal(turnErrorText({ code: "limit", message: "Too many rows." }, false, german), "Too many rows.");
  assert.equal(turnErrorText({ code: "error", message: "We are closed." }, true, german), "We are closed.");
});

test("the notice of a missing answer says whether anything was done", () => {
  const notice = { ...message("1", "assistant", "Not saved."), notice: true };
  const ended = (failed: boolean) =>
    noticeText({ ...notice, unfinished: true, steps: [{ label: "", failed }] }, german);
  assert.match(ended(false), /bleibt bestehen\.$/);
  assert.match(ended(true), /nicht abschließen\.$/);
  assert.equal(noticeText(notice, german), "Not saved.");
});
