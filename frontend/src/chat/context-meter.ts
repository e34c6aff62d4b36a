import { make } from "../dom";
import { icon } from "./controls";
import type { ContextPart, ContextUse } from "./types";
import type { WordKey, Words } from "./words";

const PARTS: [ContextPart, WordKey][] = [
  ["system", "contextSystem"],
  ["instructions", "contextInstructions"],
  ["tools", "contextTools"],
  ["skills", "contextSkills"],
  ["conversation", "contextConversation"],
];
const NEARLY_FULL = 80;

/** How full the model's context is. Hover or focus shows with what. */
export function contextMeter(use: ContextUse, words: Words) {
  const total = PARTS.reduce((sum, [part]) => sum + use[part], 0);
  const percent = use.window ? Math.min(100, Math.round((100 * total) / use.window)) : undefined;
  const line = (name: WordKey, tokens: number) =>
    make("div", "", make("span", "", words.get(name)), ` ${words.number(tokens)}`);
  const parts = make(
    "div",
    "parts",
    ...PARTS.map(([part, name]) => line(name, use[part])),
    line("contextTotal", total),
  );
  if (use.window) parts.append(line("contextRoom", use.window));
  Object.assign(parts, { id: "parts", role: "tooltip" });

  const ring = make("span", "ring");
  ring.style.setProperty("--full", `${percent}%`);
  const mark =
    percent === undefined ? "" : percent >= NEARLY_FULL ? icon("triangle-exclamation-point", "warning") : ring;
  const share = (percent ? "" : "<") + words.number((percent || 1) / 100, { style: "percent" });
  const text =
    percent === undefined
      ? words.get("contextTokens", { count: total })
      : words.get("contextShare", { percent: share });
  const element = make("div", "meter", mark, text, parts);
  element.tabIndex = 0;
  element.setAttribute("aria-describedby", "parts");
  return element;
}
