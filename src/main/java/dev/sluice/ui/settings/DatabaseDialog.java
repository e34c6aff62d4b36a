package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.HasValue;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.textfield.Autocomplete;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.access.User;
import dev.sluice.data.external.DatabaseSettings;
import dev.sluice.data.external.ExternalDatabases;
import dev.sluice.ui.databases.TablesView;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.FoldedPart;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Connects a database, or changes how it is reached. */
final class DatabaseDialog {
    private static final String URL = "Connection string";
    /** The last part of a connection string's path. */
    private static final Pattern DATABASE_IN_URL = Pattern.compile("://(?:.*@)?[^/@]+/([^/?@]+)(?:\\?.*)?$");

    private final DatabasesPage.Factory services;
    private final @Nullable String existing;
    private final Optional<JsonNode> was;
    private final TextField url;
    private final TextField name = Components.textField("Name", "", "Classes refer to the database by this name.");
    private final TextField user;
    private final PasswordField password;
    private final Checkbox writable;
    private final TextField sharedWith;
    private final TextField timeZone;
    private final TextField timeoutSeconds;
    private final TextField connections;
    private final TextArea certificate;
    private final Div more;
    private final Div tested = div("stack");
    private @Nullable BackgroundTask testing;
    private String suggestedName = "";

    private DatabaseDialog(DatabasesPage.Factory services, @Nullable String existing, JsonNode known) {
        this.services = services;
        this.existing = existing;
        was = Optional.of(known).filter(_ -> existing != null);
        url = Components.textField(
                URL,
                known.path("url").stringValue(""),
                "Such as postgresql://user:password@db.example:5432/shop, or mysql://…");
        url.setAutocomplete(Autocomplete.OFF);
        String optional = existing == null ? "If the connection string has none." : "";
        user = Components.textField("User", known.path("user").stringValue(""), optional);
        password = Components.passwordField(
                "Password",
                existing == null
                        ? optional
                        : "Left empty, it stays, as long as the address, the user and the certificate do.");
        writable = new Checkbox("Writable", known.path("writable").booleanValue(false));
        writable.setHelperText("Lets flows and people change its rows, as far as their grants go.");
        sharedWith = field(
                "sharedWith",
                known.path("sharedWith").valueStream().map(Json::spliced).collect(joining(", ")));
        timeZone = field("timeZone", Json.spliced(known.path("timeZone")));
        timeoutSeconds = field("timeoutSeconds", Json.spliced(known.path("timeoutSeconds")));
        connections = field("connections", Json.spliced(known.path("connections")));
        certificate = Components.textArea(
                "Certificate",
                known.path("certificate").stringValue(""),
                "In PEM form, for sslmode=verify-full where the system doesn't know its authority.",
                2);
        more = FoldedPart.of(
                "More settings", div("stack", sharedWith, timeZone, timeoutSeconds, connections, certificate));
        name.setVisible(existing == null);
        if (existing == null) url.addValueChangeListener(_ -> suggestName());
        tested.setVisible(false);
        Stream.<HasValue<?, ?>>of(url, user, password, timeZone, certificate)
                .forEach(field -> field.addValueChangeListener(_ -> forgetTest()));
    }

    static void connect(DatabasesPage.Factory services, Runnable saved) {
        new DatabaseDialog(services, null, Json.object()).modal(saved).open();
    }

    static void edit(DatabasesPage.Factory services, String name, Runnable saved) {
        Modal.edit(
                () -> stored(services, services.caller(), name),
                known -> new DatabaseDialog(services, name, known).modal(saved));
    }

    private static Optional<JsonNode> stored(DatabasesPage.Factory services, User caller, String name) {
        return Named.find(services.databases().list(caller), name).map(ExternalDatabases.Listed::definition);
    }

    /** An empty one shows what it then is. */
    private static TextField field(String key, String value) {
        TextField field = SettingsView.field(DatabaseSettings.class, key, value);
        Shapes.settings(DatabaseSettings.class).stream()
                .filter(setting -> setting.key().equals(key))
                .flatMap(setting -> Stream.ofNullable(setting.fallback()))
                .filter(JsonNode::isValueNode)
                .forEach(fallback -> field.setPlaceholder(Json.spliced(fallback)));
        return field;
    }

    private Optional<String> databaseInUrl() {
        return DATABASE_IN_URL
                .matcher(Texts.head(url.getValue().strip(), 4_000))
                .results()
                .findFirst()
                .map(found -> found.group(1));
    }

