package dev.sluice.catalog.publish;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.UsableResources;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.Shapes;
import dev.sluice.value.shape.UnknownKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Checks the flows that a plan lists and those that it affects, and notes in the plan which get a new version or draft. */
final class FlowChangeValidator {
    private final ChangePlan plan;
    private final UsableResources usable;
    private final SchemaChanges renames;
    private final CatalogSnapshot snapshot;

    /** For each address that a trigger serves, its flow's name. */
    private final Map<String, String> claims = new HashMap<>();

    /** @param plan with its classes in their final form */
    FlowChangeValidator(ChangePlan plan, UsableResources usable) {
        this.plan = plan;
        this.usable = usable;
        snapshot = plan.snapshotWith(plan.listedFlows);
        renames = plan.renames.between(plan.before.schema(), snapshot.schema());
    }

    void run(ImpactAnalysis impact) {
        // A flow can be handed a class's objects without ever naming the class.
        boolean reachesAll = renames.changesProperties() || !renames.marked().isEmpty();
        List<StoredFlow> listed = plan.listedFlows.stream()
                .map(ChangePlan.FlowChange::stored)
                .filter(Objects::nonNull)
                .toList();

        for (StoredFlow stored : plan.storedFlows) {
            if (plan.deletedFlows.contains(stored)) continue;
            CatalogSnapshot.FlowVersion live = plan.before.flows().get(stored.name());
            Function<JsonNode, IndirectChange> follow = following(renames.unticking());
            if (live != null
                    && !plan.retiredFlows.contains(stored)
                    && (!listed.contains(stored) || !plan.options.publish())) {
                live.flow().actions().stream()
                        .flatMap(action -> action.triggers().stream())
                        .flatMap(trigger -> trigger.claim().stream())
                        .forEach(claim -> claims.put(claim, stored.name()));
                // One that only lacks a plug-in goes back into service by itself, so it has to follow the change too.
                Unreadable unreadable = live.unreadable();
                if (plan.options.publish()
                        && (unreadable == null || unreadable.needsPlugin())
                        && (reachesAll || impact.reaches(live.flow()))) checkPublished(stored, live, follow);
            }
            if (!listed.contains(stored) && (reachesAll || impact.reaches(stored.draft())))
                followInDraft(stored, follow);
        }
        plan.listedFlows.forEach(this::checkListed);
    }

    /** For one flow. Its draft is mostly its live version, and is then not checked again. */
    private Function<JsonNode, IndirectChange> following(SchemaChanges followed) {
        // By text, as equal JSON may have its keys in another order, which a draft keeps.
        Map<String, IndirectChange> known = new HashMap<>();
        return document ->
                known.computeIfAbsent(Json.text(document), _ -> IndirectChange.of(document, plan, snapshot, followed));
    }

    private void checkPublished(
            StoredFlow stored, CatalogSnapshot.FlowVersion live, Function<JsonNode, IndirectChange> follow) {
        IndirectChange indirect = follow.apply(live.document());
        requireCertain("published flow", stored, indirect.after());
        indirect.newProblems()
                .forEach(problem -> plan.breaks(
                        "published flow",
                        stored.name(),
                        stored,
                        indirect.after().places(),
                        problem));
        if (stored.isOpenTo(plan.author)) {
            String place = "/flows/" + stored.name();
            plan.warnings.addAll(place, indirect.newWarnings());
            if (hasUnticked(indirect, live))
                plan.warnings.add(
                        place,
                        "The flow %s has a new version, whose agents don't see what is now marked gdpr. Tick it on their tools if they need it."
                                .formatted(stored.name()));
        }
        Shapes.all(UnknownKind.class, indirect.after().flow())
                .forEach(part -> requireNoMarkedProperty(stored, indirect.after(), part));
        if (indirect.isChanged())
            plan.toPublish.add(new ChangePlan.FlowChange(
                    null,
                    stored,
                    live.unreadable() == null
                            ? indirect.after().canonical()
                            : indirect.after().document()));
    }

    /** An agent inside a node of an unknown type can't be checked, so a property can't be unticked there. */
    private void requireNoMarkedProperty(StoredFlow stored, CheckedFlow flow, UnknownKind part) {
        part.json().findValues("properties").stream()
                .flatMap(JsonNode::valueStream)
                .map(Json::spliced)
                .filter(name -> renames.marked().values().stream().anyMatch(names -> names.contains(name)))
                .findFirst()
                .ifPresent(name -> plan.breaks(
                        "published flow",
                        stored.name(),
                        stored,
                        flow.places(),
                        new Problem(
                                flow.placeOf(part),
                                "An agent in it may see %s, which can't be unticked now. %s"
                                        .formatted(name, part.missing().getMessage()))));
    }

