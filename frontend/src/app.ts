// What every screen uses.
import { Copy } from "./copy";
import { Icon } from "./icon";
import { Time } from "./time";
import { handleTreeKeys } from "./tree-keys";

customElements.define("sluice-copy", Copy);
customElements.define("sluice-icon", Icon);
customElements.define("sluice-time", Time);
document.addEventListener("keydown", handleTreeKeys);

const applyScheme = () => {
  document.documentElement.dataset.scheme = localStorage.getItem("sluice.scheme") ?? "system";
};
applyScheme();
window.addEventListener("sluice-scheme", applyScheme);
