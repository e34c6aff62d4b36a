package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import dev.sluice.access.User;
import dev.sluice.ui.form.TextConversion;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Says Saving or Saved. Its other end, frontend/src/saving.ts, keeps what is typed in the browser until it is stored,
 * and hands over what a closed tab or a stopped server left behind.
 */
@Tag("sluice-saving")
final class SaveIndicator extends Component {
    /**
     * @param revision the draft's, when this was typed
     * @param earlier what the field had last sent
     */
    private record Typed(String place, TextConversion typing, String text, int revision, String earlier) {}

    private final DraftEditor editor;

    SaveIndicator(DraftEditor editor, User user) {
        this.editor = editor;
        getElement()
                .setAttribute(
                        "store",
                        "sluice.typed.%s.%s"
                                .formatted(user.id(), editor.stored().id()));
        getElement()
                .addEventListener("found", event -> restore(event.getEventData().path("event.detail")))
                .addEventDetail();
        editor.onTyped((place, text) -> getElement().callJsFunction("settle", place, text));
    }

    void refresh() {
        getElement().setAttribute("revision", String.valueOf(editor.stored().revision()));
        getElement().setAttribute("failed", editor.notSaved().isPresent());
    }

    private void restore(JsonNode found) {
        int revision = editor.stored().revision();
        Div lost = div("stack");
        for (Typed typed : Json.MAPPER.treeToValue(found, Typed[].class)) {
            JsonNode stored = editor.document().at(typed.place());
            Predicate<String> isStored =
                    text -> stored.equals(requireNonNullElse(typed.typing().read(text), MissingNode.getInstance()));
            boolean fits =
                    typed.revision() == revision || (!typed.earlier().isEmpty() && isStored.test(typed.earlier()));
            if (isStored.test(typed.text()) || (fits && put(typed))) continue;
            lost.add(Components.value(Problem.fieldAt(typed.place()), "", typed.text()));
        }
        if (lost.getComponentCount() > 0) {
            new Modal(
                            "Something that you typed was not saved",
                            new Paragraph("It no longer fits the draft as it stands. Copy what you still need."),
                            lost)
                    .closable()
                    .open();
        }
    }

    private boolean put(Typed typed) {
        try {
            editor.type(typed.place(), typed.typing(), typed.text());
            editor.select(typed.place());
            return editor.notSaved().isEmpty();
        } catch (Failure _) {
            return false;
        }
    }
}
