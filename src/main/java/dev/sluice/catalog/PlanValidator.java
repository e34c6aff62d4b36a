package dev.sluice.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Shareable;
import dev.sluice.access.UsableResources;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Checks a plan as a whole: what it lists must be right (422), and what it leaves must still fit (409). */
final class PlanValidator {
    private final ChangePlan plan;
    private final UsableResources usable;
    private final Problems warnings = new Problems();
    private final List<Problem> misfits = new ArrayList<>();
    private SchemaChanges renames = SchemaChanges.NONE;

    PlanValidator(ChangePlan plan, UsableResources usable) {
        this.plan = plan;
        this.usable = usable;
    }

    /** Gives the warnings. */
    List<Problem> run() {
        plan.liveParts.settle(plan.options.keepLive()).forEach(left -> warnings.add(left.path(), left.message()));
        plan.models.values().forEach(this::checkModel);
        var impact = new ImpactAnalysis(plan);
        Predicate<DataClass> isAffected = dataClass -> plan.places.containsKey(dataClass)
                || (plan.options.publish()
                        && plan.before
                                .unreadable(BundlePart.CLASS, dataClass.name())
                                .isEmpty()
                        && impact.reaches(dataClass.definition()));
        followRenamesInClasses(isAffected);
        Schema schema = plan.schema();
        renames = plan.renames.between(plan.before.schema(), schema);
        // A flow can be handed a class's objects without ever naming the class.
        boolean reachesAll = renames.changesProperties() || !renames.marked().isEmpty();
        Set<DataClass> unchanged = Set.copyOf(plan.before.schema().classes());
        plan.classes.values().stream()
                .filter(isAffected.or(dataClass -> !unchanged.contains(dataClass)))
                .forEach(dataClass -> checkClass(dataClass, schema));

        var snapshot = new CatalogSnapshot(0, plan.models, schema, flowsAfterwards());
        Map<String, String> claims = new HashMap<>();
        List<StoredFlow> listed = plan.listedFlows.stream()
                .map(ChangePlan.FlowChange::stored)
                .filter(Objects::nonNull)
                .toList();

        for (StoredFlow stored : plan.storedFlows) {
            if (plan.deletedFlows.contains(stored)) continue;
            CatalogSnapshot.FlowVersion live = plan.before.flows().get(stored.name());
            if (live != null && (!listed.contains(stored) || !plan.options.publish())) {
                live.flow().actions().stream()
                        .flatMap(action -> action.triggers().stream())
                        .flatMap(trigger -> trigger.claim().stream())
                        .forEach(claim -> claims.put(claim, stored.name()));
                if (plan.options.publish() && live.unreadable() == null && (reachesAll || impact.reaches(live.flow())))
                    checkPublished(stored, live, snapshot, renames.unticking());
            }
            if (!listed.contains(stored) && (reachesAll || impact.reaches(stored.draft())))
                followInDraft(stored, snapshot, renames.unticking());
        }
        plan.listedFlows.forEach(change -> checkListed(change, snapshot, claims));

        plan.problems.throwAs(Failure.VALIDATION);
        if (!misfits.isEmpty()) throw new Failure(Failure.CONFLICT, misfits);
        return warnings.list();
    }

    private void checkModel(Model model) {
        String place = plan.places.get(model);
        if (place == null) return;
        model.check(place, plan.problems);
        String secret = model.apiKeySecret();
        // Only a warning, so that a bundle can be applied to a new installation before its secrets are set.
        if (secret != null
                && plan.author.isAdmin()
                && Named.find(usable.secrets(), secret).isEmpty())
            warnings.add(place + "/apiKeySecret", "The secret %s has not been set yet.".formatted(secret));
    }

    private void followRenamesInClasses(Predicate<DataClass> isAffected) {
        Schema schema = plan.schema();
        plan.classes.replaceAll((_, dataClass) -> {
            if (!isAffected.test(dataClass)) return dataClass;
            JsonNode json = ShapeWriter.write(dataClass.definition());
            for (JsonNode property : json.path("properties")) {
                String renamed =
                        plan.renames.classes().get(property.path("class").stringValue(""));
                if (renamed != null) property.asObject().put("class", renamed);
            }
            for (JsonNode grant : json.path("permissions")) {
                if (grant.has("where"))
                    grant.asObject().set("where", plan.renames.followConditions(grant.get("where"), dataClass, schema));
            }
            ObjectClass definition = new ShapeReader().read(ObjectClass.class, json);
            if (definition.equals(dataClass.definition())) return dataClass;
            var followed = new DataClass(dataClass.id(), definition, dataClass.propertyIds(), dataClass.owners());
            if (plan.places.containsKey(dataClass)) plan.places.put(followed, plan.places.get(dataClass));
            return followed;
        });
    }

