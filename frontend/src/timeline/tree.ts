/** One step of a run. Timeline.java is the other end. Times are milliseconds from the run's start. */
export interface Row {
  key: string;
  parent: string | null;
  sort: "node" | "agent" | "round" | "model" | "tool" | "approval" | "note" | "wait";
  icon: string;
  title: string;
  remark: string;
  failed: boolean;
  start: number;
  end: number | null;
}

export interface TreeNode {
  row: Row;
  parent?: TreeNode;
  children: TreeNode[];
  depth: number;
}

/** The rounds of a step that has more children than this start folded. */
const MAX_UNFOLDED_ROUNDS = 20;

/** A run's steps, and which of them are unfolded. */
export class Tree {
  #byKey = new Map<string, TreeNode>();
  #roots: TreeNode[] = [];
  #unfoldedByUser = new Map<TreeNode, boolean>();

  /** A step comes after its parent, and again whenever it changes. */
  add(row: Row) {
    const known = this.#byKey.get(row.key);
    if (known) return void Object.assign(known.row, row);
    const parent = this.find(row.parent);
    const node = { row, parent, children: [], depth: parent ? parent.depth + 1 : 0 };
    (parent?.children ?? this.#roots).push(node);
    this.#byKey.set(row.key, node);
  }

  find(key: string | null) {
    return key === null ? undefined : this.#byKey.get(key);
  }

  waits() {
    return this.#roots.map(({ row }) => row).filter(({ sort }) => sort === "wait");
  }

  isUnfolded(node: TreeNode) {
    return (
      this.#unfoldedByUser.get(node) ??
      (node.row.sort !== "round" || (node.parent?.children.length ?? 0) <= MAX_UNFOLDED_ROUNDS)
    );
  }

  unfold(node: TreeNode, open: boolean) {
    this.#unfoldedByUser.set(node, open);
  }

  reveal(node: TreeNode) {
    for (let outer = node.parent; outer; outer = outer.parent) if (!this.isUnfolded(outer)) this.unfold(outer, true);
  }

  visible() {
    const rows: TreeNode[] = [];
    const visit = (node: TreeNode) => {
      rows.push(node);
      if (this.isUnfolded(node)) node.children.forEach(visit);
    };
    this.#roots.forEach(visit);
    return rows;
  }
}
