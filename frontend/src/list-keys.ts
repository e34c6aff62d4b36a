/** In a list marked `data-walk`, up and down go from row to row. With `data-walk="select"` they also choose the row. */
export function handleListKeys(event: KeyboardEvent) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || (key !== "ArrowUp" && key !== "ArrowDown")) return;
  // A search field above a list leads into it.
  const above = target.closest("vaadin-text-field")?.nextElementSibling;
  const list = above?.matches("[data-walk]") ? above : target.parentElement;
  if (!(list instanceof HTMLElement) || !list.matches("[data-walk]")) return;
  const sibling = key === "ArrowUp" ? target.previousElementSibling : target.nextElementSibling;
  const next = list === above ? list.firstElementChild : sibling;
  if (next instanceof HTMLButtonElement) {
    next.focus();
    if (list.dataset.walk === "select") next.click();
  }
  event.preventDefault();
}
