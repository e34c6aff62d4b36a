package dev.sluice.catalog.publish;

import dev.sluice.access.UsableResources;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.ProjectHistory;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.setting.ModelRef.PicksModels;
import dev.sluice.flow.setting.SearchesFiles;
import dev.sluice.model.Embeddings;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Puts the models, classes and flows of a bundle into a plan, each in place of the one that it replaces or renames. */
final class BundlePlanner {
    /** All of a flow but for what says which flow it is. */
    private static final Pattern IN_A_DRAFT = Pattern.compile("(?s)/flows/\\d+/(?!(name|renamedFrom)$).*");

    private final ChangePlan plan;
    private final DraftBundleCheck draftCheck;

    BundlePlanner(ChangePlan plan) {
        this.plan = plan;
        draftCheck = new DraftBundleCheck(plan.before);
    }

    /**
     * A bundle that someone applies, with its project, its accounts and its needs.
     *
     * @param restores the apply of its project that it is made from
     */
    void addWhole(JsonNode document, @Nullable Integer restores, DSLContext sql) {
        plan.isBundle = true;
        String name = document.path("project").stringValue("");
        Bundle bundle = add(Names.isName(name) ? forProject(document, name, restores, sql) : document);
        if (plan.options.createAccounts()) MissingAccounts.create(sql, plan);
        new MissingNeeds(sql, plan, UsableResources.in(sql)).note(bundle);
        if (plan.project != null) plan.project.planFlows(plan);
    }

    /** A copy of the document, with what the project's history adds to it. */
    private JsonNode forProject(JsonNode document, String name, @Nullable Integer restores, DSLContext sql) {
        ProjectChange.requireMayUse(sql, name, plan.author, plan.storedFlows);
        var project = new ProjectChange(
                name,
                ProjectHistory.of(sql, name),
                ProjectHistory.modelsOf(sql, name),
                restores,
                document.path("classes")
                        .valueStream()
                        .map(json -> new ShapeReader().read(ObjectClass.class, json))
                        .toList());
        plan.project = project;
        JsonNode copy = document.deepCopy();
        if (plan.options.publish()) new EarlierNames(sql, plan, project).addTo(copy);
        if (restores != null) new PresentAccess(plan, project).keepIn(copy);
        copy.path("classes").forEach(json -> NewerData.keepIn(json, sql, plan, project));
        return copy;
    }

    Bundle add(JsonNode document) {
        var reader = new ShapeReader();
        Bundle bundle = reader.read(Bundle.class, document);
        if (!plan.author.builds()
                && bundle.classes().isEmpty()
                && bundle.flows().isEmpty()) throw Failure.permission("Only a builder may apply a bundle.");
        reader.problems().list().stream()
                .filter(problem -> plan.options.publish()
                        || !IN_A_DRAFT.matcher(problem.path()).matches())
                .forEach(plan.problems::add);

        var modelNames = new NameMatcher("model", plan.before.models().keySet(), plan.renames.models(), plan.problems);
        bundle.models().forEach(model -> addModel(model, reader.placeOf(model), modelNames));
        var classNames = new NameMatcher(
                "class", Named.names(plan.before.schema().classes()), plan.renames.classes(), plan.problems);
        bundle.classes().forEach(definition -> addClass(definition, reader.placeOf(definition), classNames));
        var flowNames = new NameMatcher("flow", Named.names(plan.storedFlows), plan.renames.flows(), plan.problems);
        for (Flow flow : bundle.flows()) {
            String place = reader.placeOf(flow);
            // The reader's list of problems has a limit, and a draft's own may have filled it.
            if (document.at(place).isObject())
                plan.problems.catching(place + "/name", () -> Names.require(flow.name()));
            else plan.problems.add(place, "A flow must be an object.");
            StoredFlow stored = flowNames
                    .claim(flow.name(), flow.renamedFrom(), place)
                    .flatMap(name -> Named.find(plan.storedFlows, name))
                    .orElse(null);
            if (stored != null && !stored.isOpenTo(plan.author))
                throw Failure.permission("Someone else has a flow called %s.".formatted(stored.name()));
            if (stored != null
                    && stored.version() != null
                    && !plan.options.publish()
                    && !stored.name().equals(flow.name())) {
                plan.problems.add(place + "/renamedFrom", "A published flow can be renamed only by publishing.");
            }
            if (plan.tests.containsKey(place)) plan.requireEditor(stored, "flow", flow.name());
            plan.listedFlows.add(new ChangePlan.FlowChange(place, stored, document.at(place)));
        }
        draftCheck.settle(plan.options.keepLive()).forEach(plan.warnings::add);
        return bundle;
    }

