import assert from "node:assert/strict";
import { describe, type TestContext, test } from "node:test";
import { ConversationStore } from "../../src/chat/conversation-store.ts";
import type { Session } from "../../src/chat/session.ts";
import type { Goal, Question, TurnEvent } from "../../src/chat/types.ts";
import { FakeChatServer, finished, INFO, message, problem, REF, settle } from "../support/chat-server.ts";
import { fakeLocalStorage } from "../support/storage.ts";

const CONVERSATION = "GET conversations/c1";
const MESSAGES = "POST conversations/c1/messages";
const EVENTS = "GET conversations/c1/events";

const ASKED = message("m1", "user", "Where is it?");
const ANSWERED = message("m2", "assistant", "On its way.");

const delta = (text: string): TurnEvent => ({ type: "text.delta", text });
const added = (one: typeof ASKED): TurnEvent => ({ type: "message", message: one });
const queued = (id: string, text: string) => ({ id, text, attachments: [] });
const accepted = (id: string, text: string) => Response.json({ queued: queued(id, text) }, { status: 202 });
const lost = () => new TypeError("Failed to fetch");

const shown = (session: Session) => session.messages.map(({ content }) => content);

async function duringTurn(t: TestContext) {
  const server = new FakeChatServer(t);
  const session = await server.open(REF);
  return { server, session, stream: await server.startTurn(session, "Where is it?") };
}

describe("loading", () => {
  test("creates no conversation before the first message", async (t) => {
    const server = new FakeChatServer(t);
    const session = await server.open();
    assert.deepEqual([session.loaded, session.info], [true, INFO]);
    assert.deepEqual(
      server.requests.map(({ route }) => route),
      ["GET chats/help"],
    );
  });

  test("joins a turn that is under way", async (t) => {
    const server = new FakeChatServer(t);
    server.store({ messages: [ASKED], run: "r1" });
    const stream = server.stream(EVENTS);
    const session = await server.open(REF);
    await stream.send(added(ASKED), delta("On its"));
    assert.deepEqual([session.running, shown(session), session.turn.draft], [true, ["Where is it?"], "On its"]);
  });

  test("forgets a remembered conversation that has been deleted", async (t) => {
    fakeLocalStorage();
    const store = new ConversationStore("server", "help");
    store.choose(REF);
    const server = new FakeChatServer(t);
    server.reply(CONVERSATION, problem(404, "No such conversation."));
    const session = await server.open(REF, { store });
    assert.deepEqual([session.client.ref, session.error, session.info, store.all()], [undefined, "", INFO, []]);
  });

  test("reports a missing conversation that the page named", async (t) => {
    const server = new FakeChatServer(t);
    server.reply(CONVERSATION, problem(404, "No such conversation."));
    const session = await server.open(REF);
    assert.deepEqual([session.loaded, session.error], [true, "No such conversation."]);
  });
});

describe("sending", () => {
  test("the first message creates the conversation, whose key replaces the page's token", async (t) => {
    const server = new FakeChatServer(t);
    await server.startTurn(await server.open(undefined, { askFirst: true, incognito: true }), "Hello");
    const [created] = server.sent("POST chats/help/conversations");
    assert.deepEqual(created?.body, { incognito: true, approvals: { atLeast: "person" } });
    assert.equal(created?.headers.get("Authorization"), "Bearer page-token");
    assert.equal(server.sent(MESSAGES)[0]?.headers.get("Authorization"), "Bearer visitor-key");
    assert.deepEqual(server.details("conversation"), [{ id: "c1" }]);
  });

  test("uploads files first, and sends their ids", async (t) => {
    const server = new FakeChatServer(t);
    const session = await server.open(REF);
    server.reply("POST conversations/c1/attachments?name=a%26b.txt", Response.json({ id: "f1", name: "a&b.txt" }));
    server.stream(MESSAGES);
    await session.send("See this", [new File(["text"], "a&b.txt")]);
    assert.deepEqual(server.sent(MESSAGES)[0]?.body, { text: "See this", attachments: ["f1"] });
  });

  test("holds a message back until the server has the one before", async (t) => {
    const server = new FakeChatServer(t);
    const session = await server.open(REF);
    const first = Promise.withResolvers<Response>();
    server.reply(MESSAGES, first.promise, accepted("q2", "two"));
    server.stream(EVENTS);
    const both = Promise.all([session.send("one"), session.send("two")]);
    await settle();
    assert.equal(server.sent(MESSAGES).length, 1);
    first.resolve(accepted("q1", "one"));
    await both;
    assert.deepEqual(
      session.stored.queue.map(({ text }) => text),
      ["one", "two"],
    );
  });

  test("a refused message is reported and taken off the screen, and the next one still goes", async (t) => {
    const server = new FakeChatServer(t);
    const session = await server.open(REF);
    server.reply(MESSAGES, problem(429, "Too many messages."));
    await assert.rejects(session.send("one"), { message: "Too many messages." });
    assert.deepEqual([shown(session), session.running, session.error], [[], false, "Too many messages."]);
    assert.deepEqual(server.details("error"), [{ message: "Too many messages." }]);
    await server.startTurn(session, "two");
    assert.deepEqual([shown(session), session.running, session.error], [["two"], true, ""]);
  });
});

