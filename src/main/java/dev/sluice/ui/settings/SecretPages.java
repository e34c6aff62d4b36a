package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.MasterKeyRotation;
import dev.sluice.access.Secrets;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.uses.Resource;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The team's secrets, for an admin, or the user's own. */
record SecretPages(Factory services, boolean personal, Runnable refresh) {
    Div page() {
        Div page = SettingsView.page(
                personal ? "Your secrets" : "Secrets",
                personal
                        ? "Sent only in your own runs, by flows that ask for a personal secret of that name."
                        : "Stored encrypted, never shown again, and scrubbed from whatever answers.",
                button(
                        "Add a secret",
                        "plus",
                        () -> editor(new Secrets.Listed("", List.of(), List.of(), Instant.EPOCH))
                                .open()),
                services.secrets().list(services.caller(), personal).stream().map(this::entry));
        if (!personal) showMasterKey(page);
        return page;
    }

    private Div entry(Secrets.Listed secret) {
        String hosts =
                secret.hosts().isEmpty() ? "May be sent to any host" : "Only for " + String.join(", ", secret.hosts());
        return div(
                "entry",
                Components.tile("key-round", false),
                Components.titled(
                        secret.name(),
                        hosts
                                + (secret.sharedWith().isEmpty()
                                        ? ""
                                        : " · shared with " + String.join(", ", secret.sharedWith()))),
                new TimeLabel(secret.updatedAt(), "caption"),
                iconButton(
                        "Edit " + secret.name(), "pencil", () -> Modal.edit(() -> stored(secret.name()), this::editor)),
                services.removal()
                        .deleteButton(
                                new Resource.Secret(secret.name(), personal),
                                secret.name(),
                                "Whatever uses it will fail until it is set again.",
                                () -> services.secrets().delete(services.caller(), personal, secret.name()),
                                refresh));
    }

    private void showMasterKey(Div page) {
        MasterKeyRotation.Sealing sealing = services.rotation().sealing(services.caller());
        if (sealing.previous() > 0)
            page.addComponentAtIndex(
                    1,
                    div(
                            "row",
                            Components.notice(
                                    "warning grow",
                                    "key-round",
                                    "The previous master key still seals %s. Rotate once every server has the new one."
                                            .formatted(Texts.count(sealing.previous(), "secret"))),
                            button("Rotate", "refresh-cw", () -> {
                                services.rotation().rotate(services.caller());
                                refresh.run();
                            })));
        if (!sealing.unreadable().isEmpty())
            page.addComponentAtIndex(
                    1,
                    Components.notice(
                            "danger",
                            "circle-x",
                            "No master key of this server opens these, so they must be set again: "
                                    + String.join(", ", sealing.unreadable())));
    }

    private Optional<Secrets.Listed> stored(String name) {
        return Named.find(services.secrets().list(services.caller(), personal), name);
    }

    private Modal editor(Secrets.Listed secret) {
        boolean isNew = secret.name().isEmpty();
        TextField name = Components.textField("Name", secret.name(), "");
        name.setReadOnly(!isNew);
        PasswordField value = Components.passwordField(
                "Value", isNew ? "" : "Leave it empty to keep it, unless you change the hosts.");
        TextField hosts = Components.textField(
                "Hosts",
                String.join(", ", secret.hosts()),
                personal ? "It is sent only to these." : "It is sent only to these. Leave it empty for any host.");
        TextField shared = Components.textField(
                "Shared with",
                String.join(", ", secret.sharedWith()),
                "Who may use it in their flows, besides admins: roles, and users as @name.");
        shared.setVisible(!personal);
        return new Modal(isNew ? "Add a secret" : "Edit " + secret.name(), name, value, hosts, shared)
                .withAction("Save", () -> {
                    String wanted = name.getValue().strip();
                    if (isNew && stored(wanted).isPresent())
                        throw Failure.conflict("There is already a secret called %s.".formatted(wanted));
                    var given = new Secrets.Secret(
                            value.getValue(), Texts.words(hosts.getValue()), Texts.words(shared.getValue()));
                    if (isNew || !value.isEmpty()) services.secrets().put(services.caller(), personal, wanted, given);
                    else if (!given.hosts().equals(secret.hosts()))
                        throw Failure.validation("To change its hosts, type the value again.");
                    else if (!personal) services.secrets().share(services.caller(), wanted, given.sharedWith());
                    refresh.run();
                });
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, Secrets secrets, MasterKeyRotation rotation, RemovalDialog removal)
            implements ScreenServices {
        SecretPages create(boolean personal, Runnable refresh) {
            return new SecretPages(this, personal, refresh);
        }
    }
}
