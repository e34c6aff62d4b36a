package dev.sluice.policy;

import static dev.sluice.server.jooq.Tables.RULES;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.publish.PublishListener;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.approval.AgentFunctions;
import dev.sluice.flow.approval.GeneralRule;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.check.NameTypes;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.script.CodeAnalysis;
import dev.sluice.script.Expression;
import dev.sluice.script.StaticType;
import dev.sluice.script.Template;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.RulesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Checks admins' rules against the published flows, as a rule that names a missing function or argument would stop nothing. */
@Service
record RuleChecks(Catalog catalog) implements PublishListener {

    /**
     * A rule may be meant for a function that will exist later, so only obvious mistakes are refused.
     *
     * @param called the functions that runs have called lately
     */
    void require(GeneralRule rule, @Nullable UUID flow, List<String> called) {
        AgentFunctions all = functionsIn(flow);
        AgentFunctions covered = all.coveredBy(rule);
        List<String> names =
                Stream.concat(all.names().stream(), called.stream()).distinct().toList();
        var problems = new Problems();
        if (names.stream().noneMatch(rule::covers)) {
            List<String> similar =
                    names.stream().filter(name -> isTypoOf(rule.tool(), name)).toList();
            if (!similar.isEmpty()
                    || (flow != null && all.isComplete() && !all.tools().isEmpty() && !rule.hasWildcard()))
                problems.add(
                        "/tool",
                        "No agent has a function %s. %s If it is new, publish its flow first."
                                .formatted(
                                        Json.quoted(rule.tool()),
                                        Texts.choices(similar.isEmpty() ? all.names() : similar)));
        }
        boolean areKnown = !covered.tools().isEmpty() && (all.isComplete() || !rule.hasWildcard());
        StaticType call = Rule.callType(
                Optional.of(names).filter(_ -> flow != null && areKnown && all.isComplete()),
                Optional.of(covered.arguments()),
                Optional.empty());
        Map.of("/when", rule.when(), "/message", requireNonNullElse(rule.message(), ""))
                .forEach((place, text) -> Template.expressionsIn(Json.of(text))
                        .map(expression -> analysis(expression, call))
                        .forEach(analysis -> {
                            Rule.unknownFunction(analysis, call).ifPresent(why -> problems.add(place, why));
                            analysis.reads().stream()
                                    .filter(read -> areKnown
                                            || !isArgument(read)
                                            || covered.arguments().stream()
                                                    .anyMatch(name -> isTypoOf(read.name(), name)))
                                    .forEach(read -> read.mistake().ifPresent(why -> problems.add(place, why)));
                        }));
        if (Template.parsed(Json.of(rule.when()))
                .filter(when -> !when.isOneBinding())
                .isPresent())
            problems.add("/when", "This is always text. Put the whole condition inside one pair of braces.");
        problems.throwAs(Failure.VALIDATION);
    }

    /** A pattern covers functions that have different arguments, and a rule may read any of those. */
    List<String> argumentsFor(GeneralRule rule, @Nullable UUID flow) {
        return rule.hasWildcard() && rule.when().contains("input")
                ? functionsIn(flow).coveredBy(rule).arguments()
                : List.of();
    }

    private AgentFunctions functionsIn(@Nullable UUID flow) {
        CatalogSnapshot snapshot = catalog.snapshot();
        if (flow == null) return AgentFunctions.of(snapshot);
        return snapshot.flows().values().stream()
                .filter(version -> version.flowId().equals(flow))
                .findFirst()
                .map(version -> AgentFunctions.of(snapshot, version))
                .orElse(new AgentFunctions(List.of(), false));
    }

    private static CodeAnalysis analysis(Expression expression, StaticType call) {
        return expression.analysis(name -> name.equals(Rule.CALL) ? call : NameTypes.builtIn(name));
    }

    private static boolean isArgument(CodeAnalysis.Read read) {
        return read.owner() instanceof StaticType.Declared object
                && object.title().equals(Rule.INPUT);
    }

    /** For a pattern, only the text before its * is compared. */
    private static boolean isTypoOf(String typed, String name) {
        int star = typed.indexOf('*');
        if (star >= 0)
            return star > 4
                    && IntStream.rangeClosed(star - 1, star + 1)
                            .anyMatch(length -> isTypoOf(typed.substring(0, star), Texts.head(name, length)));
        return Texts.isTypoOf(typed, name);
    }

