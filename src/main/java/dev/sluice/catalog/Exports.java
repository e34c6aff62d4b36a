package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.access.User;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Dependencies;
import dev.sluice.flow.Flow;
import dev.sluice.model.Model;
import dev.sluice.server.Database;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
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
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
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
                            ? draftWithTests(database.sql(), caller, requireNonNull(open.get(other)), snapshot)
                            : withTests(database.sql(), live, snapshot, edited));
        }
        flows.put(name, draftWithTests(database.sql(), caller, stored, snapshot));
        // It names no project, as applying it would then retire that project's other flows.
        return bundle(caller, null, snapshot, (part, one) -> used.names(part).contains(one), flows.values());
    }

    /**
     * @param project null for all that the caller may open
     * @param asDrafts otherwise it has the live versions
     */
    public JsonNode of(User caller, @Nullable String project, boolean asDrafts) {
        if (project != null) return project(caller, project, asDrafts);
        return asDrafts ? drafts(caller) : published(caller);
    }

    /** Those flows as they are live, with the models, classes and flows that they use. */
    JsonNode live(User admin, Collection<String> names) {
        return database.transaction(sql -> {
            sql.execute("set transaction isolation level repeatable read");
            CatalogSnapshot snapshot = catalog.load(sql);
            Set<Needs.Part> wanted = new HashSet<>();
            for (String name : names) {
                CatalogSnapshot.FlowVersion version = snapshot.flows().get(name);
                if (version == null) throw Failure.notFound("published flow", name);
                wanted.add(new Needs.Part(BundlePart.FLOW, name));
                addUsed(Dependencies.of(version.flow(), snapshot), wanted);
            }
            BiPredicate<BundlePart, String> isWanted = (part, name) -> wanted.contains(new Needs.Part(part, name));
            return bundle(
                    admin,
                    null,
                    snapshot,
                    isWanted,
                    snapshot.flows().values().stream()
                            .filter(version -> isWanted.test(
                                    BundlePart.FLOW, version.flow().name()))
                            .map(version -> withTests(sql, version, snapshot, Set.of(version.flowId())))
                            .toList());
        });
    }

    private static void addUsed(Dependencies used, Set<Needs.Part> wanted) {
        for (BundlePart part : BundlePart.values())
            used.names(part).forEach(name -> wanted.add(new Needs.Part(part, name)));
    }

    private JsonNode drafts(User caller) {
        CatalogSnapshot snapshot = catalog.snapshot();
        return bundle(
                caller,
                null,
                snapshot,
                (_, _) -> true,
                drafts.list(caller).stream()
                        .filter(flow -> !flow.isRetired())
                        .map(flow -> draftWithTests(database.sql(), caller, flow, snapshot))
                        .toList());
    }

    /** Its flows that are not retired, the models and classes that those use, and those that its last apply listed. */
    private JsonNode project(User caller, String project, boolean asDrafts) {
        return database.transaction(sql -> {
            sql.execute("set transaction isolation level repeatable read");
            CatalogSnapshot snapshot = catalog.load(sql);
            Set<Needs.Part> wanted = new HashSet<>();
            List<JsonNode> flows = new ArrayList<>();
            for (StoredFlow stored : FlowRows.ofProject(sql, caller, project)) {
                CatalogSnapshot.FlowVersion version =
                        asDrafts ? asVersion(stored) : snapshot.flows().get(stored.name());
                if (version == null || stored.isRetired()) continue;
                flows.add(
                        asDrafts
                                ? draftWithTests(sql, caller, stored, snapshot)
                                : withTests(
                                        sql,
                                        version,
                                        snapshot,
                                        stored.isEditedBy(caller) ? Set.of(stored.id()) : Set.of()));
                addUsed(Dependencies.of(version.flow(), snapshot, _ -> false), wanted);
            }
            ProjectHistory.of(sql, project).stream()
                    .limit(1)
                    .forEach(last -> addListed(last.listing(), snapshot, wanted));
            BiPredicate<BundlePart, String> isWanted = (part, name) -> wanted.contains(new Needs.Part(part, name));
            return new FormerNames(sql, snapshot.schema())
                    .withLastIn(bundle(caller, project, snapshot, isWanted, flows));
        });
    }

    private static void addListed(ProjectHistory.Listing listing, CatalogSnapshot snapshot, Set<Needs.Part> wanted) {
        snapshot.models().keySet().stream()
                .filter(listing::hasModel)
                .forEach(name -> wanted.add(new Needs.Part(BundlePart.MODEL, name)));
        snapshot.schema().classes().stream()
                .filter(dataClass -> listing.classes().stream()
                        .anyMatch(listed -> listed.id().equals(dataClass.id())))
                .forEach(dataClass -> wanted.add(new Needs.Part(BundlePart.CLASS, dataClass.name())));
    }

    /**
     * The names of the flows that the caller may open, and that have never been published.
     *
     * @param project null for all
     */
    public List<String> unpublished(User caller, @Nullable String project) {
        Set<UUID> open = drafts.flowsWhere(flow -> flow.isOpenTo(caller));
        return database
                .sql()
                .select(FLOWS.ID, FLOWS.NAME)
                .from(FLOWS)
                .where(
                        FLOWS.VERSION.isNull(),
                        FLOWS.RETIRED_VERSION.isNull(),
                        project == null ? DSL.noCondition() : FLOWS.PROJECT.eq(project))
                .fetch()
                .stream()
                .filter(row -> open.contains(row.value1()))
                .map(row -> row.value2())
                .sorted()
                .toList();
    }

    private static CatalogSnapshot.FlowVersion asVersion(StoredFlow stored) {
        return new CatalogSnapshot.FlowVersion(stored.id(), 0, stored.readDraft());
    }

    /** As it was typed: reading a half-filled draft puts blanks where its mistakes are. */
    private JsonNode draftWithTests(DSLContext sql, User caller, StoredFlow stored, CatalogSnapshot snapshot) {
        if (!stored.isEditedBy(caller)) return stored.draft();
        List<CatalogSnapshot.FlowVersion> versions = Stream.concat(
                        Stream.of(asVersion(stored)),
                        Stream.ofNullable(snapshot.flows().get(stored.name())))
                .toList();
        return KeptTests.addTo(
                stored.draft(), withoutCredentials(KeptTests.ofDraft(sql, stored.id()), snapshot, versions));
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
                    null,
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
            User caller,
            @Nullable String project,
            CatalogSnapshot snapshot,
            BiPredicate<BundlePart, String> wanted,
            Collection<JsonNode> flows) {
        List<Model> models = snapshot.models().values().stream()
                .filter(model ->
                        caller.builds() && !model.ownedByInstallation() && wanted.test(BundlePart.MODEL, model.name()))
                .toList();
        List<ObjectClass> classes = snapshot.schema().classes().stream()
                .filter(dataClass -> dataClass.isOpenTo(caller) && wanted.test(BundlePart.CLASS, dataClass.name()))
                .map(DataClass::definition)
                .toList();
        Set<Need> needs = Needs.of(
                        models,
                        classes,
                        flows.stream()
                                .map(flow -> new ShapeReader().read(Flow.class, flow))
                                .toList())
                .keySet();

        ObjectNode bundle = Json.object().put("format", Bundle.FORMAT);
        if (project != null) bundle.put("project", project);
        needs.forEach(need -> bundle.withArrayProperty("needs").add(ShapeWriter.write(need)));
        BiConsumer<BundlePart, Named> add = (part, definition) -> bundle.withArrayProperty(part.list())
                .add(snapshot.unreadable(part, definition.name())
                        .map(Unreadable::document)
                        .orElseGet(() -> ShapeWriter.write(definition)));
        models.forEach(model -> add.accept(BundlePart.MODEL, model));
        classes.forEach(definition -> add.accept(BundlePart.CLASS, definition));
        flows.forEach(flow -> bundle.withArrayProperty(BundlePart.FLOW.list()).add(flow));
        return bundle;
    }
}
