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

export interface Branch {
  row: Row;
  parent?: Branch;
  children: Branch[];
  depth: number;
}

/** The children of a step with more than this many start folded. */
const UNFOLDED = 20;

/** A run's steps, and which of them are unfolded. */
export class Tree {
  #byKey = new Map<string, Branch>();
  #roots: Branch[] = [];
  #chosen = new Map<Branch, boolean>();

  /** A step comes after its parent, and again whenever it changes. */
  add(row: Row) {
    const known = this.#byKey.get(row.key);
    if (known) return void Object.assign(known.row, row);
    const parent = this.find(row.parent);
    const branch = { row, parent, children: [], depth: parent ? parent.depth + 1 : 0 };
    (parent?.children ?? this.#roots).push(branch);
    this.#byKey.set(row.key, branch);
  }

  find(key: string | null) {
    return key === null ? undefined : this.#byKey.get(key);
  }

  waits() {
    return this.#roots.map(({ row }) => row).filter(({ sort }) => sort === "wait");
  }

  isUnfolded(branch: Branch) {
    return (
      this.#chosen.get(branch) ?? (branch.row.sort !== "round" || (branch.parent?.children.length ?? 0) <= UNFOLDED)
    );
  }

  unfold(branch: Branch, open: boolean) {
    this.#chosen.set(branch, open);
  }

  reveal(branch: Branch) {
    for (let outer = branch.parent; outer; outer = outer.parent) if (!this.isUnfolded(outer)) this.unfold(outer, true);
  }

  visible() {
    const rows: Branch[] = [];
    const visit = (branch: Branch) => {
      rows.push(branch);
      if (this.isUnfolded(branch)) branch.children.forEach(visit);
    };
    this.#roots.forEach(visit);
    return rows;
  }
}
