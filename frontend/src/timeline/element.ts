import { make } from "../dom";
import { drawRow } from "./row";
import { duration, Scale } from "./scale";
import { type Row, Tree, type TreeNode } from "./tree";

const ROW_PX = 25;
const AXIS_PX = 36;
const TICK_MS = 500;

/** A run's steps as a waterfall. Only the rows in view are drawn, so a long run costs no more than a short one. */
export class Timeline extends HTMLElement {
  #tree = new Tree();
  #visible: TreeNode[] = [];
  #selected?: TreeNode;
  #axis = make("div", "axis");
  #rows = make("div", "steps");
  #clock = { elapsed: 0, at: 0, live: false };
  #timer?: number;
  #observer = new ResizeObserver(() => this.#draw());

  constructor() {
    super();
    Object.assign(this.#rows, { role: "tree", ariaLabel: "Steps", tabIndex: 0 });
    this.#rows.addEventListener("keydown", (event) => this.#press(event));
    // Not a click, as a live run may draw the row again between down and up.
    this.#rows.addEventListener("pointerdown", (event) => this.#point(event));
    this.addEventListener("scroll", () => this.#draw());
    for (const type of ["wheel", "touchmove", "pointerdown"]) {
      this.addEventListener(type, () => this.#stopFollowing(), { passive: true });
    }
  }

  connectedCallback() {
    this.replaceChildren(this.#axis, this.#rows);
    this.#observer.observe(this);
    this.#timer = window.setInterval(() => this.#clock.live && this.#draw(), TICK_MS);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    clearInterval(this.#timer);
  }

  /** @param elapsed since the run's start, or until its end */
  add(rows: Row[], elapsed: number, live: boolean) {
    for (const row of rows) this.#tree.add(row);
    this.#clock = { elapsed, at: performance.now(), live };
    this.#visible = this.#tree.visible();
    this.#draw();
  }

  select(key: string) {
    const node = this.#tree.find(key);
    if (node) this.#show(node);
  }

  /** From then on the page no longer picks the newest row. */
  #stopFollowing() {
    if (this.#clock.live && this.#selected) this.#report(this.#selected);
  }

  #report(node: TreeNode) {
    this.dispatchEvent(new CustomEvent("choose", { detail: node.row.key }));
  }

  #choose(node: TreeNode | undefined) {
    if (!node) return;
    this.#show(node);
    this.#report(node);
  }

  #show(node: TreeNode) {
    this.#selected = node;
    this.#tree.reveal(node);
    this.#visible = this.#tree.visible();
    this.#rows.style.height = `${this.#visible.length * ROW_PX}px`;
    const top = this.#visible.indexOf(node) * ROW_PX;
    this.scrollTop = Math.min(top, Math.max(this.scrollTop, top + AXIS_PX + 2 * ROW_PX - this.clientHeight));
    this.#draw();
  }

  #point({ target, clientY }: PointerEvent) {
    const node = this.#visible[Math.floor((clientY - this.#rows.getBoundingClientRect().top) / ROW_PX)];
    if (node && target instanceof Element && target.closest(".fold"))
      this.#tree.unfold(node, !this.#tree.isUnfolded(node));
    this.#choose(node);
  }

  #press(event: KeyboardEvent) {
    const node = this.#selected;
    const at = node ? this.#visible.indexOf(node) : -1;
    const page = Math.floor(this.clientHeight / ROW_PX) - 2;
    const jumps: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    const jump = jumps[event.key];
    if (jump !== undefined) {
      this.#choose(this.#visible[Math.max(0, Math.min(at + jump, this.#visible.length - 1))]);
    } else if (node && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
      const open = event.key === "ArrowRight";
      const folds = node.children.length > 0 && this.#tree.isUnfolded(node) !== open;
      if (folds) this.#tree.unfold(node, open);
      this.#choose(folds ? node : open ? node.children[0] : node.parent);
    } else {
      return;
    }
    event.preventDefault();
  }

  #draw() {
    const { elapsed, at, live } = this.#clock;
    const scale = new Scale(elapsed + (live ? performance.now() - at : 0), this.#tree.waits());
    const whole = scale.active(scale.now);
    const ticks = ["0", duration(whole / 2), duration(whole)].map((text) => make("span", "caption", text));
    this.#axis.replaceChildren(
      make("span", "caption", "Step"),
      make("span", "took", "Time"),
      make("div", "row", ...ticks),
    );

    const first = Math.max(0, Math.floor(this.scrollTop / ROW_PX) - 10);
    const drawn = this.#visible.slice(first, first + this.clientHeight / ROW_PX + 20).map((node, offset) => {
      const row = drawRow(node, this.#tree.isUnfolded(node), scale);
      return Object.assign(row, { id: `step-${first + offset}`, ariaSelected: String(node === this.#selected) });
    });
    Object.assign(this.#rows.style, {
      height: `${this.#visible.length * ROW_PX}px`,
      paddingTop: `${first * ROW_PX}px`,
    });
    this.#rows.replaceChildren(...drawn);
    this.#rows.setAttribute("aria-activedescendant", drawn.find((row) => row.ariaSelected === "true")?.id ?? "");
  }
}
