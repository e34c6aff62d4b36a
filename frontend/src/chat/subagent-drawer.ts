import { make } from "../dom";
import { icon } from "./controls";
import { KeyedRows } from "./keyed-rows";
import { count, money } from "./messages";
import type { Metrics, SubAgent, SubAgents } from "./types";

const MARKS: Record<string, [shape: string, tone: string]> = {
  succeeded: ["circle-check", "success"],
  failed: ["circle-x", "danger"],
  cancelled: ["square", ""],
};

function metricsText({ usage, toolCalls, durationMs }: Metrics) {
  const seconds = `${(durationMs / 1000).toLocaleString("en", { maximumFractionDigits: durationMs < 10_000 ? 1 : 0 })} s`;
  const parts = [
    count(usage.inputTokens + usage.outputTokens, "token"),
    money(usage.cost),
    count(toolCalls, "tool call"),
    seconds,
  ];
  return parts.filter(Boolean).join(" · ");
}

function draw(one: SubAgent, at: number) {
  const [shape, tone] = MARKS[one.status] ?? ["loader-circle", "spin"];
  const kind = { self: "Copy", explore: "Explorer" }[one.kind] ?? one.kind;
  const task = make("span", "clip", one.task ?? `Task ${at + 1}`);
  task.title = one.task ?? "";
  const words = make("div", "words grow", task, make("span", "note", `${kind} · ${one.status} · ${metricsText(one)}`));
  return make("div", "worker", icon(shape, tone), words);
}

/** One line of totals, which opens to a row for each sub-agent. */
export class SubAgentDrawer {
  readonly #rows = new KeyedRows();
  readonly #sum = make("strong", "");
  readonly #metricsText = make("span", "note grow clip");
  readonly element = make(
    "details",
    "drawer",
    make("summary", "", icon("network"), this.#sum, this.#metricsText, icon("chevron-right", "fold")),
    this.#rows.element,
  );

  constructor() {
    Object.assign(this.#rows.element, { tabIndex: 0, role: "region", ariaLabel: "Sub-agents" });
    this.element.hidden = true;
  }

  show(all: SubAgents | undefined) {
    this.element.hidden = !all?.items.length;
    if (!all) return;
    const { items, totals } = all;
    this.#sum.textContent = `${count(totals.count, "sub-agent")}${totals.active ? `, ${totals.active} at work` : ""}`;
    this.#metricsText.textContent = metricsText(totals);
    this.#rows.show(items.map((one, at) => ({ key: one.run, state: one, draw: () => draw(one, at) })));
  }
}
