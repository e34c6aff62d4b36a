package dev.sluice.catalog;

import dev.sluice.access.Shareable;
import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problems;
import dev.sluice.value.Typed;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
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
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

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

        /** Unnumbered, to check and test it before it is saved. */
        CatalogSnapshot.FlowVersion asVersion(Flow flow) {
            return new CatalogSnapshot.FlowVersion(stored == null ? UUID.randomUUID() : stored.id(), 0, flow);
        }
    }

    final User author;
    final Publisher.Options options;
    final CatalogSnapshot before;
    final List<StoredFlow> storedFlows;
    final Problems problems = new Problems();

    final NavigableMap<String, Model> models;
    final Map<String, DataClass> classes = new TreeMap<>();
    /** Where each listed model and class is in the bundle. */
    final IdentityHashMap<Object, String> places = new IdentityHashMap<>();

    final List<FlowChange> listedFlows = new ArrayList<>();
    final Set<StoredFlow> deletedFlows = new HashSet<>();
    final SchemaChanges renames = new SchemaChanges(new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>());

    /** By their places, the tests of the listed flows that say which they have. The others keep theirs. */
    final Map<String, List<KeptTest>> tests = new HashMap<>();

    /** The owners of the flows that get others, by id. */
    final Map<UUID, List<UUID>> flowOwners = new HashMap<>();

    /** Filled in by the review: the definitions to publish and the drafts to save. */
    final List<FlowChange> toPublish = new ArrayList<>();

    final List<FlowChange> toDraft = new ArrayList<>();

    /** Also from the review: the places of the flows that are published as their drafts have them, and the drafts that are replaced though they had changes. */
    final Set<String> publishedDrafts = new HashSet<>();

    final List<StoredFlow> replacedDrafts = new ArrayList<>();

    final DraftBundleCheck liveParts;

    /** By id, what the tables of the unreadable classes that it mends are taken to hold. */
    private final Map<String, DataClass> mended = new HashMap<>();

    ChangePlan(User author, Publisher.Options options, CatalogSnapshot before, List<StoredFlow> storedFlows) {
        this.author = author;
        this.options = options;
        this.before = before;
        this.storedFlows = storedFlows;
        liveParts = new DraftBundleCheck(before);
        models = new TreeMap<>(before.models());
        before.schema().classes().forEach(dataClass -> classes.put(dataClass.name(), dataClass));
    }

    Schema schema() {
        return new Schema(classes.values());
    }

    /** What is published afterwards, once the review has said which flows get a version. */
    CatalogSnapshot after() {
        NavigableMap<String, CatalogSnapshot.FlowVersion> flows = new TreeMap<>(before.flows());
        flows.keySet().removeAll(renames.flows().keySet());
        deletedFlows.forEach(deleted -> flows.remove(deleted.name()));
        for (FlowChange change : toPublish)
            flows.put(change.name(), change.asVersion(Shapes.read(Flow.class, change.document())));
        return new CatalogSnapshot(0, models, schema(), flows);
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

    boolean changes(Model model) {
        return !model.equals(before.models().get(model.name()))
                || (places.containsKey(model)
                        && before.unreadable(BundlePart.MODEL, model.name()).isPresent());
    }

    boolean mends(DataClass dataClass) {
        return mended.containsKey(dataClass.id());
    }

    /** What was read of it has blanks, which writing it back would make permanent. */
    private void requireReadable(BundlePart part, String name) {
        before.unreadable(part, name).ifPresent(stored -> {
            throw Failure.conflict(stored.detail());
        });
    }

    void take(JsonNode document) {
        var reader = new ShapeReader();
        Bundle bundle = reader.read(Bundle.class, document);
        if (!author.builds() && bundle.classes().isEmpty() && bundle.flows().isEmpty())
            throw Failure.permission("Only a builder may apply a bundle.");
        reader.problems().list().forEach(problem -> problems.add(problem.path(), problem.message()));

        var modelNames = new NameMatcher("model", before.models().keySet(), renames.models(), problems);
        bundle.models().forEach(model -> takeModel(model, reader.placeOf(model), modelNames));
        var classNames = new NameMatcher("class", Named.names(before.schema().classes()), renames.classes(), problems);
        bundle.classes().forEach(definition -> takeClass(definition, reader.placeOf(definition), classNames));
        var flowNames = new NameMatcher("flow", Named.names(storedFlows), renames.flows(), problems);
        for (Flow flow : bundle.flows()) {
            String place = reader.placeOf(flow);
            StoredFlow stored = flowNames
                    .claim(flow.name(), flow.renamedFrom(), place)
                    .flatMap(name -> Named.find(storedFlows, name))
                    .orElse(null);
            if (stored != null && !stored.isOpenTo(author))
                throw Failure.permission("Someone else has a flow called %s.".formatted(stored.name()));
            if (stored != null
                    && stored.version() != null
                    && !options.publish()
                    && !stored.name().equals(flow.name())) {
                problems.add(place + "/renamedFrom", "A published flow can be renamed only by publishing.");
            }
            if (tests.containsKey(place)) requireEditor(stored, "flow", flow.name());
            listedFlows.add(new FlowChange(place, stored, document.at(place)));
        }
    }

    private void takeModel(Model given, String place, NameMatcher naming) {
        Optional<Model> old =
                naming.claim(given.name(), given.renamedFrom(), place).map(before.models()::get);
        Model model = withoutRenames(Model.class, given);
        boolean unchanged = old.equals(Optional.of(model))
                && before.unreadable(BundlePart.MODEL, model.name()).isEmpty();
        if (!options.publish() && old.isPresent()) {
            renames.models().remove(old.get().name());
            if (!unchanged) liveParts.differs(BundlePart.MODEL, old.get().name(), place);
            return;
        }
        if (!unchanged) author.requireAdmin("change models");
        if (!options.publish() && !liveParts.admits(model, place)) return;
        old.ifPresent(replaced -> models.remove(replaced.name(), replaced));
        models.put(model.name(), model);
        places.put(model, place);
    }

    private void takeClass(ObjectClass given, String place, NameMatcher naming) {
        DataClass old = naming.claim(given.name(), given.renamedFrom(), place)
                .flatMap(before.schema()::find)
                .orElse(null);
        DataClass planned = DataClass.plan(given, old, author.id());
        var dataClass = new DataClass(
                planned.id(), withoutRenames(ObjectClass.class, given), planned.propertyIds(), planned.owners());
        Unreadable unreadable = old == null
                ? null
                : before.unreadable(BundlePart.CLASS, old.name()).orElse(null);
        boolean unchanged = old != null
                && unreadable == null
                && old.isOpenTo(author)
                && old.definition().equals(dataClass.definition());
        if (!options.publish() && old != null) {
            renames.classes().remove(old.name());
            if (!unchanged) liveParts.differs(BundlePart.CLASS, old.name(), place);
            return;
        }
        if (!unchanged) requireEditor(old, "class", given.name());
        if (old != null && unreadable != null)
            mended.put(old.id(), ClassRepair.asItWas(old, unreadable, given, place, problems));
        if (old != null) {
            classes.remove(old.name(), old);
            NameMatcher.checkPropertyRenames(given, old, place, problems);
            for (Property property : old.definition().properties()) {
                dataClass
                        .counterpart(old, property)
                        .filter(now -> !now.name().equals(property.name()))
                        .ifPresent(now -> renames.properties()
                                .computeIfAbsent(dataClass.name(), _ -> new HashMap<>())
                                .put(property.name(), now.name()));
            }
        }
        classes.put(dataClass.name(), dataClass);
        places.put(dataClass, place);
    }

    /**
     * A reference pins its target, and a grant's condition sees through one whatever the caller may read. So adding
     * either is for those who edit the classes that it leads to.
     */
    void requireEditorOfTargets(DataClass dataClass, Schema schema) {
        ObjectClass was =
                before.schema().same(dataClass).map(DataClass::definition).orElse(null);
        Stream<Typed> references = dataClass.definition().properties().stream()
                .filter(property -> was == null || !was.properties().contains(property))
                .map(Typed.class::cast);
        Stream<Typed> hops = dataClass.definition().permissions().stream()
                .filter(grant -> was == null || !was.permissions().contains(grant))
                .flatMap(grant -> grant.hops(dataClass, schema));
        Stream.concat(references, hops)
                .flatMap(reference -> schema.find(reference.objectClass()).stream())
                .filter(target -> !target.id().equals(dataClass.id()) && !target.isEditedBy(author))
                .findFirst()
                .ifPresent(target -> {
                    throw Failure.permission("Only an editor of the class %s may make %s refer to it."
                            .formatted(target.name(), dataClass.name()));
                });
    }

    /** A rename is an instruction, not part of what is stored. */
    private static <T> T withoutRenames(Class<T> type, T definition) {
        ObjectNode json = ShapeWriter.write(definition).asObject().without("renamedFrom");
        json.path("properties").forEach(property -> property.asObject().remove("renamedFrom"));
        return new ShapeReader().read(type, json);
    }

    /** @param existing null for one that is new */
    void requireEditor(@Nullable Shareable existing, String kind, String name) {
        if (existing == null && !author.builds())
            throw Failure.permission("Only a builder may add a %s.".formatted(kind));
        if (existing != null && !existing.isEditedBy(author))
            throw Failure.permission("Only an editor of the %s %s may change it.".formatted(kind, name));
    }

    void addFlow(JsonNode flow) {
        String name = flow.path("name").stringValue();
        FlowRows.requireFree(name, storedFlows.stream().map(StoredFlow::name));
        take(Bundle.of("flows", flow));
    }

    void requireRevision(StoredFlow seen) {
        if (storedFlows.stream().noneMatch(flow -> flow.id().equals(seen.id()) && flow.revision() == seen.revision()))
            throw FlowRows.stale();
    }

    void renameFlow(StoredFlow flow, String name) {
        requireEditor(flow, "flow", flow.name());
        requireReadable(BundlePart.FLOW, flow.name());
        requireRevision(flow);
        FlowRows.requireFree(
                name,
                storedFlows.stream()
                        .filter(other -> !other.id().equals(flow.id()))
                        .map(StoredFlow::name));
        renames.flows().put(flow.name(), Names.require(name));
    }

    /** The live version and the draft both get the roles, and each stays what it is otherwise. */
    void shareFlow(DSLContext sql, String name, Sharing sharing) {
        StoredFlow flow = Named.find(storedFlows, name)
                .filter(found -> found.isOpenTo(author))
                .orElseThrow(() -> Failure.notFound("flow", name));
        requireEditor(flow, "flow", name);
        requireReadable(BundlePart.FLOW, name);
        List<UUID> owners = sharing.ownersFor(flow, author, sql);
        if (!owners.equals(flow.owners())) flowOwners.put(flow.id(), owners);
        JsonNode draft = sharing.into(flow.draft());
        if (!draft.equals(flow.draft())) toDraft.add(new FlowChange(null, flow, draft));
        Optional.ofNullable(before.flows().get(name))
                .map(live -> ShapeWriter.write(live.flow()))
                .filter(live -> !sharing.into(live).equals(live))
                .ifPresent(live -> toPublish.add(
                        new FlowChange(null, flow, ShapeWriter.write(Shapes.read(Flow.class, sharing.into(live))))));
    }

    void shareClass(DSLContext sql, String name, Sharing sharing) {
        DataClass dataClass = editableClass(name);
        requireReadable(BundlePart.CLASS, name);
        classes.put(
                name,
                new DataClass(
                        dataClass.id(),
                        Shapes.read(ObjectClass.class, sharing.into(ShapeWriter.write(dataClass.definition()))),
                        dataClass.propertyIds(),
                        sharing.ownersFor(dataClass, author, sql)));
    }

    private DataClass editableClass(String name) {
        DataClass dataClass = before.schema().openTo(author, name);
        requireEditor(dataClass, "class", name);
        return dataClass;
    }

    void deleteFlow(StoredFlow flow) {
        requireEditor(flow, "flow", flow.name());
        storedFlows.stream().filter(stored -> stored.id().equals(flow.id())).forEach(deletedFlows::add);
    }

    void deleteClass(String name) {
        classes.remove(editableClass(name).name());
    }

    void deleteModel(String name) {
        author.requireAdmin("change models");
        if (models.remove(name) == null) throw Failure.notFound("model", name);
    }
}
