package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.connect.OtherInstallation;
import dev.sluice.connect.OtherInstallations;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.uses.Resource;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The installations that flows can be promoted to, and whose flows agents can use. */
record OtherInstallationsSection(Factory services, Runnable refresh) {
    Div section() {
        Div section = SettingsView.page(
                "Other installations",
                "Promote flows to one, or give its flows to an agent: add an MCP server tool with its name.",
                button("Add an installation", "plus", () -> editor(null).open()),
                services.installations().list(services.caller()).stream().map(this::entry));
        section.setClassName("stack");
        return section;
    }

    private Div entry(OtherInstallation other) {
        return div(
                "entry",
                Components.tile("server", false),
                Components.titled(
                        other.name(),
                        other.url()
                                + (other.sharedWith().isEmpty()
                                        ? ""
                                        : " · shared with " + String.join(", ", other.sharedWith()))),
                iconButton("Test " + other.name(), "plug-zap", () -> test(other)),
                iconButton(
                        "Edit " + other.name(), "pencil", () -> Modal.edit(() -> stored(other.name()), this::editor)),
                services.removal()
                        .deleteButton(
                                new Resource.Installation(other.name()),
                                other.name(),
                                "Its key is forgotten, and agents lose its flows. Nothing changes there.",
                                () -> services.installations().delete(services.caller(), other.name()),
                                refresh));
    }

    private void test(OtherInstallation other) {
        User caller = services.caller();
        var answer = new ProviderAnswer();
        new Modal("Test " + other.name(), answer).closable().open();
        answer.ask("Asking %s…".formatted(other.url()), () -> {
            OtherInstallations.Identity found =
                    services.installations().identify(services.installations().get(caller, other.name()));
            return () -> "%s answered. The key is that of %s there, with %s."
                    .formatted(
                            found.name() == null ? "It" : "“%s”".formatted(found.name()),
                            found.user(),
                            Audit.listing("the roles", found.roles()));
        });
    }

    private Optional<OtherInstallation> stored(String name) {
        return Named.find(services.installations().list(services.caller()), name);
    }

    private Modal editor(@Nullable OtherInstallation old) {
        TextField name =
                Components.textField("Name", old == null ? "" : old.name(), "What flows call it, such as production.");
        name.setReadOnly(old != null);
        TextField url =
                Components.textField("Address", old == null ? "" : old.url(), "Such as https://sluice.example.com.");
        PasswordField key = Components.passwordField(
                "API key",
                old == null
                        ? "Made there. Promoting and agents' calls act as its user."
                        : "Leave it empty to keep it, unless you change the address.");
        TextField shared = Components.textField(
                "Shared with",
                old == null ? "" : String.join(", ", old.sharedWith()),
                "Whose flows may run all that the key may run there, besides admins': roles, and users as @name.");
        return new Modal(old == null ? "Add an installation" : "Edit " + old.name(), name, url, key, shared)
                .withAction("Save", () -> {
                    String wanted = name.getValue().strip();
                    if (old == null && stored(wanted).isPresent())
                        throw Failure.conflict("There is already an installation called %s.".formatted(wanted));
                    services.installations()
                            .put(
                                    services.caller(),
                                    wanted,
                                    new OtherInstallations.NewInstallation(
                                            url.getValue(),
                                            key.isEmpty() ? null : key.getValue(),
                                            Texts.words(shared.getValue())));
                    refresh.run();
                });
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, OtherInstallations installations, RemovalDialog removal)
            implements ScreenServices {
        Div create(Runnable refresh) {
            return new OtherInstallationsSection(this, refresh).section();
        }
    }
}
