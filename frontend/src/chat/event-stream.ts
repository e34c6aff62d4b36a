import type { TurnEvent } from "./types";

/** The server writes every 15 s, so a longer gap means that the connection is lost. */
const IDLE_TIMEOUT_MS = 40_000;

/** EventSource can neither POST nor send a key. This ends when the stream does, however that comes about. */
export async function* readEvents(response: Response): AsyncGenerator<TurnEvent> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const idleTimer = setTimeout(() => reader.cancel().catch(() => {}), IDLE_TIMEOUT_MS);
    const piece = await reader.read().catch(() => undefined);
    clearTimeout(idleTimer);
    if (piece?.value === undefined) return;
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
