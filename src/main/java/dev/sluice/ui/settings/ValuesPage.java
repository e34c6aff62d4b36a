package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.EnvValues;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.uses.Resource;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The installation's own values. A builder can only read them. */
record ValuesPage(Factory services, Runnable refresh) {
    Div page() {
        boolean isAdmin = services.caller().isAdmin();
        List<EnvValues.Listed> values = services.values().list(services.caller());
        Div page = SettingsView.page(
                "Values",
                "What differs between test and production, such as an address. Flows and models read them as $env.NAME, and no export has them.",
                isAdmin ? primary("Add a value", "plus", () -> editor(null).open()) : new Span(),
                values.stream().map(value -> entry(value, isAdmin)));
        if (values.isEmpty())
            page.add(Components.empty(
                    "variable",
                    "No values yet",
                    "With one called API_URL, a request can go to {{ $env.API_URL }}/orders."));
        return page;
    }

    private Div entry(EnvValues.Listed value, boolean isAdmin) {
        Div entry = div(
                "entry",
                Components.tile("variable", false),
                Components.titled(value.name(), Texts.shorten(Json.spliced(value.value()), 200)));
        if (!isAdmin) return entry;
        var resource = new Resource.EnvValue(value.name());
        entry.add(
                iconButton(
                        "What uses " + value.name(),
                        "network",
                        () -> services.removal().showUses(resource, value.name())),
                iconButton(
                        "Edit " + value.name(), "pencil", () -> Modal.edit(() -> stored(value.name()), this::editor)),
                services.removal()
                        .deleteButton(
                                resource,
                                value.name(),
                                "This is refused while a published flow or a model reads it.",
                                () -> services.values().delete(services.caller(), value.name()),
                                refresh));
        return entry;
    }

    private Optional<EnvValues.Listed> stored(String name) {
        return Named.find(services.values().list(services.caller()), name);
    }

    private Modal editor(EnvValues.@Nullable Listed old) {
        TextField name = Components.textField("Name", old == null ? "" : old.name(), "Such as API_URL.");
        name.setReadOnly(old != null);
        TextArea value = Components.textArea(
                "Value",
                old == null ? "" : Json.spliced(old.value()),
                "Every builder can read it, so keep keys and passwords under Secrets.",
                2);
        var isJson = new Checkbox(
                "It is JSON: a number, true or false, a list or an object",
                old != null && !old.value().isString());
        return new Modal(old == null ? "Add a value" : "Edit " + old.name(), name, value, isJson)
                .withAction("Save", () -> {
                    String wanted = name.getValue().strip();
                    if (old == null && stored(wanted).isPresent())
                        throw Failure.conflict("There is already a value called %s.".formatted(wanted));
                    services.values()
                            .put(
                                    services.caller(),
                                    wanted,
                                    isJson.getValue()
                                            ? Json.parse(value.getValue())
                                            : Json.of(value.getValue().strip()));
                    refresh.run();
                });
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, EnvValues values, RemovalDialog removal) implements ScreenServices {
        Div create(Runnable refresh) {
            return new ValuesPage(this, refresh).page();
        }
    }
}
