package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.chip;
import static dev.sluice.ui.kit.Kit.div;

import com.vaadin.flow.component.html.Div;
import dev.sluice.catalog.Drafts;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.Time;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A flow's published versions: who published each, and when. */
final class Versions {
    private Versions() {}

    static void show(Backend backend, Editor editor) {
        String flow = editor.stored().name();
        List<Drafts.Publication> history = backend.drafts().history(backend.caller(), flow);
        Div list = div("list");
        Modal modal = new Modal("Versions of " + flow, list).closable();
        if (history.isEmpty())
            modal.body()
                    .add(Kit.empty(
                            "history",
                            "Not published yet",
                            "Each time you publish, the draft is kept here as a numbered version."));
        for (Drafts.Publication one : history) {
            Div entry = div(
                    "entry",
                    Kit.words("Version " + one.version(), "by " + one.publishedBy()),
                    new Time(one.publishedAt(), "caption"));
            if (one.equals(history.getFirst())) entry.add(chip("success", "circle-check", "Live"));
            if (editor.isEditable()) {
                entry.add(button("Make it the draft", "", () -> {
                    JsonNode version = backend.drafts().version(backend.caller(), flow, one.version());
                    modal.close();
                    editor.edit(document -> {
                        document.asObject().removeAll().setAll(version.asObject());
                        return "";
                    });
                }));
            }
            list.add(entry);
        }
        modal.open();
    }
}
