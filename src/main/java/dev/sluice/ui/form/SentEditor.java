package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;

import com.vaadin.flow.component.Component;
import dev.sluice.value.Json;

/** One header or query parameter: text with bindings, or a secret with some text in front of it. */
final class SentEditor {
    private SentEditor() {}

    static Component of(Spot entry) {
        if (!entry.given().has("secret")) {
            return div(
                    "row",
                    div("grow", TextEditors.bound(entry, Typing.ANY, "")),
                    iconButton(
                            "Use a secret for " + entry.label(),
                            "key-round",
                            () -> entry.restructure(Json.object().put("secret", ""))));
        }
        return div(
                "clause",
                TextEditors.bound(entry.under("prefix", "Prefix"), Typing.TEXT, "Prefix, such as Bearer"),
                Editors.choice(entry.under("secret", "Secret"), entry.edited().secrets()),
                iconButton("Use text for " + entry.label(), "text-cursor-input", () -> entry.restructure(Json.of(""))));
    }
}