    /** Rules match functions by name, so this warns of a renamed function that its rule would no longer cover. */
    @Override
    public List<String> objections(DSLContext transaction, CatalogSnapshot before, CatalogSnapshot after) {
        List<RulesRecord> rows = transaction.fetch(RULES, RULES.PROPOSED_IN.isNull());
        if (rows.isEmpty()) return List.of();
        Set<UUID> ruled = rows.stream().map(RulesRecord::getFlowId).collect(toSet());
        Map<UUID, CatalogSnapshot.FlowVersion> earlier = new HashMap<>();
        before.flows().values().forEach(version -> earlier.put(version.flowId(), version));

        List<String> doubts = new ArrayList<>();
        for (CatalogSnapshot.FlowVersion now : after.flows().values()) {
            CatalogSnapshot.FlowVersion was = earlier.get(now.flowId());
            if (was == null
                    || (!now.isDraft() && !ruled.contains(now.flowId()))
                    || before.outage(was).isPresent()) continue;
            List<GeneralRule> rules = rows.stream()
                    .filter(row -> row.getFlowId() == null || row.getFlowId().equals(now.flowId()))
                    .map(Rules::read)
                    .toList();
            List<String> had = AgentFunctions.of(before, was).names();
            List<String> has = AgentFunctions.of(after, now).names();
            List<String> added =
                    has.stream().filter(name -> !had.contains(name)).toList();
            if (added.isEmpty()) continue;
            had.stream()
                    .filter(name -> !has.contains(name) && leavesARule(name, added, rules))
                    .forEach(gone -> doubts.add(
                            "An admin's rule covers the function %s, which the agents of %s lose, and none of their new ones: %s. If it is renamed, first have an admin add the same rule for the new name with a * after it."
                                    .formatted(gone, now.flow().name(), Texts.shorten(String.join(", ", added), 200))));
        }
        return doubts;
    }

    private static boolean leavesARule(String gone, List<String> added, List<GeneralRule> rules) {
        return rules.stream()
                .filter(rule -> rule.effect() != Rule.Effect.TAG && rule.covers(gone))
                .anyMatch(rule -> rules.stream()
                        .noneMatch(other -> other.effect() == rule.effect()
                                && other.when().equals(rule.when())
                                && added.stream().anyMatch(other::covers)));
    }

    /**
     * Makes rules follow renamed properties. Those are a data tool's arguments, so a flow with such a tool is published again when they are
     * renamed.
     */
    @Override
    public void published(
            DSLContext transaction,
            CatalogSnapshot.@Nullable FlowVersion before,
            CatalogSnapshot.FlowVersion after,
            SchemaChanges renames) {
        if (renames.properties().isEmpty()) return;
        for (RulesRecord row : transaction.selectFrom(RULES).forUpdate().fetch()) {
            GeneralRule rule = Rules.read(row);
            AgentFunctions covered = functionsIn(row.getFlowId()).coveredBy(rule);
            StaticType call = Rule.callType(Optional.empty(), Optional.of(List.of()), Optional.empty());
            JsonNode followed = Template.rewriting(ShapeWriter.write(rule), expression -> {
                CodeAnalysis analysis = analysis(expression, call);
                Map<CodeAnalysis.Read, String> newNames = new HashMap<>();
                analysis.reads().stream()
                        .filter(read -> isArgument(read) && read.start() >= 0)
                        .forEach(
                                read -> newName(read.name(), covered, renames).ifPresent(to -> newNames.put(read, to)));
                return analysis.renaming(expression.source(), newNames);
            });
            row.setDefinition(Database.json(followed));
            if (!followed.equals(ShapeWriter.write(rule))) row.store();
        }
    }

    private static Optional<String> newName(String argument, AgentFunctions covered, SchemaChanges renames) {
        Set<String> names = covered.tools().stream()
                .filter(tool -> tool.arguments().contains(argument))
                .map(tool -> tool.objectClass()
                        .map(name -> renames.properties().get(renames.classes().getOrDefault(name, name)))
                        .map(renamed -> renamed.get(argument))
                        .orElse(argument))
                .collect(toSet());
        if (names.size() > 1)
            throw Failure.conflict(
                    "An admin's rule reads %s of this class's tools and of others too, so it can't follow the rename. Have an admin split it by tool first."
                            .formatted(argument));
        return names.stream().findFirst();
    }

    @Override
    public void deleting(DSLContext transaction, UUID flow) {}
}
