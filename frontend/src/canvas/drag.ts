// Dragging by pointer events, from anything with `data-drag` to the nearest target that takes it.
// An item is `node:<type>`, `move:<place>` or `tool:<type>:<name>`.

const START_PX = 4;
const SNAP_PX = 48;

export interface Dragged {
  item: string;
  needsLoop: boolean;
  /** The id of a node that is moved, whose place may change during the drag. */
  node?: string | undefined;
}

export interface DragListener {
  /** The item being dragged and the target that it is over, or nulls once the drag has ended. */
  changed(dragged: Dragged | null, target: string | null): void;
  dropped(dragged: Dragged, target: string): void;
}

/** A node can't go inside itself, nor one such as Break outside a loop. */
export function slotAccepts({ item, needsLoop }: Dragged, slot: string, inLoop: boolean) {
  return !item.startsWith("tool:") && !`move:${slot}`.startsWith(`${item}/`) && (inLoop || !needsLoop);
}

function nearestTarget(canvas: HTMLElement, item: string, x: number, y: number) {
  const attribute = item.startsWith("tool:") ? "data-takes-tools" : "data-slot";
  const distance = (element: Element) => {
    const box = element.getBoundingClientRect();
    return Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
  };
  if (distance(canvas) > 0) return null;
  const [nearest] = [...canvas.querySelectorAll(`[${attribute}]:not([hidden])`)]
    .map((element) => ({ place: element.getAttribute(attribute) ?? "", distance: distance(element) }))
    .filter((target) => target.distance <= SNAP_PX)
    .sort((a, b) => a.distance - b.distance);
  return nearest?.place ?? null;
}

function makeGhost(source: HTMLElement) {
  const ghost = document.createElement("div");
  ghost.className = "drag-ghost";
  ghost.append(source.querySelector("sluice-icon")?.cloneNode() ?? "", source.dataset.dragLabel ?? "");
  return document.body.appendChild(ghost);
}

function trackDrag(down: PointerEvent, source: HTMLElement, canvas: HTMLElement, listener: DragListener) {
  const { drag: item = "", node } = source.dataset;
  const dragged = { item, node, needsLoop: "needsLoop" in source.dataset };
  const gesture = new AbortController();
  const { signal } = gesture;
  let ghost: HTMLElement | undefined;
  let target: string | null = null;
  let cancelled = false;

  const clear = () => {
    ghost?.remove();
    target = null;
    listener.changed(null, null);
  };
  const move = ({ clientX: x, clientY: y }: PointerEvent) => {
    if (cancelled || (!ghost && Math.hypot(x - down.clientX, y - down.clientY) < START_PX)) return;
    // The slots that won't take it are hidden only once the drag has begun.
    target = ghost ? nearestTarget(canvas, dragged.item, x, y) : null;
    ghost ??= makeGhost(source);
    ghost.style.translate = `${x - 20}px ${y - 20}px`;
    listener.changed(dragged, target);
  };
  const end = (event: PointerEvent) => {
    if (event.type === "pointerup" && target !== null) listener.dropped(dragged, target);
    clear();
    // The click that follows a drag comes before this timer, and must not count as one.
    setTimeout(() => gesture.abort());
  };
  const cancel = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    cancelled = true;
    clear();
  };

  window.addEventListener("pointermove", move, { signal });
  window.addEventListener("pointerup", end, { signal });
  window.addEventListener("pointercancel", end, { signal });
  window.addEventListener("keydown", cancel, { signal });
  window.addEventListener("click", (event) => ghost && event.stopPropagation(), { signal, capture: true });
}

export function watchDrags(canvas: HTMLElement, listener: DragListener, signal: AbortSignal) {
  const begin = (event: PointerEvent) => {
    const source = event.target instanceof Element ? event.target.closest<HTMLElement>("[data-drag]") : null;
    if (source && event.button === 0) trackDrag(event, source, canvas, listener);
  };
  document.addEventListener("pointerdown", begin, { signal, capture: true });
}
