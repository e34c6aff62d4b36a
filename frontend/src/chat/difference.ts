const AROUND = 40;
const INVISIBLE = /[\p{Z}\p{Cc}\p{Cf}]/gu;
const NAMES: Record<string, string> = { " ": "space", "\u00a0": "no-break space", "\n": "line break", "\t": "tab" };

const spelledOut = (text: string) => text.replace(INVISIBLE, (one) => `‹${NAMES[one] ?? "invisible character"}›`);

/** The text without most of the start and the end that it shares with another. All that differs stays. */
export function aroundDifference(text: string, other: string) {
  const [own, theirs] = [[...text], [...other]];
  const shorter = Math.min(own.length, theirs.length);
  let start = 0;
  while (start < shorter && own[start] === theirs[start]) start++;
  let end = 0;
  while (start + end < shorter && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const from = start > 2 * AROUND ? start - AROUND : 0;
  const to = end > 2 * AROUND ? own.length - end + AROUND : own.length;
  const part = (first: number, last: number) => own.slice(first, last).join("");
  const differing = part(start, own.length - end);
  const readsTheSame = text.replace(INVISIBLE, "") === other.replace(INVISIBLE, "");
  const shown = part(from, start) + (readsTheSame ? spelledOut(differing) : differing) + part(own.length - end, to);
  return `${from > 0 ? "…" : ""}${shown}${to < own.length ? "…" : ""}`;
}
