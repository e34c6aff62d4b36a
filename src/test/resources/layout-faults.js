// Lists what is clipped, squeezed or overlapping in the top dialog, or else on the page.
// biome-ignore lint/correctness/noUnusedVariables: Screen.java calls it
function layoutFaults() {
  const CONTROLS = "button, a.button, input:not([type=checkbox], [type=file], [type=hidden]), textarea, vaadin-select";
  // People expect to scroll or pan these sideways.
  const SIDEWAYS = ".table, vaadin-grid, .tabs, .react-flow, .cm-scroller, pre, .sideways";
  const UNCHECKED = ".unseen, .sr-only, [slot=sr-label], .count, svg, style, script, vaadin-connection-indicator";
  // Text may end in "…" only where enough of it shows to tell what it is.
  const READABLE_PX = 140;

  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const outwards = (element) => (element ? [element, ...outwards(parentOf(element))] : []);
  const nameOf = (node) => JSON.stringify((node.textContent.trim() || node.ariaLabel || node.localName).slice(0, 40));
  const faults = new Set();
  const shown = [];

  function visit(node) {
    if (node instanceof Text) {
      if (!node.data.trim()) return;
      const range = document.createRange();
      range.selectNode(node);
      const lines = [...range.getClientRects()].filter((line) => line.width > 0);
      if (lines.length > 3 && node.data.length > 12 && range.getBoundingClientRect().width < 60)
        faults.add(`${nameOf(node)} is squeezed`);
      for (const line of lines.slice(0, 20)) place(node, parentOf(node), line);
    }
    if (!(node instanceof Element) || node.matches(UNCHECKED)) return;
    const { display, opacity, visibility } = getComputedStyle(node);
    if (display === "none" || opacity === "0" || visibility === "hidden") return;
    // A long list goes on as it began.
    if (node.getBoundingClientRect().top > 3 * innerHeight) return;
    if (node.matches(CONTROLS) && node.checkVisibility()) place(node, parentOf(node), node.getBoundingClientRect());
    const isFolded = node.matches("details:not([open])");
    const inside = node.localName === "sluice-chat" ? node.shadowRoot : node;
    for (const child of inside.childNodes) if (!isFolded || child.localName === "summary") visit(child);
  }

  function place(node, parent, { left, right, top, bottom }) {
    const around = outwards(parent);
    let mayBeCut = false;
    for (const frame of around) {
      const style = getComputedStyle(frame);
      mayBeCut ||= frame.matches(SIDEWAYS);
      if (style.overflowX !== "visible" && style.display !== "contents" && style.display !== "inline") {
        const edge = frame.getBoundingClientRect();
        if (edge.height <= 1) return;
        const isCut = left < edge.left - 1 || right > edge.right + 1;
        const endsWell = style.textOverflow === "ellipsis" && edge.width >= READABLE_PX;
        const scrolls = around.slice(around.indexOf(frame)).some((outer) => outer.matches(SIDEWAYS));
        if (isCut && !endsWell && !mayBeCut && !scrolls) faults.add(`${nameOf(node)} is cut at ${Math.round(edge.width)} px`);
        [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
        const isBelow = bottom > edge.bottom + 4 && style.overflowY === "hidden" && style.webkitLineClamp === "none";
        if (isBelow && !scrolls && !mayBeCut) faults.add(`${nameOf(node)} is cut below`);
        [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
        if (right <= left || bottom <= top) return;
      }
      if (style.position === "fixed") break;
    }
    if (!mayBeCut && (left < -1 || right > innerWidth + 1)) faults.add(`${nameOf(node)} is off the edge`);
    // What floats on a background of its own, such as a drawer or a sticky header, is meant to cover the rest.
    const layer = around.find((frame) => {
      const { position, backgroundColor } = getComputedStyle(frame);
      const floats = /absolute|fixed|sticky/.test(position) && backgroundColor !== "rgba(0, 0, 0, 0)";
 return floats || frame.matches("[frozen], [frozen-to-end]");
    });
    shown.push({ node, around, layer, left, right, top, bottom });
  }

  visit([...document.querySelectorAll("vaadin-dialog[opened]")].at(-1) ?? document.body);
  shown.forEach((one, index) => {
    for (const other of shown.slice(0, index)) {
      const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
      const isApart = one.node !== other.node && !one.around.includes(other.node) && one.layer === other.layer;
      if (across > 2 && down > 4 && isApart) faults.add(`${nameOf(one.node)} overlaps ${nameOf(other.node)}`);
    }
  });
  if (document.documentElement.scrollWidth > innerWidth) faults.add("the page scrolls sideways");
  return [...faults];
}
