import assert from "node:assert/strict";
import { test } from "node:test";
import { ConversationStore } from "../../src/chat/conversation-store.ts";
import { fakeLocalStorage } from "../support/storage.ts";

const KEY = "sluice-chat https://sluice.invalid help";
const store = new ConversationStore("https://sluice.invalid", "help");
const visitors = (id: string) => ({ id, key: `key-${id}`, title: `About ${id}` });

test("reads the format that browsers already hold", () => {
  fakeLocalStorage().set(KEY, JSON.stringify({ current: "b", threads: [visitors("a"), visitors("b")] }));
  assert.deepEqual(store.current(), visitors("b"));
});

test("keeps the latest thirty, the last chosen first", () => {
  fakeLocalStorage();
  for (let at = 0; at < 35; at++) store.choose(visitors(`c${at}`));
  store.choose(visitors("c20"));
  const ids = store.all().map(({ id }) => id);
  assert.deepEqual([ids.length, ids[0], ids[1], ids.at(-1)], [30, "c20", "c34", "c5"]);
});

test("does not keep the title of a signed-in user's conversation", () => {
  const items = fakeLocalStorage();
  store.choose({ id: "a", title: "My salary" });
  assert.equal(store.current()?.id, "a");
  assert.doesNotMatch(items.get(KEY) ?? "", /salary/);
});

test("starts afresh from storage that is corrupt", () => {
  for (const text of ["{", "null", '{"threads":1}']) {
    fakeLocalStorage().set(KEY, text);
    assert.deepEqual(store.all(), []);
  }
});
