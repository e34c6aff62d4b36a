/** In a list or tree of rows, up and down select a row, and left and right fold it. */
export function handleTreeKeys(event: KeyboardEvent) {
  const row = event.target instanceof HTMLElement ? event.target.closest<HTMLElement>("[data-row]") : null;
  if (!row) return;
  if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    const next = event.key === "ArrowUp" ? row.previousElementSibling : row.nextElementSibling;
    if (next instanceof HTMLElement && next.matches("[data-row]")) {
      next.focus();
      next.click();
    }
  } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    if (row.ariaExpanded === String(event.key === "ArrowLeft")) row.querySelector<HTMLElement>(".fold")?.click();
  } else {
    return;
  }
  event.preventDefault();
}
