import { make } from "../dom";
import { drawRow } from "./row";
import { duration, Scale } from "./scale";
import { type Branch, type Row, Tree } from "./tree";

const ROW_PX = 25;
const AXIS_PX = 36;
const TICK_MS = 500;

/** A run's steps as a waterfall. Only the rows in view are drawn, so a long run costs no more than a short one. */
export class Timeline extends HTMLElement {
  #tree = new Tree();
  #visible: Branch[] = [];
  #selected?: Branch;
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
    const branch = this.#tree.find(key);
    if (branch) this.#show(branch);
  }

  /** From then on the page no longer picks the newest row. */
  #stopFollowing() {
    if (this.#clock.live && this.#selected) this.#report(this.#selected);
  }

  #report(branch: Branch) {
    this.dispatchEvent(new CustomEvent("choose", { detail: branch.row.key }));
  }

  #choose(branch: Branch | undefined) {
    if (!branch) return;
    this.#show(branch);
    this.#report(branch);
  }

  #show(branch: Branch) {
    this.#selected = branch;
    this.#tree.reveal(branch);
    this.#visible = this.#tree.visible();
    this.#rows.style.height = `${this.#visible.length * ROW_PX}px`;
    const top = this.#visible.indexOf(branch) * ROW_PX;
    this.scrollTop = Math.min(top, Math.max(this.scrollTop, top + AXIS_PX + 2 * ROW_PX - this.clientHeight));
    this.#draw();
  }

  #point({ target, clientY }: PointerEvent) {
    const branch = this.#visible[Math.floor((clientY - this.#rows.getBoundingClientRect().top) / ROW_PX)];
    if (branch && target instanceof Element && target.closest(".fold"))
      this.#tree.unfold(branch, !this.#tree.isUnfolded(branch));
    this.#choose(branch);
  }

  #press(event: KeyboardEvent) {
    const branch = this.#selected;
    const at = branch ? this.#visible.indexOf(branch) : -1;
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
    } else if (branch && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
      const open = event.key === "ArrowRight";
      const folds = branch.children.length > 0 && this.#tree.isUnfolded(branch) !== open;
      if (folds) this.#tree.unfold(branch, open);
      this.#choose(folds ? branch : open ? branch.children[0] : branch.parent);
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
    const drawn = this.#visible.slice(first, first + this.clientHeight / ROW_PX + 20).map((branch, offset) => {
      const row = drawRow(branch, this.#tree.isUnfolded(branch), scale);
      return Object.assign(row, { id: `step-${first + offset}`, ariaSelected: String(branch === this.#selected) });
    });
    Object.assign(this.#rows.style, {
      height: `${this.#visible.length * ROW_PX}px`,
      paddingTop: `${first * ROW_PX}px`,
    });
    this.#rows.replaceChildren(...drawn);
    this.#rows.setAttribute("aria-activedescendant", drawn.find((row) => row.ariaSelected === "true")?.id ?? "");
  }
}
