import { icon, make } from "../dom";
import { duration, type Scale } from "./scale";
import type { TreeNode } from "./tree";

/** One row as it is drawn: what it is, how long it took, and a bar for when. */
export function drawRow({ row, depth, children }: TreeNode, open: boolean, scale: Scale) {
  const fold = make("span", "fold", ...(children.length > 0 ? [icon(open ? "chevron-down" : "chevron-right")] : []));
  const name = make("div", "row", fold);
  const tone = row.failed ? "danger" : { agent: "accent", approval: "warning", wait: "warning" }[row.sort as string];
  if (row.sort !== "round") name.append(icon(row.icon, tone));
  name.append(make("span", `clip ${{ tool: "code", agent: "strong" }[row.sort as string] ?? ""}`, row.title));
  if (row.sort !== "round" || !open)
    name.append(make("span", row.failed ? "caption clip danger" : "caption clip", row.remark));
  name.style.setProperty("--depth", String(depth));

  const bar = make("div", row.sort);
  const left = scale.percent(row.start);
  Object.assign(bar.style, { left: `${left}%`, width: `${scale.percent(row.end ?? scale.now) - left}%` });
  const took = make("span", "took", row.sort === "note" ? "" : duration(scale.took(row)));
  const element = make("div", row.failed ? "step has-failed" : "step", name, took, make("div", "track", bar));
  return Object.assign(element, {
    role: "treeitem",
    ariaLevel: String(depth + 1),
    ariaExpanded: children.length > 0 ? String(open) : null,
  });
}
