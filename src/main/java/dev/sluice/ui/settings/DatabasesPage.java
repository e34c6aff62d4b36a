package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.data.external.ExternalDatabases;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.ui.databases.TablesView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenLink;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.uses.Resource;
import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The connected databases. Admins change them, and builders browse those that are shared with them. */
public final class DatabasesPage extends Div {
    private final Factory services;

    private DatabasesPage(Factory services) {
        this.services = services;
        refresh();
    }

    private void refresh() {
        boolean isAdmin = services.caller().isAdmin();
        List<ExternalDatabases.Listed> databases = services.databases().list(services.caller());
        Div page = SettingsView.page(
                "Databases",
                "A table in your own PostgreSQL, MySQL or MariaDB becomes a class. Nothing is copied, and nothing is installed there.",
                isAdmin
                        ? primary("Connect a database", "plus", () -> DatabaseDialog.connect(services, this::refresh))
                        : new Span(),
                databases.stream().map(this::entry));
        if (databases.isEmpty())
            page.add(Components.empty(
                    "database",
                    isAdmin ? "No database is connected" : "No database is shared with you",
                    isAdmin
                            ? "All you need is its connection string."
                            : "An admin can connect one, and share it with you."));
        removeAll();
        add(page);
    }

    private Div entry(ExternalDatabases.Listed database) {
        String name = database.name();
        JsonNode settings = database.definition();
        var tables = new ScreenLink("Tables", TablesView.address(name));
        tables.setClassName("button");
        tables.setAriaLabel("Tables of " + name);
        Div entry = div(
                "entry",
                Components.tile("database", false),
                Components.titled(name, settings == null ? "Shared with you" : describe(settings)),
                database.writable() ? chip("warning", "pencil", "Writable") : chip("", "lock", "Read only"),
                tables);
        if (settings != null)
            entry.add(
                    iconButton("Edit " + name, "pencil", () -> DatabaseDialog.edit(services, name, this::refresh)),
                    iconButton("Disconnect " + name, "unplug", () -> disconnect(name)));
        return entry;
    }

    private static String describe(JsonNode settings) {
        String shared = HttpFields.texts(settings.path("sharedWith").missingAs(Json.array()))
                .collect(joining(", "));
        return "%s as %s%s"
                .formatted(
                        settings.path("url").stringValue(""),
                        settings.path("user").stringValue(""),
                        shared.isEmpty() ? "" : " · shared with " + shared);
    }

    private void disconnect(String name) {
        services.removal()
                .open(
                        new Resource.ConnectedDatabase(name),
                        "Disconnect",
                        name,
                        "Nothing in the database changes. Its classes stay, and fail until a database is connected under this name again.",
                        () -> {
                            services.databases().delete(services.caller(), name);
                            refresh();
                        });
    }

    @SpringComponent
    public record Factory(CurrentUser currentUser, ExternalDatabases databases, RemovalDialog removal)
            implements ScreenServices {
        public DatabasesPage create() {
            return new DatabasesPage(this);
        }
    }
}
