package dev.sluice.catalog.publish;

import dev.sluice.access.Shareable;
import dev.sluice.access.User;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.ShapeReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One change to the catalog as it is worked out: what there is now, and what there will be. */
final class ChangePlan {
    /**
     * A flow that the change lists, or that must follow it.
     *
     * @param place where it is in the bundle; null if it is not listed
     */
    record FlowChange(@Nullable String place, @Nullable StoredFlow stored, JsonNode document) {
        String name() {
            return document.path("name").stringValue("");
        }

        Flow read() {
            return new ShapeReader().read(Flow.class, document);
        }

        /** Unnumbered, to check and test it before it is saved. */
        CatalogSnapshot.FlowVersion asVersion() {
            return new CatalogSnapshot.FlowVersion(stored == null ? UUID.randomUUID() : stored.id(), 0, read());
        }
    }

    final User author;
    final Publisher.Options options;
    final CatalogSnapshot before;
    final List<StoredFlow> storedFlows;

    /** What is wrong with the change itself (422). */
    final Problems problems = new Problems();

    /** What the change would break elsewhere (409). */
    final List<Problem> conflicts = new ArrayList<>();

    final Problems warnings = new Problems();

    final NavigableMap<String, Model> models;
    final Map<String, DataClass> classes = new TreeMap<>();
    /** Where each listed model and class is in the bundle. */
    final IdentityHashMap<Object, String> places = new IdentityHashMap<>();

    /** The ids of the stored classes that the bundle replaces, or has just as they are. */
    final Set<String> broughtClasses = new HashSet<>();

    final List<FlowChange> listedFlows = new ArrayList<>();
    final Set<StoredFlow> deletedFlows = new HashSet<>();
    final SchemaChanges renames = new SchemaChanges(new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>());

    /** By their places, the tests of the listed flows that say which they have. The others keep theirs. */
    final Map<String, List<KeptTest>> tests = new HashMap<>();

    /** The owners of the flows that get others, by id. */
    final Map<UUID, List<UUID>> flowOwners = new HashMap<>();

    /** Filled in by validation: the definitions to publish and the drafts to save. */
    final List<FlowChange> toPublish = new ArrayList<>();

    final List<FlowChange> toDraft = new ArrayList<>();

    /** Also from validation: the places of the flows that are published as their drafts have them, and the drafts that are replaced though they had changes. */
    final Set<String> publishedDrafts = new HashSet<>();

    final List<StoredFlow> replacedDrafts = new ArrayList<>();

    /** By id, what the tables of the unreadable classes that it mends are taken to hold. */
    final Map<String, DataClass> mended = new HashMap<>();

    final PlanReport report = new PlanReport();

    /** Whether it applies a bundle, whose answer tells the whole plan. */
    boolean isBundle;

    /** Whether an admin is editing the models themselves, and so may change one that belongs to the installation. */
    boolean editsModels;

    /** Whether a bundle of no project leaves the models that are there as they are. */
    boolean keepsModels;

    /** By their class's name, the properties that stay marked gdpr though the apply that this goes back to had no mark on them. */
    final Map<String, Set<String>> keptMarks = new HashMap<>();

    @Nullable
    ProjectChange project;

    final List<StoredFlow> joiningFlows = new ArrayList<>();
    final List<StoredFlow> retiredFlows = new ArrayList<>();

    private final Function<StoredFlow, CatalogSnapshot.FlowVersion> readLastVersion;
    private final Map<UUID, CatalogSnapshot.FlowVersion> retiredVersions = new HashMap<>();

    private @Nullable CatalogSnapshot after;

    ChangePlan(
            User author,
            Publisher.Options options,
            CatalogSnapshot before,
            List<StoredFlow> storedFlows,
            Function<StoredFlow, CatalogSnapshot.FlowVersion> readLastVersion) {
        this.readLastVersion = readLastVersion;
        this.author = author;
        this.options = options;
        this.before = before;
        this.storedFlows = storedFlows;

        models = new TreeMap<>(before.models());
        before.schema().classes().forEach(dataClass -> classes.put(dataClass.name(), dataClass));
    }