    /** A name that the person has typed stays. */
    private void suggestName() {
        if (!name.isEmpty() && !name.getValue().equals(suggestedName)) return;
        suggestedName = databaseInUrl()
                .map(found -> Texts.head(found.replaceAll("[^\\p{L}\\p{Nd}]+", "_"), 60))
                .map(word -> Names.unused(
                        Names.isName(word) ? word : "db_" + word,
                        Named.names(services.databases().list(services.caller()))))
                .orElse("");
        name.setValue(suggestedName);
    }

    private Modal modal(Runnable saved) {
        var modal = new Modal(
                        existing == null ? "Connect a database" : "Edit " + existing,
                        url,
                        name,
                        user,
                        password,
                        writable,
                        more,
                        tested)
                .wide();
        modal.getFooter().add(button("Test", "plug-zap", () -> modal.attempt(this::test)), div("grow"));
        return modal.offering(Problem.Code.NEEDS_FORCE, "Save anyway")
                .withAction(existing == null ? "Connect" : "Save", () -> {
                    forgetTest();
                    User caller = services.caller();
                    DatabaseSettings settings = settings();
                    String called = wantedName();
                    boolean isForced = modal.hasAccepted(Problem.Code.NEEDS_FORCE);
                    modal.finishInBackground(
                            "Connecting", () -> inWords(() -> save(caller, called, settings, isForced)), status -> {
                                saved.run();
                                if (status.trouble() != null) Components.toast("Saved. " + status.trouble());
                                else if (existing == null && modal.isOpened())
                                    UI.getCurrent().navigate(TablesView.address(called));
                            });
                });
    }

    /** One that is out of reach is more often mistyped than down, so it is saved only if the person insists. */
    private ExternalDatabases.Status save(User caller, String called, DatabaseSettings settings, boolean isForced) {
        requireAsRead(caller, called);
        try {
            if (!isForced) services.databases().test(caller, called, settings);
        } catch (Failure failure) {
            throw failure.code().equals(Failure.DATABASE) ? Failure.unlessForced(failure.getMessage()) : failure;
        }
        requireAsRead(caller, called);
        return services.databases().put(caller, called, settings);
    }

    private void requireAsRead(User caller, String called) {
        if (stored(services, caller, called).equals(was)) return;
        throw existing == null
                ? Failure.conflict("There is already a database called %s.".formatted(called))
                : Failure.stale();
    }

    private void test() {
        forgetTest();
        User caller = services.caller();
        DatabaseSettings settings = settings();
        String called = wantedName();
        tested.setVisible(true);
        tested.scrollIntoView();
        testing = BackgroundTask.loadInto(
                tested,
                "Connecting",
                () -> inWords(() -> services.databases().test(caller, called, settings)),
                status -> Boolean.TRUE.equals(status.encrypted())
                        ? Components.notice(
                                "success", "lock", "It is %s. The connection is encrypted.".formatted(status.server()))
                        : Components.notice(
                                "warning",
                                "lock-open",
                                "It is %s. The connection is not encrypted.".formatted(status.server())));
    }

    private void forgetTest() {
        if (testing != null) testing.stop();
        tested.setVisible(false);
    }

    private String wantedName() {
        if (existing != null) return existing;
        if (name.getValue().isBlank())
            throw Failure.validation(
                    databaseInUrl().isPresent()
                            ? "Give the database a name."
                            : "Paste a connection string, such as postgresql://host:port/database or mysql://host:port/database.");
        return Names.require(name.getValue().strip());
    }

    private DatabaseSettings settings() {
        ObjectNode given = Json.object().put("url", url.getValue().strip()).put("writable", writable.getValue());
        given.set("sharedWith", Json.of(Texts.words(sharedWith.getValue())));
        if (!password.isEmpty()) given.put("password", password.getValue());
        Map.of("user", user.getValue(), "timeZone", timeZone.getValue(), "certificate", certificate.getValue())
                .forEach((key, text) -> {
                    // Unstripped, as the password is kept only for the very same certificate.
                    if (!text.isBlank()) given.put(key, key.equals("certificate") ? text : text.strip());
                });
        Map.of("timeoutSeconds", timeoutSeconds.getValue(), "connections", connections.getValue())
                .forEach((key, text) -> {
                    if (!text.isBlank()) given.set(key, Json.tryParse(text).orElse(Json.of(text)));
                });
        return Shapes.read(DatabaseSettings.class, given);
    }

    /** A problem with the url is named by its field's label. */
    private static <T> T inWords(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure failure) {
            if (failure.problems().isEmpty()) throw failure;
            throw new Failure(
                    failure.code(),
                    failure.problems().stream()
                            .map(problem -> problem.path().equals("/url")
                                    ? new Problem("", URL + ": " + problem.message())
                                    : problem)
                            .toList());
        }
    }
}
