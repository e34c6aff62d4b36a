// The designer's components, loaded only with that screen.
import { BindingEditor } from "./binding/editor";
import { Canvas } from "./canvas/element";

customElements.define("sluice-binding", BindingEditor);
customElements.define("sluice-canvas", Canvas);
