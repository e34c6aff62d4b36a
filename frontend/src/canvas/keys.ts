import type { Command, Direction, Gesture } from "./scene";

const ARROWS: Record<string, Direction> = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };
const WITH_CONTROL: Record<string, Command> = { c: "copy", x: "cut", d: "duplicate", z: "undo", y: "redo" };
const ALONE: Record<string, Gesture["kind"]> = { "/": "insert", "?": "keys", Delete: "remove", Backspace: "remove" };
const TYPED_INTO = "input:not([type=checkbox]), textarea, sluice-binding";
const OVERLAYS = "vaadin-dialog, vaadin-context-menu, vaadin-select[opened]";
const MAX_PASTED = 4_000_000;

export interface KeyListener {
  send(gesture: Gesture): void;
  navigate(direction: Direction): void;
  focus(): void;
}

/** The canvas's keys work anywhere on its screen, except where they already mean something else. */
export function watchKeys(canvas: HTMLElement, listener: KeyListener, signal: AbortSignal) {
  const inDialog = canvas.closest(OVERLAYS) !== null;
  const isOurs = (target: Element) =>
    canvas.contains(target) ||
    !(inDialog || target.closest(OVERLAYS) || document.querySelector("vaadin-dialog[opened]"));

  const gestureOf = (event: KeyboardEvent, target: Element): Gesture["kind"] | undefined => {
    if (event.ctrlKey || event.metaKey) {
      const command = event.altKey ? undefined : WITH_CONTROL[event.key.toLowerCase()];
      if ((command === "copy" || command === "cut") && !document.getSelection()?.isCollapsed) return undefined;
      return command === "undo" && event.shiftKey ? "redo" : command;
    }
    // In the inspector, Delete on a tick or a menu must not take the whole node.
    if (target.closest(".inspector")) return event.key === "/" ? "insert" : undefined;
    if (event.key === "Enter") return target.matches("body, .card[aria-pressed=true]") ? "inspect" : undefined;
    return event.altKey ? ARROWS[event.key] : ALONE[event.key];
  };

  const press = (event: KeyboardEvent) => {
    const { target } = event;
    if (event.defaultPrevented || !(target instanceof Element) || !isOurs(target)) return;
    if (event.key === "Escape" && target.closest(".inspector")) return listener.focus();
    if (target.closest(TYPED_INTO)) return;
    const kind = gestureOf(event, target);
    const direction = target.closest(".inspector, .trial") ? undefined : ARROWS[event.key];
    if (kind) listener.send({ kind });
    else if (direction) listener.navigate(direction);
    else return;
    event.preventDefault();
  };

  const paste = ({ target, clipboardData }: ClipboardEvent) => {
    const focused = document.activeElement ?? target;
    if (!(focused instanceof Element) || !isOurs(focused) || focused.closest(TYPED_INTO)) return;
    // Anything else on the clipboard may be private, so it is not sent.
    const text = clipboardData?.getData("text/plain") ?? "";
    listener.send({ kind: "paste", item: text.includes('"sluiceClip"') && text.length < MAX_PASTED ? text : "" });
  };

  document.addEventListener("keydown", press, { signal });
  document.addEventListener("paste", paste, { signal });
}
