import assert from "node:assert/strict";
import { test } from "node:test";
import { readEvents } from "../../src/chat/event-stream.ts";
import { EventStream, settle } from "../support/chat-server.ts";

const event = { type: "text.delta", text: "Grüße 👋\ndata: no" } as const;

test("an event may be split anywhere, even inside a character", async () => {
  const stream = new EventStream();
  const read = Array.fromAsync(readEvents(stream.response));
  for (const byte of new TextEncoder().encode(`: ping\n\ndata: ${JSON.stringify(event)}\n\n`))
    await stream.write(Uint8Array.of(byte));
  await stream.end();
  assert.deepEqual(await read, [event]);
});

test("a broken stream ends without its unfinished event", async () => {
  const stream = new EventStream();
  const read = Array.fromAsync(readEvents(stream.response));
  await stream.send(event);
  await stream.write('data: {"type":');
  await stream.break();
  assert.deepEqual(await read, [event]);
});

test("forty seconds without so much as a ping end the stream", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const stream = new EventStream();
  const ended = t.mock.fn();
  void Array.fromAsync(readEvents(stream.response)).then(ended);
  t.mock.timers.tick(39_999);
  await stream.write(": ping\n\n");
  t.mock.timers.tick(39_999);
  await settle();
  assert.equal(ended.mock.callCount(), 0);
  t.mock.timers.tick(1);
  await settle();
  assert.equal(ended.mock.callCount(), 1);
});