    Schema schema() {
        return new Schema(classes.values());
    }

    /** The catalog with the plan's models, classes, deletions and renames, and with these definitions of flows. */
    CatalogSnapshot snapshotWith(List<FlowChange> changes) {
        NavigableMap<String, CatalogSnapshot.FlowVersion> flows = new TreeMap<>(before.flows());
        Stream.concat(deletedFlows.stream(), retiredFlows.stream()).forEach(gone -> flows.remove(gone.name()));
        renames.flows()
                .forEach((from, to) -> Optional.ofNullable(flows.remove(from)).ifPresent(live -> flows.put(to, live)));
        for (FlowChange change : changes) flows.put(change.name(), change.asVersion());
        return new CatalogSnapshot(0, models, schema(), flows).with(before.env());
    }

    /** What is published afterwards. It is built on first use, which must come after validation has filled {@link #toPublish}. */
    CatalogSnapshot after() {
        if (after == null) after = snapshotWith(toPublish);
        return after;
    }

    /** Notes that a class or flow would no longer work. The reason is told only to an author who may open it. */
    void breaks(String kind, String name, Shareable thing, Places in, Problem problem) {
        conflicts.add(elsewhere("The %s %s would no longer work".formatted(kind, name), thing, in, problem));
    }

    /** The class with that definition, in the same place of the bundle. */
    DataClass revised(DataClass dataClass, JsonNode json) {
        ObjectClass definition = new ShapeReader().read(ObjectClass.class, json);
        if (definition.equals(dataClass.definition())) return dataClass;
        var revised = new DataClass(dataClass.id(), definition, dataClass.propertyIds(), dataClass.owners());
        if (places.containsKey(dataClass)) places.put(revised, places.get(dataClass));
        return revised;
    }

    /** Continues a sentence with a problem in a class or flow that the bundle doesn't list. */
    Problem elsewhere(String sentence, Shareable thing, Places in, Problem problem) {
        if (!thing.isOpenTo(author)) return new Problem("", sentence + ".");
        return new Problem(
                "",
                "%s at %s: %s".formatted(sentence, in.name(problem.path()), problem.message()),
                Problem.Code.GENERAL,
                "Its path there is %s.".formatted(problem.path()));
    }

    /** What the tables are changed from. */
    Schema storedSchema() {
        return new Schema(before.schema().classes().stream()
                .map(dataClass -> mended.getOrDefault(dataClass.id(), dataClass))
                .toList());
    }

    CatalogSnapshot.@Nullable FlowVersion live(@Nullable StoredFlow flow) {
        return flow == null ? null : before.flows().get(flow.name());
    }

    /** The live version, or the one that it was retired with. That is first asked for in validation, while the transaction is open. */
    CatalogSnapshot.@Nullable FlowVersion lastVersion(@Nullable StoredFlow flow) {
        return flow != null && flow.isRetired()
                ? retiredVersions.computeIfAbsent(flow.id(), _ -> readLastVersion.apply(flow))
                : live(flow);
    }

    void requireAsRead(Predicate<CatalogSnapshot> isAsRead) {
        if (!isAsRead.test(before)) throw Failure.stale();
    }

    boolean changes(Model model) {
        return !model.equals(before.models().get(model.name()))
                || (places.containsKey(model)
                        && before.unreadable(BundlePart.MODEL, model.name()).isPresent());
    }

    boolean mends(DataClass dataClass) {
        return mended.containsKey(dataClass.id());
    }

    /** @param existing null for one that is new */
    void requireEditor(@Nullable Shareable existing, String kind, String name) {
        if (existing == null && !author.builds())
            throw Failure.permission("Only a builder may add a %s.".formatted(kind));
        if (existing != null && !existing.isEditedBy(author))
            throw Failure.permission("Only an editor of the %s %s may change it.".formatted(kind, name));
    }

    void requireRevision(StoredFlow seen) {
        if (storedFlows.stream().noneMatch(flow -> flow.id().equals(seen.id()) && flow.revision() == seen.revision()))
            throw FlowRows.stale();
    }
}
