package dev.sluice.catalog.publish;

import dev.sluice.access.UsableResources;
import dev.sluice.access.Users;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Need;
import dev.sluice.catalog.Needs;
import dev.sluice.flow.app.Apps;
import dev.sluice.script.Env;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import dev.sluice.value.shape.UnknownKind;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.jooq.DSLContext;

/** Notes all that a bundle needs and its author can't use here. */
record MissingNeeds(DSLContext sql, ChangePlan plan, UsableResources usable) {
    private static final int MAX = 500;

    void note(Bundle bundle) {
        SortedMap<Need, Set<Needs.Part>> needs = Needs.of(bundle.models(), bundle.classes(), bundle.flows());
        bundle.needs().stream()
                .filter(need -> need.kind() != Need.Kind.PLUGIN)
                .limit(MAX)
                .forEach(need -> needs.putIfAbsent(need, Set.of()));
        needs.values().removeIf(users -> !users.isEmpty() && users.stream().allMatch(this::isLeftModel));
        Set<String> unknownTypes = bundle.flows().stream()
                .flatMap(flow -> Shapes.all(UnknownKind.class, flow))
                .map(UnknownKind::typeName)
                .collect(Collectors.toSet());
        needs.entrySet().stream()
                .filter(need -> !isMet(need.getKey(), unknownTypes))
                .limit(MAX)
                .forEach(need -> plan.report.missing.add(describe(need.getKey(), need.getValue())));
    }

    /** One that stays as it is here, or that only an admin could change, takes nothing that the bundle names for it. */
    private boolean isLeftModel(Needs.Part part) {
        return part.kind() == BundlePart.MODEL
                && !(plan.author.isAdmin() && plan.places.containsKey(plan.models.get(part.name())));
    }

    /** What is not shared with the author counts as missing, so nobody learns from a plan what exists. */
    private boolean isMet(Need need, Set<String> unknownTypes) {
        String name = need.name();
        return switch (need.kind()) {
            case ENV -> plan.before.env().names().contains(name);
            case SECRET -> usable.secretsFor(plan.author).contains(name);
            case CONNECTION -> usable.apiConnectionsFor(plan.author).contains(name);
            case MCP_SERVER -> usable.mcpServersFor(plan.author).contains(name);
            case DATABASE -> usable.databasesFor(plan.author).contains(name);
            case ACCOUNT -> usable.accountsFor(plan.author).contains(name);
            case USER ->
                UsableResources.mayPin(plan.author, "@" + name)
                        && Users.isWord(name)
                        && Users.find(sql, name).isPresent();
            case MODEL -> plan.models.containsKey(name);
            case PLUGIN -> !unknownTypes.contains(name);
            case APP -> Apps.find(name).isPresent();
            case CLASS -> plan.classes.containsKey(name);
            case FLOW -> plan.before.flows().containsKey(name);
        };
    }

    private ApplyResult.Missing describe(Need need, Set<Needs.Part> users) {
        String subject = "The %s %s%s"
                .formatted(
                        need.kind().noun(),
                        need.kind() == Need.Kind.ENV ? Env.NAME + "." : "",
                        Texts.shorten(need.name(), 100));
        return new ApplyResult.Missing(
                need.kind(),
                need.name(),
                users.stream().map(Needs.Part::toString).toList(),
                plan.author.isAdmin()
                        ? "%s is missing. %s".formatted(subject, need.kind().advice())
                        : "%s is missing, or is not shared with you. Ask an admin.".formatted(subject));
    }

    /**
     * A project goes live whole, so it is refused while something that it changes would fail for want of a need. Any other bundle may be
     * applied before its secrets are set, and going back is never held up.
     */
    static void requireForProject(ChangePlan plan) {
        if (plan.project == null || plan.project.restores() != null || !plan.options.publish() || plan.options.force())
            return;
        // Anyone else has been refused already if they may not use something.
        if (!plan.author.isAdmin()) return;
        Set<String> changed = new PlannedChanges(plan, false)
                .list().stream()
                        .map(change -> new Needs.Part(change.kind(), change.name()).toString())
                        .collect(Collectors.toSet());
        List<Problem> reasons = plan.report.missing.stream()
                // Validation has refused these already, and force doesn't help.
                .filter(one -> one.kind() != Need.Kind.ACCOUNT
                        && one.kind() != Need.Kind.ENV
                        && !Collections.disjoint(one.usedBy(), changed))
                .map(one -> new Problem("", one.message()))
                .toList();
        if (!reasons.isEmpty())
            plan.report.refuseUnlessForced(reasons, "Set up what is missing first, or publish all the same.");
    }
}
