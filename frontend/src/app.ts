// What every screen uses.
import { Chart } from "./chart";
import { Copy } from "./copy";
import { DataTree } from "./data-tree";
import { Icon } from "./icon";
import { hideInspectorWhileSelecting } from "./inspector-wait";
import { handleListKeys } from "./list-keys";
import { dropSecondPresses } from "./once";
import { Saving } from "./saving";
import { Time } from "./time";
import { Timeline } from "./timeline/element";
import { Value } from "./value";

customElements.define("sluice-chart", Chart);
customElements.define("sluice-copy", Copy);
customElements.define("sluice-data", DataTree);
customElements.define("sluice-icon", Icon);
customElements.define("sluice-saving", Saving);
customElements.define("sluice-time", Time);
customElements.define("sluice-timeline", Timeline);
customElements.define("sluice-value", Value);
document.addEventListener("keydown", handleListKeys);
dropSecondPresses();
hideInspectorWhileSelecting();
// Modal.java marks a dialog in which something has been entered.
window.addEventListener(
  "beforeunload",
  (event) => document.querySelector("vaadin-dialog[data-unsaved]") && event.preventDefault(),
);

const applyScheme = () => {
  document.documentElement.dataset.scheme = localStorage.getItem("sluice.scheme") ?? "system";
};
applyScheme();
window.addEventListener("sluice-scheme", applyScheme);
