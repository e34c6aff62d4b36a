import { make } from "../dom";
import { icon } from "./controls";
import { KeyedRows } from "./keyed-rows";
import { money } from "./messages";
import type { Metrics, SubAgent, SubAgents } from "./types";
import type { WordKey, Words } from "./words";

const MARKS: Record<string, [shape: string, tone: string]> = {
  succeeded: ["circle-check", "success"],
  failed: ["circle-x", "danger"],
  cancelled: ["square", ""],
};

const STATUSES: Record<string, WordKey> = {
  queued: "statusQueued",
  running: "statusRunning",
  waiting: "statusWaiting",
  succeeded: "statusSucceeded",
  failed: "statusFailed",
  cancelled: "statusCancelled",
  skipped: "statusSkipped",
};

const KINDS: Record<string, WordKey> = { self: "subAgentCopy", explore: "subAgentExplorer" };

function metricsText({ usage, toolCalls, durationMs }: Metrics, words: Words) {
  const seconds = words.number(durationMs / 1000, { maximumFractionDigits: durationMs < 10_000 ? 1 : 0 });
  const parts = [
    words.count("tokenCount", usage.inputTokens + usage.outputTokens),
    money(usage.cost, words),
    words.count("toolCallCount", toolCalls),
    words.get("seconds", { count: seconds }),
  ];
  return parts.filter(Boolean).join(" · ");
}

function draw(one: SubAgent, at: number, words: Words) {
  const [shape, tone] = MARKS[one.status] ?? ["loader-circle", "spin"];
  const named = (keys: Record<string, WordKey>, name: string) => (keys[name] ? words.get(keys[name]) : name);
  const facts = [named(KINDS, one.kind), named(STATUSES, one.status), metricsText(one, words)].join(" · ");
  const task = make("span", "clip", one.task ?? words.get("subAgentTask", { number: at + 1 }));
  task.title = one.task ?? "";
  return make("div", "worker", icon(shape, tone), make("div", "words grow", task, make("span", "note", facts)));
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
    Object.assign(this.#rows.element, { tabIndex: 0, role: "region" });
    this.element.hidden = true;
  }

  show(all: SubAgents | undefined, words: Words) {
    this.element.hidden = !all?.items.length;
    if (!all) return;
    const { items, totals } = all;
    const atWork = totals.active ? `, ${words.get("subAgentsAtWork", { count: totals.active })}` : "";
    this.#sum.textContent = words.count("subAgentCount", totals.count) + atWork;
    this.#rows.element.ariaLabel = words.get("subAgents");
    this.#metricsText.textContent = metricsText(totals, words);
    this.#rows.show(
      items.map((one, at) => ({ key: one.run, state: one, draw: () => draw(one, at, words) })),
      words,
    );
  }
}
