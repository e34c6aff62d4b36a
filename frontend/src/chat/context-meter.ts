import { make } from "../dom";
import { icon } from "./controls";
import type { ContextPart, ContextUse } from "./types";

const PARTS: [ContextPart, string][] = [
  ["system", "System"],
  ["instructions", "Instructions"],
  ["tools", "Tools"],
  ["skills", "Skills"],
  ["conversation", "Conversation"],
];
const NEARLY_FULL = 80;

/** How full the model's context is. Hover or focus shows with what. */
export function contextMeter(use: ContextUse) {
  const total = PARTS.reduce((sum, [part]) => sum + use[part], 0);
  const percent = use.window ? Math.min(100, Math.round((100 * total) / use.window)) : undefined;
  const line = (name: string, tokens: number) =>
    make("div", "", make("span", "", name), ` ${tokens.toLocaleString("en")}`);
  const parts = make(
    "div",
    "parts",
    ...PARTS.map(([part, name]) => line(name, use[part])),
    line("Tokens in all", total),
  );
  if (use.window) parts.append(line("Room for", use.window));
  Object.assign(parts, { id: "parts", role: "tooltip" });

  const ring = make("span", "ring");
  ring.style.setProperty("--full", `${percent}%`);
  const mark =
    percent === undefined ? "" : percent >= NEARLY_FULL ? icon("triangle-exclamation-point", "warning") : ring;
  const words = percent === undefined ? `${total.toLocaleString("en")} in context` : `${percent || "<1"}% of context`;
  const element = make("div", "meter", mark, words, parts);
  element.tabIndex = 0;
  element.setAttribute("aria-describedby", "parts");
  return element;
}
