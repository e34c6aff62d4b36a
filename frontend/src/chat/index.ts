// The script that sites embed.
import { SluiceChat } from "./element";

if (!customElements.get("sluice-chat")) customElements.define("sluice-chat", SluiceChat);
