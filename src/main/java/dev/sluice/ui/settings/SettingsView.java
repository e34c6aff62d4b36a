package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.chip;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;
import static dev.sluice.ui.kit.Kit.primary;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import dev.sluice.access.Secrets;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.Time;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import jakarta.annotation.security.PermitAll;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

@Route("settings")
@PageTitle("Settings · Sluice")
@PermitAll
public class SettingsView extends Div implements BeforeEnterObserver {
    private final Backend backend;

    public SettingsView(Backend backend) {
        this.backend = backend;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        show(Kit.inUrl(event, "tab"));
    }

    private void show(String wanted) {
        List<String> names =
                backend.caller().isAdmin() ? List.of("models", "secrets", "users", "account") : List.of("account");
        String tab = names.contains(wanted) ? wanted : names.getFirst();
        Div tabs = div("tabs");
        for (String name : names) {
            tabs.add(Kit.current(
                    Kit.pressable(
                            "tab",
                            () -> {
                                Kit.rememberInUrl("settings", Map.of("tab", name));
                                show(name);
                            },
                            new Span(Texts.label(name))),
                    name.equals(tab)));
        }
        Runnable again = () -> show(tab);
        removeAll();
        add(
                div("bar", new H1("Settings"), tabs),
                div(
                        "scroll",
                        switch (tab) {
                            case "models" -> models(again);
                            case "secrets" -> secrets(again);
                            case "users" -> new UserPages(backend, again).everyone();
                            default -> new UserPages(backend, again).account();
                        }));
    }

    static Div page(String title, String about, Component action, Stream<? extends Component> entries) {
        return div(
                "page",
                div("row", div("words", new H2(title), caption(about)), action),
                div("list", entries.toArray(Component[]::new)));
    }

    private Div models(Runnable again) {
        return page(
                "Models",
                "Flows refer to a model by its name, so you can change what is behind it at any time.",
                primary("Connect a model", "plus", () -> ModelDialog.open(backend, null, again)),
                backend.library().models().values().stream().map(model -> {
                    Div entry = div(
                            "entry",
                            Kit.tile("cpu", false),
                            Kit.words(
                                    model.name(),
                                    model.isScripted()
                                            ? "Plays back a script, whatever it is asked"
                                            : model.caption() + " at " + model.url("")));
                    if (model.isScripted()) entry.add(chip("warning", "scroll-text", "Scripted"));
                    entry.add(iconButton(
                            "Edit " + model.name(), "pencil", () -> ModelDialog.open(backend, model, again)));
                    entry.add(deleteButton(
                            model.name(),
                            "This is refused while a published flow uses it.",
                            () -> backend.publisher().deleteModel(backend.caller(), model.name()),
                            again));
                    return entry;
                }));
    }

    private Div secrets(Runnable again) {
        return page(
                "Secrets",
                "Stored encrypted, never shown again, and scrubbed from whatever answers.",
                primary(
                        "Add a secret",
                        "plus",
                        () -> askSecret(new Secrets.Listed("", List.of(), List.of(), Instant.EPOCH), again)),
                backend.secrets().list(backend.caller()).stream()
                        .map(secret -> div(
                                "entry",
                                Kit.tile("key-round", false),
                                Kit.words(
                                        secret.name(),
                                        secret.hosts().isEmpty()
                                                ? "May be sent to any host"
                                                : "Only for " + String.join(", ", secret.hosts())),
                                new Time(secret.updatedAt(), "caption"),
                                iconButton("Replace " + secret.name(), "pencil", () -> askSecret(secret, again)),
                                deleteButton(
                                        secret.name(),
                                        "Whatever uses it will fail until it is set again.",
                                        () -> backend.secrets().delete(backend.caller(), secret.name()),
                                        again))));
    }

    private void askSecret(Secrets.Listed secret, Runnable again) {
        String known = secret.name();
        TextField shared = Kit.textField(
                "Shared with",
                String.join(", ", secret.sharedWith()),
                "Roles and users who may use it in their flows, besides admins.");
        TextField name = Kit.textField("Name", known, "");
        name.setReadOnly(!known.isEmpty());
        PasswordField value = Kit.passwordField("Value", "");
        TextField hosts = Kit.textField(
                "Hosts", String.join(", ", secret.hosts()), "It is sent only to these. Leave it empty for any host.");
        new Modal(known.isEmpty() ? "Add a secret" : "Replace " + known, name, value, hosts, shared)
                .offering("Save", () -> {
                    String wanted = name.getValue().strip();
                    if (known.isEmpty()
                            && Named.find(backend.secrets().list(backend.caller()), wanted)
                                    .isPresent())
                        throw Failure.conflict("There is already a secret called %s.".formatted(wanted));
                    backend.secrets()
                            .put(
                                    backend.caller(),
                                    wanted,
                                    new Secrets.Secret(
                                            value.getValue(),
                                            Texts.words(hosts.getValue()),
                                            Texts.words(shared.getValue())));
                    again.run();
                })
                .open();
    }

    static NativeButton deleteButton(String name, String consequence, Runnable delete, Runnable again) {
        return iconButton(
                "Delete " + name,
                "trash",
                () -> Modal.confirm("Delete %s?".formatted(name), consequence, "Delete", () -> {
                    delete.run();
                    again.run();
                }));
    }
}
