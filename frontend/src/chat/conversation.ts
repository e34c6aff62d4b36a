// Updates to the stored conversation between one fetch of it and the next.
import type { Conversation, Message, Queued } from "./types";

export const EMPTY_CONVERSATION: Conversation = {
  chat: null,
  title: "",
  messages: [],
  run: null,
  queue: [],
  last: null,
  context: null,
  suggestions: [],
  goal: null,
  awaitsARun: false,
  hasSubAgents: false,
};

export const isBusy = ({ run, awaitsARun }: Conversation) => run !== null || awaitsARun;

/** A user's message that was queued leaves the queue. */
export function withMessage(conversation: Conversation, message: Message): Conversation {
  const { messages, queue } = conversation;
  // After a reconnection, the stream repeats the turn from its start.
  if (messages.some(({ id }) => id === message.id)) return conversation;
  const taken = message.role === "user" ? queue.find(({ text }) => text === message.content) : undefined;
  return { ...conversation, messages: [...messages, message], queue: queue.filter((queued) => queued !== taken) };
}

export function withQueued(conversation: Conversation, queued: Queued): Conversation {
  return { ...conversation, queue: [...conversation.queue.filter(({ id }) => id !== queued.id), queued] };
}

/** Stands in for a user's message until the server has stored it. */
export function localMessage(content: string, files: { name: string }[]): Message {
  // Not randomUUID, which a page without HTTPS lacks.
  const id = crypto.getRandomValues(new Uint32Array(2)).join();
  return { id, role: "user", content, attachments: files.map(({ name }) => ({ name })), question: false, steps: [] };
}