    private void addModel(Model given, String place, NameMatcher matcher) {
        Optional<Model> old =
                matcher.claim(given.name(), given.renamedFrom(), place).map(plan.before.models()::get);
        Model model = withoutRenames(Model.class, given);
        boolean unchanged = old.equals(Optional.of(model))
                && plan.before.unreadable(BundlePart.MODEL, model.name()).isEmpty();
        if (old.isPresent() && !unchanged && leaves(old.get())) {
            plan.renames.models().remove(old.get().name());
            return;
        }
        if (!plan.options.publish() && old.isPresent()) {
            plan.renames.models().remove(old.get().name());
            if (unchanged) return;
            draftCheck.differs(BundlePart.MODEL, old.get().name(), place);
            plan.report.leftOut.add(new PlannedChanges(plan, true).of(old.get(), model));
            return;
        }
        if (!unchanged) plan.author.requireAdmin("change models");
        if (!plan.options.publish() && !draftCheck.admits(model, place)) {
            plan.report.leftOut.add(new PlannedChanges(plan, true).of(null, model));
            return;
        }
        old.ifPresent(replaced -> plan.models.remove(replaced.name(), replaced));
        plan.models.put(model.name(), model);
        plan.places.put(model, place);
    }

    /** Whether the model stays as it is, whatever the bundle says. If so, that is noted. */
    private boolean leaves(Model live) {
        String why;
        if (live.ownedByInstallation() && !plan.editsModels) why = "it belongs to this installation";
        else if (plan.project == null && plan.keepsModels) why = "only a project that brought it can replace it";
        else if (plan.project != null && !plan.project.broughtModels().contains(live.name()))
            why = "this project didn't bring it, or it has been changed here since";
        else return false;
        plan.report.kept.add(new ApplyResult.Kept(
                "model", live.name(), "The model %s stays as it is here, as %s.".formatted(live.name(), why)));
        return true;
    }

    private void addClass(ObjectClass given, String place, NameMatcher matcher) {
        DataClass old = matcher.claim(given.name(), given.renamedFrom(), place)
                .flatMap(plan.before.schema()::find)
                .orElse(null);
        DataClass planned = DataClass.plan(given, old, plan.author.id());
        var dataClass = new DataClass(
                planned.id(), withoutRenames(ObjectClass.class, given), planned.propertyIds(), planned.owners());
        Unreadable unreadable = old == null
                ? null
                : plan.before.unreadable(BundlePart.CLASS, old.name()).orElse(null);
        boolean unchanged = old != null
                && unreadable == null
                && old.isOpenTo(plan.author)
                && old.definition().equals(dataClass.definition());
        if (old != null && (unchanged || plan.options.publish())) plan.broughtClasses.add(old.id());
        if (!plan.options.publish() && old != null) {
            plan.renames.classes().remove(old.name());
            if (unchanged) return;
            draftCheck.differs(BundlePart.CLASS, old.name(), place);
            plan.report.leftOut.add(new PlannedChanges(plan, true).of(old, dataClass));
            return;
        }
        if (!unchanged) plan.requireEditor(old, "class", given.name());
        if (old != null && unreadable != null) plan.mended.put(old.id(), storedTable(old, unreadable, given, place));
        if (old != null) {
            plan.classes.remove(old.name(), old);
            NameMatcher.checkPropertyRenames(given, old, place, plan.problems);
            for (Property property : old.definition().properties()) {
                dataClass
                        .counterpart(old, property)
                        .filter(now -> !now.name().equals(property.name()))
                        .ifPresent(now -> plan.renames
                                .properties()
                                .computeIfAbsent(dataClass.name(), _ -> new HashMap<>())
                                .put(property.name(), now.name()));
            }
        }
        plan.classes.put(dataClass.name(), dataClass);
        plan.places.put(dataClass, place);
    }

