const sprite = new URL(`icons.svg${new URL(import.meta.url).search}`, import.meta.url);

/** A Lucide icon. It is decoration: whatever it stands in has a name of its own. */
export class Icon extends HTMLElement {
  static observedAttributes = ["name"];

  attributeChangedCallback() {
    const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const use = svg.appendChild(document.createElementNS(svg.namespaceURI, "use"));
    use.setAttribute("href", `${sprite}#${this.getAttribute("name")}`);
    svg.setAttribute("aria-hidden", "true");
    this.replaceChildren(svg);
  }
}
