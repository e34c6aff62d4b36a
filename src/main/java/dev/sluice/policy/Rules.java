package dev.sluice.policy;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.RULES;
import static java.util.stream.Collectors.toSet;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.FlowRows;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.approval.GeneralRule;
import dev.sluice.flow.approval.GeneralRule.RuleInForce;
import dev.sluice.flow.approval.Rule;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.RulesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Flat;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The rules that admins set for every agent or for one flow's, and those that agents propose. */
@Service
public class Rules {
    private static final String UNREADABLE =
            "A stored rule for this tool can't be read. An admin must save it again or delete it.";
    private static final int MAX_RULES = 1_000;
    private static final int MAX_PROPOSED = 20;
    private static final int LATEST_RUNS = 10_000;

    public record NewRule(
            @Help("Left out, it holds in every flow.") @Nullable
            String flow,

            @Flat GeneralRule rule) {}

    /**
     * A rule as it is listed. It may name a function or a role that doesn't exist yet, which the last two fields show.
     *
     * @param proposedIn the run whose agent proposed it. Until it is accepted, it has no effect
     * @param recentlyCalled whether one of the latest runs has called a function that it covers
     * @param vacantRoles those of its approvers that nobody has
     */
    public record Listed(
            UUID id,
            @Nullable String flow,
            String tool,
            String when,
            Rule.Effect effect,
            @Nullable String message,
            List<String> approvers,
            @Nullable UUID proposedIn,
            @Nullable String reason,
            boolean recentlyCalled,
            List<String> vacantRoles) {
        /** Leaves out what changes although nobody edits the rule. */
        public Listed withoutWarnings() {
            return new Listed(id, flow, tool, when, effect, message, approvers, proposedIn, reason, true, List.of());
        }
    }

    private record InForce(@Nullable UUID flow, GeneralRule rule) {}

    private final Database database;
    private final Cluster cluster;
    private final Notifications notifications;
    private final RuleChecks checks;
    private volatile List<InForce> inForce;

    Rules(Database database, Cluster cluster, Notifications notifications, RuleChecks checks) {
        this.checks = checks;
        this.database = database;
        this.cluster = cluster;
        this.notifications = notifications;
        Stream.of(Cluster.Topic.POLICY, Cluster.Topic.CATALOG).forEach(topic -> cluster.onChange(topic, this::reload));
        inForce = load();
    }

    private synchronized void reload() {
        inForce = load();
    }

    private List<InForce> load() {
        return database.sql()
                .selectFrom(RULES)
                .where(RULES.PROPOSED_IN.isNull())
                .orderBy(RULES.ID)
                .fetch()
                .map(row -> {
                    GeneralRule rule = read(row);
                    if (parse(Database.json(row.getDefinition())).isEmpty())
                        notifications.tellAdminsOnce(
                                "A rule can't be read",
                                "The rule %s blocks all calls to %s until you save it again or delete it. It is stored as %s"
                                        .formatted(
                                                row.getId(),
                                                rule.tool(),
                                                row.getDefinition().data()),
                                "settings?tab=rules");
                    return new InForce(row.getFlowId(), rule);
                });
    }

    /** A rule that can't be read blocks every call that it may have been meant for, like a rule that can't be evaluated. */
    static GeneralRule read(RulesRecord row) {
        JsonNode stored = Database.json(row.getDefinition());
        return parse(stored)
                .orElseGet(() -> new GeneralRule(
                        stored.path("tool").stringValue("*"), "{{ true }}", Rule.Effect.BLOCK, UNREADABLE, List.of()));
    }

    private static Optional<GeneralRule> parse(JsonNode stored) {
        try {
            return Optional.of(Shapes.read(GeneralRule.class, stored));
        } catch (Failure _) {
            return Optional.empty();
        }
    }

    /** The rules for a call to a function with any of these names. A flow's rules also apply in the flows that it calls. */
    public List<RuleInForce> on(List<String> names, List<UUID> flows) {
        return inForce.stream()
                .filter(one -> (one.flow() == null || flows.contains(one.flow()))
                        && names.stream().anyMatch(one.rule()::covers))
                .map(one -> new RuleInForce(one.rule(), checks.argumentsFor(one.rule(), one.flow())))
                .toList();
    }

    public List<Listed> list(User caller) {
        caller.requireAdmin("list rules");
        return find(DSL.noCondition());
    }

    /** The functions that agents have called in the latest runs. Only a run can tell what they are called. */
    public List<String> recentFunctions(User caller) {
        caller.requireAdmin("list rules");
        return recentFunctions();
    }

    private List<String> recentFunctions() {
        return database.sql()
                .fetch(
                        "select distinct unnest(tools) from (select tools from runs order by id desc limit ?) latest order by 1",
                        LATEST_RUNS)
                .getValues(0, String.class);
    }

