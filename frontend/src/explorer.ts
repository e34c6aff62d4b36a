// Swagger UI, for the one screen that shows it.
import explore from "swagger-ui-dist/swagger-ui-es-bundle.js";
import "swagger-ui-dist/swagger-ui.css";

/** Shows the description at `url`, which `token` opens. Trying a route takes the reader's own API key. */
class ApiExplorer extends HTMLElement {
  readonly #dark = matchMedia("(prefers-color-scheme: dark)");
  readonly #applyScheme = () => {
    const { scheme } = document.documentElement.dataset;
    const isDark = scheme === "dark" || (scheme !== "light" && this.#dark.matches);
    document.documentElement.classList.toggle("dark-mode", isDark && this.isConnected);
  };

  async connectedCallback() {
    this.#applyScheme();
    this.#dark.addEventListener("change", this.#applyScheme);
    window.addEventListener("sluice-scheme", this.#applyScheme);
    const answer = await fetch(this.getAttribute("url") ?? "", {
      headers: { Authorization: `Bearer ${this.getAttribute("token")}` },
    });
    const spec = await answer.json();
    if (answer.ok) explore({ domNode: this, spec, validatorUrl: null, defaultModelsExpandDepth: 0 });
    else this.textContent = spec.detail;
  }

  disconnectedCallback() {
    this.#applyScheme();
    this.#dark.removeEventListener("change", this.#applyScheme);
    window.removeEventListener("sluice-scheme", this.#applyScheme);
  }
}

customElements.define("sluice-explorer", ApiExplorer);