    private void checkClass(DataClass dataClass, Schema schema) {
        String place = plan.places.get(dataClass);
        var problems = place == null ? new Problems() : plan.problems;
        dataClass.definition().check(requireNonNullElse(place, ""), schema, problems);
        if (place != null) plan.requireEditorOfTargets(dataClass, schema);
        if (place == null) problems.list().forEach(problem -> misfit("class", dataClass, dataClass, problem));
    }

    private NavigableMap<String, CatalogSnapshot.FlowVersion> flowsAfterwards() {
        NavigableMap<String, CatalogSnapshot.FlowVersion> flows = new TreeMap<>(plan.before.flows());
        plan.deletedFlows.forEach(deleted -> flows.remove(deleted.name()));

        plan.renames
                .flows()
                .forEach((from, to) -> Optional.ofNullable(flows.remove(from)).ifPresent(live -> flows.put(to, live)));
        for (ChangePlan.FlowChange change : plan.listedFlows) {
            Flow flow = new ShapeReader().read(Flow.class, change.document());

            flows.put(flow.name(), change.asVersion(flow));
        }
        return flows;
    }

    private void checkPublished(
            StoredFlow stored, CatalogSnapshot.FlowVersion live, CatalogSnapshot snapshot, SchemaChanges followed) {
        var following = IndirectChange.of(live.document(), plan, snapshot, followed);
        requireCertain("published flow", stored, following.after());
        following.newProblems().forEach(problem -> misfit("published flow", stored, stored, problem));
        if (stored.isOpenTo(plan.author)) {
            String place = "/flows/" + stored.name();
            following.newWarnings().forEach(warning -> warnings.add(place + warning.path(), warning.message()));
            if (hasUnticked(following, live, snapshot))
                warnings.add(
                        place,
                        "The flow %s has a new version, whose agents don't see what is now marked gdpr. Tick it on their tools if they need it."
                                .formatted(stored.name()));
        }
        if (following.isChanged())
            plan.toPublish.add(
                    new ChangePlan.FlowChange(null, stored, following.after().canonical()));
    }

    /** Whether it has changed by more than the renames alone would change it. */
    private boolean hasUnticked(IndirectChange following, CatalogSnapshot.FlowVersion live, CatalogSnapshot snapshot) {
        if (!following.isChanged() || renames.marked().isEmpty()) return false;
        CheckedFlow renamed =
                IndirectChange.of(live.document(), plan, snapshot, renames).after();
        return !following.after().document().equals(renamed.document());
    }

    private void followInDraft(StoredFlow stored, CatalogSnapshot snapshot, SchemaChanges followed) {
        if (!plan.options.publish() && plan.renames.equals(SchemaChanges.NONE)) return;
        var following = IndirectChange.of(stored.draft(), plan, snapshot, followed);
        if (stored.hasUnpublishedChanges(plan.before)) requireCertain("draft of", stored, following.after());
        if (following.isChanged())
            plan.toDraft.add(
                    new ChangePlan.FlowChange(null, stored, following.after().document()));
    }