    private List<Listed> find(Condition which) {
        List<String> called = recentFunctions();
        Set<String> held = Users.people(database.sql(), DSL.noCondition()).stream()
                .flatMap(person -> person.roles().stream())
                .collect(toSet());
        return database.sql()
                .select(RULES, FLOWS.NAME)
                .from(RULES)
                .leftJoin(FLOWS)
                .on(FLOWS.ID.eq(RULES.FLOW_ID))
                .where(which)
                .orderBy(RULES.ID)
                .fetch(found -> {
                    RulesRecord row = found.value1();
                    GeneralRule rule = read(row);
                    return new Listed(
                            row.getId(),
                            found.value2(),
                            rule.tool(),
                            rule.when(),
                            rule.effect(),
                            rule.message(),
                            rule.approvers(),
                            row.getProposedIn(),
                            row.getReason(),
                            called.stream().anyMatch(rule::covers),
                            rule.approvers().stream()
                                    .filter(role -> !held.contains(role))
                                    .toList());
                });
    }

    public Listed add(User caller, NewRule given) {
        return write(caller, Ids.at(Ids.now()), given, (sql, row) -> {
            if (sql.fetchCount(RULES, RULES.PROPOSED_IN.isNull()) >= MAX_RULES)
                throw Failure.limit("There can be at most %s.".formatted(Texts.count(MAX_RULES, "rule")));
            return sql.executeInsert(row);
        });
    }

    /** Replacing a proposed rule also puts it in force. */
    public Listed replace(User caller, UUID id, NewRule given) {
        return write(caller, id, given, DSLContext::executeUpdate);
    }

    private Listed write(User caller, UUID id, NewRule given, BiFunction<DSLContext, RulesRecord, Integer> statement) {
        caller.requireAdmin("change rules");
        GeneralRule rule = given.rule().checked();
        String flow = given.flow();
        UUID flowId = flow == null ? null : FlowRows.idOf(database.sql(), flow);
        checks.require(rule, flowId, recentFunctions());
        cluster.change(Cluster.Topic.POLICY, sql -> {
            if (statement.apply(sql, new RulesRecord(id, flowId, Database.json(ShapeWriter.write(rule)), null, null))
                    == 0) throw Failure.notFound("rule", id);
            return Audit.add(sql, caller.name(), Audit.Action.RULE_SET, id, rule + (flow == null ? "" : " in " + flow));
        });
        return find(RULES.ID.eq(id)).getFirst();
    }

    public Listed accept(User caller, UUID id) {
        caller.requireAdmin("change rules");
        cluster.change(Cluster.Topic.POLICY, sql -> {
            RulesRecord row = sql.update(RULES)
                    .setNull(RULES.PROPOSED_IN)
                    .setNull(RULES.REASON)
                    .where(RULES.ID.eq(id), RULES.PROPOSED_IN.isNotNull())
                    .returning()
                    .fetchOptional()
                    .orElseThrow(() -> Failure.notFound("proposed rule", id));
            checks.require(read(row), row.getFlowId(), List.of());
            return Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.RULE_ACCEPTED,
                    id,
                    read(row).toString());
        });
        return find(RULES.ID.eq(id)).getFirst();
    }

    /** Deleting a proposed rule rejects it. */
    public void delete(User caller, UUID id) {
        caller.requireAdmin("change rules");
        cluster.change(Cluster.Topic.POLICY, sql -> {
            RulesRecord row = sql.deleteFrom(RULES)
                    .where(RULES.ID.eq(id))
                    .returning()
                    .fetchOptional()
                    .orElseThrow(() -> Failure.notFound("rule", id));
            // A proposed rule is not quoted in the audit log, as a model wrote it and it may quote a conversation.
            return row.getProposedIn() != null
                    ? Audit.add(sql, caller.name(), Audit.Action.RULE_REJECTED, id, "")
                    : Audit.add(
                            sql,
                            caller.name(),
                            Audit.Action.RULE_DELETED,
                            id,
                            read(row).toString());
        });
    }

    /** Proposes a rule for that flow alone. It is stored only if the transaction commits. */
    public void propose(
            DSLContext transaction, UUID run, CatalogSnapshot.FlowVersion flow, GeneralRule rule, String reason) {
        List<RulesRecord> known = transaction.fetch(RULES, RULES.FLOW_ID.eq(flow.flowId()));
        if (known.stream().map(Rules::read).anyMatch(other -> other.toString().equals(rule.toString())))
            throw Failure.conflict("That rule has been proposed already.");
        if (known.stream().filter(row -> row.getProposedIn() != null).count() >= MAX_PROPOSED)
            throw Failure.limit("%d proposals for this flow are waiting already.".formatted(MAX_PROPOSED));
        if (!transaction.fetchExists(FLOWS, FLOWS.ID.eq(flow.flowId())))
            throw Failure.conflict("This flow has been deleted.");
        transaction.executeInsert(new RulesRecord(
                Ids.at(Ids.now()),
                flow.flowId(),
                Database.json(ShapeWriter.write(rule)),
                run,
                Texts.shorten(reason.replace('\0', ' '), 1_000)));
        notifications.add(
                transaction,
                Users.admins(transaction),
                "An agent of %s proposes a rule".formatted(flow.flow().name()),
                "It has no effect until you accept it.",
                "settings?tab=rules");
    }
}
