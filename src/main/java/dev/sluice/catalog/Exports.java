package dev.sluice.catalog;

import dev.sluice.access.User;
import dev.sluice.store.Database;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Flows as bundles, with their tests for those who edit them. */
@Service
public class Exports {
    private final Database database;
    private final Catalog catalog;
    private final Drafts drafts;

    Exports(Database database, Catalog catalog, Drafts drafts) {
        this.database = database;
        this.catalog = catalog;
        this.drafts = drafts;
    }

    /** The draft as a bundle that can be applied elsewhere. */
    public JsonNode draft(User caller, String name) {
        return withTests(
                caller,
                Needs.bundle(
                        caller,
                        drafts.get(caller, name),
                        catalog.library(),
                        drafts.flowsWhere(flow -> flow.isOpenTo(caller))));
    }

    /** All that is published, as far as the caller may open it. */
    public JsonNode published(User caller) {
        return withTests(caller, catalog.export(caller, drafts.flowsWhere(flow -> flow.isOpenTo(caller))));
    }

    private JsonNode withTests(User caller, JsonNode bundle) {
        return KeptTests.addTo(
                bundle,
                drafts.headings().entrySet().stream()
                        .filter(flow -> flow.getValue().isEditedBy(caller))
                        .collect(Collectors.toMap(flow -> flow.getValue().name(), Map.Entry::getKey)),
                database.sql());
    }
}