    /** Whether it has changed by more than the renames alone would change it. */
    private boolean hasUnticked(IndirectChange indirect, CatalogSnapshot.FlowVersion live) {
        if (!indirect.isChanged() || renames.marked().isEmpty()) return false;
        CheckedFlow renamed =
                IndirectChange.of(live.document(), plan, snapshot, renames).after();
        return !indirect.after().document().equals(renamed.document());
    }

    private void followInDraft(StoredFlow stored, Function<JsonNode, IndirectChange> follow) {
        if (!plan.options.publish() && plan.renames.equals(SchemaChanges.NONE)) return;
        IndirectChange indirect = follow.apply(stored.draft());
        if (!stored.isRetired() && stored.hasUnpublishedChanges(plan.before))
            requireCertain("draft of", stored, indirect.after());
        if (indirect.isChanged())
            plan.toDraft.add(
                    new ChangePlan.FlowChange(null, stored, indirect.after().document()));
    }

    private void checkListed(ChangePlan.FlowChange change) {
        String place = requireNonNull(change.place());
        StoredFlow stored = change.stored();
        CatalogSnapshot.FlowVersion live = plan.live(stored);
        Optional<CheckedFlow> published = Optional.ofNullable(plan.lastVersion(stored))
                .map(version -> IndirectChange.checkedBefore(TriggerIds.fill(version.document(), List.of()), plan));
        Optional<CheckedFlow> draft = Optional.ofNullable(stored)
                .map(flow -> IndirectChange.checkedBefore(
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
        CheckedFlow checked =
                CheckedFlow.of(withIds, snapshot, PresentAccess.unticking(renames, plan, change), earlier);
        boolean isSound = checked.errors().isEmpty();
        JsonNode definition = isSound
                ? checked.canonical()
                : checked.document().isObject()
                        ? Json.copy(checked.document()).without("renamedFrom")
                        : checked.document();

        boolean isLive = live != null
                && live.unreadable() == null
                && Json.same(definition, published.orElseThrow().canonical());
        boolean isDraft = (stored != null && stored.draft().equals(change.document()))
                || draft.filter(old -> Json.same(
                                definition, isSound && old.errors().isEmpty() ? old.canonical() : old.document()))
                        .isPresent();
        // An export includes the live versions of the flows that it calls. Their drafts must stay as they are.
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
                        refusals.stream().map(problem -> problem.under(place)).toList());
            }
        }
        // A draft is saved whatever is wrong with it, as in the designer.
        (plan.options.publish() ? plan.problems : plan.warnings).addAll(place, checked.errors());
        // What is published already goes on being served, so an export can be applied again.
        (isLive || !plan.options.publish() ? plan.warnings : plan.problems).addAll(place, checked.mistakes());
        if (!unchanged) checked.uncertainReads().forEach(read -> uncertain(read.under(place)));
        plan.warnings.addAll(place, checked.warnings());
        if (plan.options.publish()) claimTriggers(checked, place);
        else warnOfUnpublished(checked, place);
        if (unchanged) {
            Function<JsonNode, IndirectChange> follow = following(renames);
            if (plan.options.publish()) checkPublished(requireNonNull(stored), requireNonNull(live), follow);
            followInDraft(requireNonNull(stored), follow);
            return;
        }

        var saved = new ChangePlan.FlowChange(place, stored, definition);
        plan.toDraft.add(saved);
        if (plan.options.publish()) plan.toPublish.add(saved);
        if (stored != null && stored.differsFrom(plan.lastVersion(stored)) && !isDraft) {
            plan.replacedDrafts.add(stored);
            plan.warnings.add(
                    place,
                    "This replaces a draft that has unpublished changes. That one can be restored from the flow's Versions.");
        }
    }

    private boolean isCalledByAnother(ChangePlan.FlowChange change) {
        return plan.listedFlows.stream()
                .filter(other -> !other.equals(change))
                .flatMap(other -> Shapes.all(FlowRef.class, other.read()))
                .anyMatch(called -> called.name().equals(change.name()));
    }

    private void warnOfUnpublished(CheckedFlow draft, String place) {
        Shapes.all(FlowRef.class, draft.flow())
                .filter(called -> !called.name().equals(draft.flow().name())
                        && !plan.before.flows().containsKey(called.name()))
                .forEach(called -> plan.warnings.add(
                        place + draft.placeOf(called),
                        "Publish the flow %s first. Until then, this draft can't run.".formatted(called.name())));
    }

    private void claimTriggers(CheckedFlow checked, String place) {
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
            uncertain(plan.elsewhere(
                    "The %s %s may read a property that this change takes away".formatted(kind, stored.name()),
                    stored,
                    checked.places(),
                    read));
        }
    }

    private void uncertain(Problem read) {
        if (plan.options.force()) plan.warnings.add(read);
        else
            plan.conflicts.add(new Problem(
                            read.path(),
                            read.message() + " You can save all the same if something else is meant there.",
                            Problem.Code.NEEDS_FORCE)
                    .advising(read.apiAdvice()));
    }
}