describe("streaming", () => {
  test("shows the sent message once, before and after the server has stored it", async (t) => {
    const { session, stream } = await duringTurn(t);
    assert.deepEqual(shown(session), ["Where is it?"]);
    await stream.send(added(ASKED));
    assert.deepEqual([shown(session), session.sending], [["Where is it?"], undefined]);
  });

  test("builds a draft, which the stored message replaces", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    await stream.send(added(ASKED), delta("On its"), delta(" way."));
    assert.equal(session.turn.draft, "On its way.");
    await stream.send(added(ANSWERED));
    assert.deepEqual([session.turn.draft, shown(session)], ["", ["Where is it?", "On its way."]]);
    server.store({ messages: [ASKED, ANSWERED], suggestions: ["Thanks"] });
    await stream.end(finished([ANSWERED]));
    assert.deepEqual([session.running, session.stored.suggestions], [false, ["Thanks"]]);
    assert.deepEqual(shown(session), ["Where is it?", "On its way."]);
    assert.deepEqual(
      server.emitted.map(({ event }) => event),
      ["message", "message", "turn"],
    );
  });

  test("asks for a redraw after each event", async (t) => {
    const server = new FakeChatServer(t);
    const changed = t.mock.fn();
    const stream = await server.startTurn(await server.open(REF, { changed }), "Hello");
    changed.mock.resetCalls();
    await stream.send(delta("a"), delta("b"));
    assert.equal(changed.mock.callCount(), 2);
  });

  test("drops withdrawn text", async (t) => {
    const { session, stream } = await duringTurn(t);
    await stream.send(delta("It is lost"), { type: "text.withdrawn" }, delta("On its way."));
    assert.equal(session.turn.draft, "On its way.");
  });

  test("lists tool calls in the order they started, until the next message", async (t) => {
    const { session, stream } = await duringTurn(t);
    await stream.send(
      { type: "tool.started", call: "a", label: "Find" },
      { type: "tool.started", call: "b", label: "Track" },
      { type: "tool.finished", call: "a", label: "Find", failed: true },
    );
    assert.deepEqual(
      [...session.turn.steps.values()].map(({ label, done, failed }) => [label, done, failed]),
      [
        ["Find", true, true],
        ["Track", false, false],
      ],
    );
    await stream.send(added(ANSWERED));
    assert.equal(session.turn.steps.size, 0);
  });

  test("keeps the turns of an action that stores no messages", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    const reply = message("", "assistant", "On its way.");
    await stream.send(delta("On its way."), added(reply));
    assert.equal(session.turn.draft, "On its way.\n\n");
    await stream.end(finished([reply]));
    const second = await server.startTurn(session, "When?");
    await second.end(finished([message("", "assistant", "Today.")], "r2"));
    assert.deepEqual([shown(session), session.turn.draft], [["Where is it?", "On its way.", "When?", "Today."], ""]);
    assert.equal(new Set(session.messages.map(({ id }) => id)).size, 4);
    assert.equal(server.details("message").length, 2);
  });

  test("once closed, makes no request and reports nothing", async (t) => {
    const { server, session } = await duringTurn(t);
    server.store({ run: "r1" });
    const before = server.requests.length;
    session.close();
    session.fail("Too late");
    await settle();
    await server.tick(60_000);
    assert.deepEqual([server.requests.length, server.emitted], [before, []]);
  });
});

