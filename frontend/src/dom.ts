/** Text always goes in as text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  classes: string,
  ...children: (Node | string)[]
) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children);
  return element;
}

export function icon(name: string, classes = "") {
  const element = document.createElement("sluice-icon");
  element.setAttribute("name", name);
  if (classes) element.className = classes;
  return element;
}
