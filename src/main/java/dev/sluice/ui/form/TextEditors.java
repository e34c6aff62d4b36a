package dev.sluice.ui.form;

import com.vaadin.flow.component.AbstractField;
import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.component.textfield.TextFieldBase;
import com.vaadin.flow.data.value.ValueChangeMode;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.EditedAs;
import java.util.concurrent.atomic.AtomicReference;

/** The controls that are typed into. */
final class TextEditors {
    private static final int PAUSE_MS = 150;

    private TextEditors() {}

    static Component plain(FieldContext context, TextConversion typing) {
        TextFieldBase<?, String> field =
                typing == TextConversion.LINES || context.setting().isEditedAs(EditedAs.Control.TEXT_AREA)
                        ? new TextArea()
                        : new TextField();
        field.setAriaLabel(context.label());
        if (typing == TextConversion.LINES) field.setPlaceholder("One to a line");
        if (field instanceof TextArea area) area.setMinRows(typing == TextConversion.LINES ? 1 : 2);
        // A name counts once it is whole, since other things follow it.
        // Outside a draft a key costs no save, and a button may be pressed before any pause.
        field.setValueChangeMode(
                context.edited() instanceof UnsavedDocument
                        ? ValueChangeMode.EAGER
                        : typing == TextConversion.NAME ? ValueChangeMode.ON_CHANGE : ValueChangeMode.LAZY);
        field.setValueChangeTimeout(PAUSE_MS);
        bind(field, context, typing, () -> {});
        return field;
    }

    /** A key of several lines needs a field that keeps them. */
    static Component secret(FieldContext context) {
        if (context.setting().isEditedAs(EditedAs.Control.TEXT_AREA)) return plain(context, TextConversion.TEXT);
        PasswordField field = Components.passwordField("", "");
        field.setAriaLabel(context.label());
        bind(field, context, TextConversion.TEXT, () -> {});
        return field;
    }

    static Component bound(FieldContext context, TextConversion typing, String placeholder) {
        return bound(context, typing, BindingField.Mode.LINE, placeholder);
    }

    static Component bound(FieldContext context, TextConversion typing, BindingField.Mode mode, String placeholder) {
        var field = new BindingField(context, mode, placeholder);
        bind(field, context, typing, field::showLastRun);
        return field;
    }

    private static void bind(
            AbstractField<?, String> field, FieldContext context, TextConversion typing, Runnable typed) {
        // For frontend/src/saving.ts, which keeps what is typed until it has been saved.
        field.getElement().setAttribute("data-typed-at", context.place()).setAttribute("data-typing", typing.name());
        var shown = new AtomicReference<>(context.value());
        field.setValue(typing.write(context.value()));
        field.addValueChangeListener(change -> {
            if (!change.isFromClient()) return;
            try {
                context.edited().type(context.place(), typing, change.getValue());
            } catch (Failure refused) {
                context.form().refuse(new Problem(context.place(), refused.inWords()));
                return;
            }
            shown.set(context.value());
            context.form().refresh();
            typed.run();
        });
        // Renaming something in another field can change this one.
        context.form().onRefresh(() -> {
            if (!context.value().equals(shown.getAndSet(context.value())))
                field.setValue(typing.write(context.value()));
        });
    }
}
