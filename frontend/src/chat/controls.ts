import { make } from "../dom";

/** The shapes of the Lucide icons that the widget uses, which the build puts here. */
declare const ICONS: Record<string, [tag: string, attributes: Record<string, string>][]>;

const SVG = "http://www.w3.org/2000/svg";

export function svg(tag: string, attributes: Record<string, string>, ...children: Node[]) {
  const element = document.createElementNS(SVG, tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

export const icon = (name: string, classes = "") =>
  svg(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": "true", class: `icon ${classes}` },
    ...(ICONS[name] ?? []).map(([tag, attributes]) => svg(tag, attributes)),
  );

/** Acts once: not for the second half of a double click, wherever that lands, nor while its last press is under way. */
export function button(classes: string, press: () => unknown, ...children: (Node | string)[]) {
  const element = make("button", classes, ...children);
  element.type = "button";
  let isBusy = false;
  element.addEventListener("click", async ({ detail }) => {
    if (detail > 1 || isBusy) return;
    isBusy = true;
    try {
      await press();
    } finally {
      isBusy = false;
    }
  });
  element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  return element;
}

export function labelled<E extends HTMLElement>(element: E, name: string) {
  element.title = element.ariaLabel = name;
  return element;
}

export const iconButton = (name: string, shape: string, press: () => unknown) =>
  labelled(button("tool", press, icon(shape)), name);

/** Always as a download: a file of this page's own origin must never open as a page. */
export function saveFile(name: string, content: BlobPart) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(make("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Enter, unless it breaks the line or ends an input method's composition. Safari marks that only by the key code. */
export const isEnter = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;
