package dev.sluice.ui.form;

import com.vaadin.flow.component.AbstractSinglePropertyField;
import com.vaadin.flow.component.Tag;
import dev.sluice.ui.kit.Assets;
import java.util.function.Consumer;

/** Text with {@code {{ bindings }}} in it. */
@Tag("sluice-binding")
final class BindingField extends AbstractSinglePropertyField<BindingField, String> {
    BindingField(Spot spot, String text, String placeholder, Consumer<String> changed) {
        super("value", "", false);
        getElement()
                .setAttribute("label", spot.label())
                .setAttribute("placeholder", placeholder)
                .setPropertyList("names", spot.names());
        setValue(text);
        addValueChangeListener(change -> changed.accept(change.getValue()));
        addAttachListener(attach -> Assets.loadDesigner(attach.getUI()));
    }

    BindingField multiline() {
        getElement().setAttribute("multiline", true);
        return this;
    }
}