describe("reconnecting", () => {
  test("a replayed turn repeats no text, message or event", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    await stream.send(added(ASKED), delta("On its"));
    server.store({ messages: [ASKED], run: "r1" });
    const again = server.stream(EVENTS);
    await stream.break();
    await server.tick(500);
    await again.send(added(ASKED), delta("On its"), delta(" way."));
    assert.deepEqual([shown(session), session.turn.draft], [["Where is it?"], "On its way."]);
    assert.deepEqual(server.details("message"), [ASKED]);
  });

  test("text that is replayed before any message is not added to the old draft", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    await stream.send(delta("On its"));
    server.store({ run: "r1" });
    const again = server.stream(EVENTS);
    await stream.break();
    await server.tick(500);
    await again.send(delta("On its way."));
    assert.equal(session.turn.draft, "On its way.");
  });

  test("doubles its delay up to ten seconds, and is offline meanwhile", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    server.reply(CONVERSATION, lost());
    server.reply(EVENTS, lost(), problem(503, "Restarting."), problem(429, "Slow down."), lost(), lost(), lost());
    server.stream(EVENTS);
    await stream.break();
    for (const [tries, delay] of [500, 1_000, 2_000, 4_000, 8_000, 10_000, 10_000].entries()) {
      await server.tick(delay - 1);
      assert.deepEqual([server.sent(EVENTS).length, session.offline], [tries, true]);
      await server.tick(1);
      assert.equal(server.sent(EVENTS).length, tries + 1);
    }
    assert.deepEqual([session.offline, session.running, session.error], [false, true, ""]);
  });

  test("shows a turn that ended while the connection was lost", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    server.reply(CONVERSATION, lost());
    await stream.break();
    server.store({ messages: [ASKED, ANSWERED] });
    await server.tick(500);
    assert.deepEqual([shown(session), session.running], [["Where is it?", "On its way."], false]);
  });

  test("a turn's result outlasts a failure to fetch the conversation after it", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    server.reply(CONVERSATION, lost());
    await stream.end(finished([message("", "assistant", "On its way.")]));
    await server.tick(500);
    assert.deepEqual([shown(session), session.running], [["Where is it?", "On its way."], false]);
    assert.equal(server.details("turn").length, 1);
  });

  test("gives up when access is refused", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    await stream.send(delta("On its"));
    server.reply(CONVERSATION, problem(401, "The key has been revoked."));
    await stream.break();
    await server.tick(60_000);
    assert.deepEqual([session.error, session.running, session.turn.draft], ["The key has been revoked.", false, ""]);
    assert.deepEqual(server.sent(EVENTS), []);
  });
});

describe("queueing", () => {
  test("a message sent during a turn is queued until the agent takes it", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    await stream.send(added(ASKED));
    server.reply(MESSAGES, accepted("q1", "Hurry"), accepted("q2", "Hurry"));
    await session.send("Hurry");
    await session.send("Hurry");
    assert.deepEqual([shown(session), session.stored.queue.length], [["Where is it?"], 2]);
    await stream.send(added(message("m3", "user", "Hurry")));
    assert.deepEqual([shown(session), session.stored.queue], [["Where is it?", "Hurry"], [queued("q2", "Hurry")]]);
  });

  test("a second message, queued or refused, leaves a first that is not yet stored on the screen", async (t) => {
    const { server, session } = await duringTurn(t);
    server.reply(MESSAGES, accepted("q1", "Hurry"), problem(429, "Too many messages."));
    await session.send("Hurry");
    assert.deepEqual(shown(session), ["Where is it?"]);
    await assert.rejects(session.send("Now"));
    assert.deepEqual(shown(session), ["Where is it?"]);
  });

  test("a turn's result outlasts a message that starts the next before the conversation is fetched", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    server.reply(CONVERSATION, new Promise(() => {}));
    await stream.end(finished([message("", "assistant", "On its way.")]));
    const next = await server.startTurn(session, "When?");
    await next.send(delta("Today."));
    assert.equal(session.turn.draft, "Today.");
    assert.deepEqual(shown(session).slice(0, 2), ["Where is it?", "On its way."]);
    assert.equal(server.details("turn").length, 1);
  });

  test("a change gives the server's queue, and one that comes too late is reported", async (t) => {
    const { server, session } = await duringTurn(t);
    const route = "PATCH conversations/c1/queue/q1";
    server.reply(route, Response.json([queued("q1", "Please")]), problem(409, "The agent has it."));
    assert.equal(await session.changeQueued("PATCH", "q1", { text: "Please" }), true);
    assert.equal(await session.changeQueued("PATCH", "q1", { text: "Now" }), false);
    assert.deepEqual([session.stored.queue, session.error], [[queued("q1", "Please")], "The agent has it."]);
  });

  test("follows the turn that the queue starts, without delay", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    server.store({ messages: [ASKED, ANSWERED], run: "r2" });
    const next = server.stream(EVENTS);
    await stream.end(added(ASKED), added(ANSWERED), finished([ANSWERED]));
    await next.send(delta("Second"));
    assert.deepEqual([session.running, session.turn.draft, server.details("turn").length], [true, "Second", 1]);
  });

  test("joins another tab's turn when its message is queued behind that", async (t) => {
    const server = new FakeChatServer(t);
    const session = await server.open(REF);
    server.reply(MESSAGES, accepted("q1", "Hurry"));
    const stream = server.stream(EVENTS);
    await session.send("Hurry");
    await stream.send(delta("On its"));
    assert.deepEqual([shown(session), session.stored.queue.length, session.turn.draft], [[], 1, "On its"]);
  });
});