    /**
     * What the table of an unreadable class holds, so that a bundle can mend the class without losing a value. Each column is as
     * the stored definition says or, where that can't be read, as the bundle's property of that name says.
     */
    private DataClass storedTable(DataClass old, Unreadable stored, ObjectClass given, String place) {
        Map<String, JsonNode> properties = new TreeMap<>();
        given.properties().forEach(property -> properties.put(property.name(), ShapeWriter.write(property)));
        for (JsonNode json : stored.document().path("properties")) {
            var reader = new ShapeReader();
            Property property = reader.read(Property.class, json);
            if (reader.problems().list().isEmpty()) properties.put(property.name(), json);
        }
        properties.keySet().retainAll(old.propertyIds().keySet());
        old.propertyIds().keySet().stream()
                .filter(name -> !properties.containsKey(name))
                .sorted()
                .findFirst()
                .ifPresent(name -> plan.problems.add(
                        place + "/properties",
                        "The stored class has a property %s that can't be read. List it here as it was."
                                .formatted(name)));

        boolean isFile = stored.document().path("file").booleanValue(given.file());
        JsonNode definition = Json.object()
                .put("name", old.name())
                .put("file", isFile)
                .set("properties", Json.of(properties.values()));
        return new DataClass(
                old.id(), new ShapeReader().read(ObjectClass.class, definition), old.propertyIds(), old.owners());
    }

    /** A rename is an instruction, not part of what is stored. */
    static <T> T withoutRenames(Class<T> type, T definition) {
        ObjectNode json = ShapeWriter.write(definition).asObject().without("renamedFrom");
        json.path("properties").forEach(property -> property.asObject().remove("renamedFrom"));
        return new ShapeReader().read(type, json);
    }

    /**
     * Models and classes have no drafts. So a bundle that is applied as drafts may add them, as its flows need them to run, but may
     * change none that is there.
     */
    static final class DraftBundleCheck {
        private final CatalogSnapshot live;
        private final List<Problem> differences = new ArrayList<>();

        DraftBundleCheck(CatalogSnapshot live) {
            this.live = live;
        }

        void differs(BundlePart part, String name, String place) {
            differences.add(
                    new Problem(place, "The %s %s is live, and differs from the bundle's.".formatted(part, name)));
        }

        /** A new model would be used at once by the live flows that choose theirs by one of its tags. Gives whether there are none. */
        boolean admits(Model model, String place) {
            Optional<String> used = live.flows().values().stream()
                    .flatMap(version -> Stream.concat(
                            Shapes.all(PicksModels.class, version.flow()).flatMap(tool -> tool.modelTags().stream()),
                            Shapes.all(SearchesFiles.class, version.flow()).map(_ -> Embeddings.TAG)))
                    .filter(model.tags()::contains)
                    .findFirst();
            used.ifPresent(tag -> differences.add(new Problem(
                    place + "/tags",
                    "Live flows would use the new model %s, as it has the tag %s."
                            .formatted(model.name(), Json.quoted(tag)))));
            return used.isEmpty();
        }

        /** Gives what was left out as warnings, or refuses it. */
        List<Problem> settle(boolean keepLive) {
            if (differences.isEmpty() || keepLive)
                return differences.stream()
                        .map(one -> new Problem(one.path(), one.message() + " The bundle's is left out."))
                        .toList();
            var advice = new Problem(
                    "",
                    "A draft changes nothing that is live, so nothing was saved. Publish the bundle, or save its drafts and keep the live models and classes as they are.",
                    Problem.Code.NEEDS_KEEP_LIVE);
            throw new Failure(
                    Failure.CONFLICT,
                    Stream.concat(Stream.of(advice), differences.stream()).toList());
        }
    }
}
