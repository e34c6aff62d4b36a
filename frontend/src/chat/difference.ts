const AROUND = 40;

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
  return `${from > 0 ? "…" : ""}${own.slice(from, to).join("")}${to < own.length ? "…" : ""}`;
}