    private void checkListed(ChangePlan.FlowChange change, CatalogSnapshot snapshot, Map<String, String> claims) {
        String place = requireNonNull(change.place());
        StoredFlow stored = change.stored();
        CatalogSnapshot.FlowVersion live = plan.live(stored);
        Optional<CheckedFlow> published = Optional.ofNullable(live)
                .map(version -> IndirectChange.settled(TriggerIds.fill(version.document(), List.of()), plan));
        Optional<CheckedFlow> draft = Optional.ofNullable(stored)
                .map(flow -> IndirectChange.settled(
                        TriggerIds.fill(
                                flow.draft(),
                                published.map(CheckedFlow::flow).stream().toList()),
                        plan));
        // What is published outranks the draft here, or a property ticked in a draft could go live with a bundle.
        Optional<Flow> earlier =
                published.filter(_ -> plan.options.publish()).or(() -> draft).map(CheckedFlow::flow);
        JsonNode withIds = TriggerIds.fill(
                change.document(),
                Stream.concat(published.stream(), draft.stream())
                        .map(CheckedFlow::flow)
                        .toList());
        CheckedFlow checked = CheckedFlow.of(withIds, snapshot, renames, earlier);
        JsonNode definition = checked.canonical();

        boolean isLive = live != null
                && live.unreadable() == null
                && Json.same(definition, published.orElseThrow().canonical());
        boolean isDraft = (stored != null && stored.draft().equals(change.document()))
                || draft.filter(old -> Json.same(definition, old.canonical())).isPresent();
        // An export has the live versions of the flows that its flow calls, and those are no reason to touch their
        // drafts.
        boolean unchanged = isLive && (plan.options.publish() || isCalledByAnother(change));
        if (plan.options.publish() && stored != null && stored.isEditedBy(plan.author) && (isDraft || live == null))
            plan.publishedDrafts.add(place);
        if (!unchanged) {
            plan.requireEditor(stored, "flow", checked.flow().name());
            List<Problem> refusals = checked.refusalsFor(
                    plan.author,
                    usable,
                    id -> plan.storedFlows.stream()
                            .noneMatch(other -> other.id().equals(id) && !other.isEditedBy(plan.author)));
            if (!refusals.isEmpty()) {
                throw new Failure(
                        Failure.PERMISSION,
                        refusals.stream()
                                .map(problem -> new Problem(place + problem.path(), problem.message()))
                                .toList());
            }
        }
        checked.errors().forEach(problem -> plan.problems.add(place + problem.path(), problem.message()));
        // What is published already goes on being served, so an export can be applied again.
        checked.mistakes()
                .forEach(mistake -> (isLive ? warnings : plan.problems).add(place + mistake.path(), mistake.message()));
        if (!unchanged)
            checked.uncertainReads().forEach(read -> uncertain(new Problem(place + read.path(), read.message())));
        checked.warnings().forEach(warning -> warnings.add(place + warning.path(), warning.message()));
        if (plan.options.publish()) claimTriggers(checked, place, claims);
        else warnOfUnpublished(checked, place);
        if (unchanged) {
            if (plan.options.publish()) checkPublished(requireNonNull(stored), requireNonNull(live), snapshot, renames);
            followInDraft(requireNonNull(stored), snapshot, renames);
            return;
        }

        var saved = new ChangePlan.FlowChange(place, stored, definition);
        plan.toDraft.add(saved);
        if (plan.options.publish()) plan.toPublish.add(saved);
        if (stored != null && !isDraft && stored.hasUnpublishedChanges(plan.before)) {
            plan.replacedDrafts.add(stored);
            warnings.add(
                    place,
                    "This replaced a draft that had unpublished changes. It can be restored from the flow's Versions.");
        }
    }

    private boolean isCalledByAnother(ChangePlan.FlowChange change) {
        return plan.listedFlows.stream()
                .filter(other -> !other.equals(change))
                .flatMap(other -> Shapes.all(FlowRef.class, new ShapeReader().read(Flow.class, other.document())))
                .anyMatch(called -> called.name().equals(change.name()));
    }

    private void warnOfUnpublished(CheckedFlow draft, String place) {
        Shapes.all(FlowRef.class, draft.flow())
                .filter(called -> !called.name().equals(draft.flow().name())
                        && !plan.before.flows().containsKey(called.name()))
                .forEach(called -> warnings.add(
                        place + draft.placeOf(called),
                        "Publish the flow %s first. Until then, this draft can't run.".formatted(called.name())));
    }

    private void claimTriggers(CheckedFlow checked, String place, Map<String, String> claims) {
        Shapes.all(Trigger.class, checked.flow()).forEach(trigger -> {
            String owner = trigger.claim()
                    .map(claim -> claims.putIfAbsent(claim, checked.flow().name()))
                    .orElse(null);
            if (owner != null)
                plan.problems.add(
                        place + checked.placeOf(trigger) + "/" + trigger.claimSetting(),
                        "The flow %s already serves %s.".formatted(owner, trigger.title()));
        });
    }

    private void requireCertain(String kind, StoredFlow stored, CheckedFlow checked) {
        for (Problem read : checked.uncertainReads()) {
            String why = stored.isOpenTo(plan.author) ? " at %s: %s".formatted(read.path(), read.message()) : ".";
            uncertain(new Problem(
                    "",
                    "The %s %s may read a property that this change takes away%s".formatted(kind, stored.name(), why)));
        }
    }

    private void uncertain(Problem read) {
        if (plan.options.force()) warnings.add(read.path(), read.message());
        else
            misfits.add(new Problem(
                    read.path(), read.message() + " If something else is meant there, save anyway (force=true)."));
    }

    private void misfit(String kind, Named named, Shareable shared, Problem problem) {
        String why = shared.isOpenTo(plan.author) ? " at %s: %s".formatted(problem.path(), problem.message()) : ".";
        misfits.add(new Problem("", "The %s %s would no longer work%s".formatted(kind, named.name(), why)));
    }
}
