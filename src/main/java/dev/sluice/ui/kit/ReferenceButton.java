package dev.sluice.ui.kit;

import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.markdown.Markdown;
import dev.sluice.access.User;
import dev.sluice.plugin.ReferencePages;

/** Opens the reference page of a plug-in's node, tool or trigger. */
public final class ReferenceButton {
    private ReferenceButton() {}

    public static NativeButton of(User reader, String page, String label) {
        return Components.linkButton(label, "book-open", () -> {
            var text = new Markdown(ReferencePages.read(reader, page));
            text.setClassName("reference");
            // So that it can be scrolled with the keyboard.
            text.getElement().setAttribute("tabindex", "0");
            new Modal("Reference", text).extraWide().closable().open();
        });
    }
}
