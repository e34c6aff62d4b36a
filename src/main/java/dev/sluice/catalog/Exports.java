package dev.sluice.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.access.User;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Dependencies;
import dev.sluice.server.Database;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeWriter;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Flows as bundles, with their tests for those who edit them. */
@Service
public class Exports {
    private final Database database;
    private final Catalog catalog;
    private final Drafts drafts;
    private final TestRunner testRunner;

    Exports(Database database, Catalog catalog, Drafts drafts, TestRunner testRunner) {
        this.testRunner = testRunner;
        this.database = database;
        this.catalog = catalog;
        this.drafts = drafts;
    }

    /**
     * The draft as a bundle that can be applied elsewhere: with the models, classes and flows that it uses, as far as the caller may open them.
     * Those flows are as they are live or, if they have never been published, their drafts.
     */
    public JsonNode draft(User caller, String name) {
        StoredFlow stored = drafts.get(caller, name);
        CatalogSnapshot snapshot = catalog.snapshot();
        Map<String, StoredFlow> open = new HashMap<>();
        NavigableMap<String, CatalogSnapshot.FlowVersion> callable = new TreeMap<>();
        for (StoredFlow flow : drafts.list(caller)) {
            open.put(flow.name(), flow);
            callable.put(flow.name(), requireNonNullElseGet(snapshot.flows().get(flow.name()), () -> asVersion(flow)));
        }
        var used = Dependencies.of(
                stored.readDraft(), new CatalogSnapshot(0, snapshot.models(), snapshot.schema(), callable));
        Set<UUID> edited = drafts.flowsWhere(flow -> flow.isEditedBy(caller));
        Map<String, JsonNode> flows = new TreeMap<>();
        for (String other : used.names(BundlePart.FLOW)) {
            CatalogSnapshot.FlowVersion live = snapshot.flows().get(other);
            flows.put(
                    other,
                    live == null
                            ? draftWithTests(caller, requireNonNull(open.get(other)), snapshot)
                            : withTests(database.sql(), live, snapshot, edited));
        }
        flows.put(name, draftWithTests(caller, stored, snapshot));
        return bundle(caller, snapshot, (part, one) -> used.names(part).contains(one), flows.values());
    }

    /** All that the caller may open, with each flow as its draft. */
    public JsonNode drafts(User caller) {
        CatalogSnapshot snapshot = catalog.snapshot();
        return bundle(
                caller,
                snapshot,
                (_, _) -> true,
                drafts.list(caller).stream()
                        .map(flow -> draftWithTests(caller, flow, snapshot))
                        .toList());
    }

    /** The names of the flows that the caller may open, and that {@link #published} lacks. */
    public List<String> unpublished(User caller) {
        Set<String> live = catalog.snapshot().flows().keySet();
        return drafts.summaries().values().stream()
                .filter(flow -> flow.isOpenTo(caller))
                .map(Drafts.FlowSummary::name)
                .filter(name -> !live.contains(name))
                .sorted()
                .toList();
    }

    private static CatalogSnapshot.FlowVersion asVersion(StoredFlow stored) {
        return new CatalogSnapshot.FlowVersion(stored.id(), 0, stored.readDraft());
    }

    /** As it was typed: reading a half-filled draft puts blanks where its mistakes are. */
    private JsonNode draftWithTests(User caller, StoredFlow stored, CatalogSnapshot snapshot) {
        if (!stored.isEditedBy(caller)) return stored.draft();
        List<CatalogSnapshot.FlowVersion> versions = Stream.concat(
                        Stream.of(asVersion(stored)),
                        Stream.ofNullable(snapshot.flows().get(stored.name())))
                .toList();
        return KeptTests.addTo(
                stored.draft(), withoutCredentials(KeptTests.ofDraft(database.sql(), stored.id()), snapshot, versions));
    }

    /** All that is published, as far as the caller may open it, in an order and a spelling that never vary. */
    public JsonNode published(User caller) {
        Set<UUID> open = drafts.flowsWhere(flow -> flow.isOpenTo(caller));
        Set<UUID> edited = drafts.flowsWhere(flow -> flow.isEditedBy(caller));
        return database.transaction(sql -> {
            // Read in one transaction, so that each version is exported with its own tests.
            sql.execute("set transaction isolation level repeatable read");
            CatalogSnapshot snapshot = catalog.load(sql);
            return bundle(
                    caller,
                    snapshot,
                    (_, _) -> true,
                    snapshot.flows().values().stream()
                            .filter(version -> open.contains(version.flowId()))
                            .map(version -> withTests(sql, version, snapshot, edited))
                            .toList());
        });
    }

    /** Tests hold data, so they are for editors alone. */
    private JsonNode withTests(
            DSLContext sql, CatalogSnapshot.FlowVersion version, CatalogSnapshot snapshot, Set<UUID> edited) {
        return KeptTests.addTo(
                version.document(),
                edited.contains(version.flowId())
                        ? withoutCredentials(KeptTests.live(sql, version.flowId()), snapshot, List.of(version))
                        : List.of());
    }

    /** A test that 0.1.0 kept, or that came in a bundle, may still have credentials in it. */
    private List<KeptTest> withoutCredentials(
            List<KeptTest> tests, CatalogSnapshot snapshot, List<CatalogSnapshot.FlowVersion> versions) {
        return tests.stream()
                .map(test -> testRunner.withoutCredentials(test, snapshot, versions))
                .toList();
    }

    private static JsonNode bundle(
            User caller, CatalogSnapshot snapshot, BiPredicate<BundlePart, String> wanted, Collection<JsonNode> flows) {
        ObjectNode bundle = Json.object().put("format", Bundle.FORMAT);
        BiConsumer<BundlePart, Named> add = (part, definition) -> {
            if (wanted.test(part, definition.name()))
                bundle.withArrayProperty(part.list())
                        .add(snapshot.unreadable(part, definition.name())
                                .map(Unreadable::document)
                                .orElseGet(() -> ShapeWriter.write(definition)));
        };
        if (caller.builds()) snapshot.models().values().forEach(model -> add.accept(BundlePart.MODEL, model));
        snapshot.schema().classes().stream()
                .filter(dataClass -> dataClass.isOpenTo(caller))
                .forEach(dataClass -> add.accept(BundlePart.CLASS, dataClass.definition()));
        flows.forEach(flow -> bundle.withArrayProperty(BundlePart.FLOW.list()).add(flow));
        return bundle;
    }
}
