// DOMPurify needs a DOM, so these test only the step before it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { unsanitisedHtml } from "../../src/chat/markdown.ts";
import { Words } from "../../src/chat/words.ts";

const english = new Words(["en"]);

const tags = (text: string) => [...unsanitisedHtml(text, english).matchAll(/<(\w+)/g)].map(([, name]) => name);

test("HTML is shown as text", () => {
  assert.deepEqual(tags("<script>alert(1)</script>"), []);
  assert.deepEqual(tags("**Hello** <img src=x onerror=alert(1)>"), ["p", "strong"]);
});

test("text after an opening code tag is escaped too", () => {
  assert.deepEqual(tags("Use <code> when a<b, or <img/src=x>"), ["p"]);
});

test("an image becomes a link, so that nothing is loaded", () => {
  assert.equal(
    unsanitisedHtml("![chart](https://example.com/a.png)", english),
    '<p><a href="https://example.com/a.png">Image: chart</a></p>\n',
  );
});

test("an image's address and text can't break out of the link", () => {
  const text = '![<b>](https://example.com/"onclick="x)';
  assert.deepEqual(tags(text), ["p", "a"]);
  assert.match(unsanitisedHtml(text, english), /<a href="[^"]*">/);
});

test("a task list has no input elements", () => {
  assert.deepEqual(tags("- [x] done\n- [ ] to do"), ["ul", "li", "li"]);
});
