package dev.sluice.ui.form;

import com.vaadin.flow.component.AbstractField;
import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.component.textfield.TextFieldBase;
import com.vaadin.flow.data.value.ValueChangeMode;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** The controls that are typed into. */
final class TextEditors {
    private static final int PAUSE_MS = 150;
    private static final Set<String> LENGTHY = Set.of("description", "note", "schema", "outputSchema", "text", "input");

    private TextEditors() {}

    static Component plain(Spot spot, Typing typing) {
        TextFieldBase<?, String> field =
                typing == Typing.LINES || LENGTHY.contains(spot.setting().key()) ? new TextArea() : new TextField();
        field.setAriaLabel(spot.label());
        if (typing == Typing.LINES) field.setPlaceholder("One to a line");
        if (field instanceof TextArea area) area.setMinRows(typing == Typing.LINES ? 1 : 2);
        // A name counts once it is whole, since other things follow it.
        // Outside a draft a key costs no save, and a button may be pressed before any pause.
        field.setValueChangeMode(
                spot.edited() instanceof Scratch
                        ? ValueChangeMode.EAGER
                        : typing == Typing.NAME ? ValueChangeMode.ON_CHANGE : ValueChangeMode.LAZY);
        field.setValueChangeTimeout(PAUSE_MS);
        bind(field, spot, typing, () -> {});
        return field;
    }

    static Component bound(Spot spot, Typing typing, String placeholder) {
        return bound(spot, typing, BindingField.Mode.LINE, placeholder);
    }

    static Component bound(Spot spot, Typing typing, BindingField.Mode mode, String placeholder) {
        var field = new BindingField(spot, mode, placeholder);
        bind(field, spot, typing, field::showLastRun);
        return field;
    }

    private static void bind(AbstractField<?, String> field, Spot spot, Typing typing, Runnable typed) {
        // For frontend/src/saving.ts, which keeps what is typed until it has been saved.
        field.getElement().setAttribute("data-typed-at", spot.place()).setAttribute("data-typing", typing.name());
        var shown = new AtomicReference<>(spot.value());
        field.setValue(typing.write(spot.value()));
        field.addValueChangeListener(change -> {
            if (!change.isFromClient()) return;
            try {
                spot.edited().type(spot.place(), typing, change.getValue());
            } catch (Failure refused) {
                spot.form().refuse(new Problem(spot.place(), refused.getMessage()));
                return;
            }
            shown.set(spot.value());
            spot.form().refresh();
            typed.run();
        });
        // Renaming something in another field can change this one.
        spot.form().onRefresh(() -> {
            if (!spot.value().equals(shown.getAndSet(spot.value()))) field.setValue(typing.write(spot.value()));
        });
    }
}
