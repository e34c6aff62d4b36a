// Errors in the visitor's language. They are told apart by their codes, and one with any other code keeps the server's words.
import { ApiError, FileRefused } from "./api";
import type { Message, TurnError } from "./types";
import type { WordKey, Words } from "./words";

const OF_REQUESTS: Record<string, WordKey> = {
  busy: "errorBusy",
  unavailable: "errorUnavailable",
  gone: "errorGone",
  not_found: "errorGone",
  unauthenticated: "errorSignIn",
  too_large: "errorTooLarge",
  internal: "errorFailed",
  // The only request that asks a model is for a transcription.
  model: "notTranscribed",
};

const OF_TURNS: Record<string, WordKey> = { failed: "errorFailed", limit: "errorBudget" };

export function errorText(cause: unknown, words: Words) {
  if (!(cause instanceof ApiError)) return cause instanceof Error ? cause.message : String(cause);
  if (cause instanceof FileRefused) return words.insteadOf(cause.message, "fileRefused", { name: cause.file });
  if (cause.status === 0) return words.get("errorUnreachable");
  if (!cause.message) return words.get("errorStatus", { status: cause.status });
  const key = OF_REQUESTS[cause.code];
  return key ? words.insteadOf(cause.message, key) : cause.message;
}

/** Sluice's own users get the run's error, where these codes can mean more. */
export function turnErrorText({ code, message }: TurnError, isGuest: boolean, words: Words) {
  const key = isGuest && OF_TURNS[code];
  return key ? words.insteadOf(message, key) : message;
}

/** Of Sluice's notices, only the one that stands for a missing answer is marked as what it is. */
export function noticeText({ content, unfinished, steps }: Message, words: Words) {
  const key = steps.some(({ failed }) => !failed) ? "noAnswerAfterSteps" : "noAnswer";
  return unfinished ? words.insteadOf(content ?? "", key) : (content ?? "");
}