describe("approvals", () => {
  const question: Question = { label: "Refund", message: "Refund $20?", input: null, changes: [] };
  const requested = (id: string): TurnEvent => ({ type: "approval.requested", id, question });
  const approved = (id: string): TurnEvent => ({ type: "approval.answered", id, approved: true, by: "ann" });

  test("an answer keeps its question, and the next message clears only those that are answered", async (t) => {
    const { session, stream } = await duringTurn(t);
    await stream.send(requested("a1"), requested("a2"), approved("a1"));
    const first = session.turn.approvals.get("a1");
    assert.deepEqual([first?.question, first?.answer?.approved], [question, true]);
    await stream.send(added(ANSWERED));
    assert.deepEqual([...session.turn.approvals.keys()], ["a2"]);
  });

  test("is announced once, though a reconnection replays it", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    await stream.send(requested("a1"));
    server.store({ run: "r1" });
    const again = server.stream(EVENTS);
    await stream.break();
    await server.tick(500);
    await again.send(requested("a1"));
    assert.deepEqual([...session.turn.approvals.keys()], ["a1"]);
    assert.deepEqual(server.details("approval"), [{ id: "a1", question }]);
  });

  test("is answered with the conversation's key", async (t) => {
    const { server, session } = await duringTurn(t);
    server.reply("POST approvals/a1", new Response(null, { status: 204 }));
    await session.client.answerApproval("a1", false, "Too much");
    const [request] = server.sent("POST approvals/a1");
    assert.deepEqual(request?.body, { approve: false, comment: "Too much" });
    assert.equal(request?.headers.get("Authorization"), "Bearer visitor-key");
  });
});

describe("goals and sub-agents", () => {
  const goal: Goal = { text: "Find it", status: "active", turns: 1, maxTurns: 5, reason: null };
  const subAgents = (active: number) => Response.json({ items: [], totals: { count: 2, active } });

  test("a checked goal is fetched without disturbing the turn's messages", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    server.store({ goal });
    await stream.send(added(ASKED), { type: "goal.checked" });
    assert.deepEqual([session.stored.goal, shown(session)], [goal, ["Where is it?"]]);
  });

  test("resuming a goal follows the turn that it starts, and a refusal is reported", async (t) => {
    const server = new FakeChatServer(t);
    const session = await server.open(REF);
    server.reply("POST conversations/c1/goal/resume", problem(409, "The goal is met."), Response.json({}));
    server.stream(EVENTS);
    assert.equal(await session.changeGoal("POST", "/resume"), false);
    assert.deepEqual([session.error, session.running], ["The goal is met.", false]);
    assert.equal(await session.changeGoal("POST", "/resume"), true);
    assert.deepEqual([session.error, session.running], ["", true]);
  });

  test("polls sub-agents until none is active, and looks for a turn when one ends", async (t) => {
    const server = new FakeChatServer(t);
    const route = "GET conversations/c1/subagents";
    server.store({ hasSubAgents: true });
    server.reply(route, subAgents(2), lost(), subAgents(0));
    server.stream(EVENTS);
    const session = await server.open(REF);
    await server.tick(1_000);
    await server.tick(1_999);
    assert.deepEqual([session.subAgents.latest?.totals.active, session.running], [2, false]);
    await server.tick(1);
    assert.deepEqual([session.subAgents.latest?.totals.active, session.running], [0, true]);
    await server.tick(30_000);
    assert.equal(server.sent(route).length, 3);
  });
});

describe("a turn without an answer", () => {
  const STOP = "POST conversations/c1/stop";
  const cancelled: TurnEvent = { type: "turn.finished", run: "r1", status: "cancelled", error: null, messages: [] };

  test("is asked to stop once, unless that request is lost", async (t) => {
    const { server, session } = await duringTurn(t);
    server.reply(STOP, lost(), new Response(null, { status: 204 }));
    await assert.rejects(session.stop());
    await Promise.all([session.stop(), session.stop()]);
    await session.stop();
    assert.equal(server.sent(STOP).length, 2);
  });

  test("shows a message that no agent got once, and sends its files again by their ids", async (t) => {
    const { server, session, stream } = await duringTurn(t);
    server.store({ messages: [{ ...ASKED, id: "r1", unsent: true }] });
    await stream.end(cancelled);
    assert.deepEqual(shown(session), ["Where is it?"]);
    server.stream(MESSAGES);
    await session.send("Where is it?", [{ id: "f1", name: "a.txt" }]);
    assert.deepEqual(server.sent(MESSAGES).at(-1)?.body, { text: "Where is it?", attachments: ["f1"] });
  });

  test("keeps its steps and its text on the page where the server keeps none", async (t) => {
    const { session, stream } = await duringTurn(t);
    await stream.end({ type: "tool.finished", call: "a", label: "Refund", failed: false }, delta("I have"), cancelled);
    assert.deepEqual(shown(session), ["Where is it?", null, "I have"]);
    assert.deepEqual(session.messages[1]?.steps, [{ label: "Refund", failed: false }]);
  });
});
