package dev.sluice.policy;

import static dev.sluice.server.jooq.Tables.ALLOWANCES;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.publish.PublishListener;
import dev.sluice.flow.CallGraph;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Node;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.model.Model;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.AllowancesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Which models roles, users and flows may use, and how much of them. Only admins change these. */
@Service
public class Allowances implements PublishListener {
    public record Listed(Allowance.Of of, String name, Allowance allowance) {}

    /** @param id a role's name, or the id of a user or a flow, so that renaming one doesn't escape its allowance */
    private record Subject(Allowance.Of of, String id) {}

    private final Database database;
    private final Cluster cluster;
    private final Users users;
    private final Notifications notifications;
    private final Catalog catalog;
    private volatile Map<Subject, Allowance> all;

    Allowances(Database database, Cluster cluster, Users users, Catalog catalog, Notifications notifications) {
        this.notifications = notifications;
        this.catalog = catalog;
        this.database = database;
        this.cluster = cluster;
        this.users = users;
        Stream.of(Cluster.Topic.POLICY, Cluster.Topic.CATALOG).forEach(topic -> cluster.onChange(topic, this::reload));
        all = load();
    }

    private synchronized void reload() {
        all = load();
    }

    private Map<Subject, Allowance> load() {
        Map<Subject, Allowance> loaded = new HashMap<>();
        for (AllowancesRecord row : database.sql()
                .fetch(
                        ALLOWANCES,
                        ALLOWANCES.KIND.in(Stream.of(Allowance.Of.values())
                                .map(Object::toString)
                                .toList()))) {
            var subject = new Subject(Allowance.Of.parse(row.getKind()), row.getSubject());
            loaded.put(subject, read(subject, row));
        }
        return loaded;
    }

    /** An allowance that can't be read allows no model, as ignoring it would lift its limits. */
    private Allowance read(Subject subject, AllowancesRecord row) {
        try {
            return Shapes.read(Allowance.class, Database.json(row.getDefinition()));
        } catch (Failure _) {
            notifications.tellAdminsOnce(
                    "The allowance of the %s %s can't be read".formatted(subject.of(), nameOf(subject)),
                    "It allows no model until you save it again or delete it. It is stored as "
                            + row.getDefinition().data(),
                    "settings?tab=allowances");
            return new Allowance(List.of(), null, null, false);
        }
    }

    public List<Listed> list(User caller) {
        caller.requireAdmin("list allowances");
        return all.entrySet().stream()
                .map(one -> new Listed(one.getKey().of(), nameOf(one.getKey()), one.getValue()))
                .sorted(Comparator.comparing(Listed::of).thenComparing(Listed::name, String.CASE_INSENSITIVE_ORDER))
                .toList();
    }

    private String nameOf(Subject subject) {
        return switch (subject.of()) {
            case ROLE -> subject.id();
            case USER -> users.get(UUID.fromString(subject.id())).name();
            case FLOW -> nameOfFlow(UUID.fromString(subject.id()));
        };
    }

    String nameOfFlow(UUID id) {
        return database.sql()
                .select(FLOWS.NAME)
                .from(FLOWS)
                .where(FLOWS.ID.eq(id))
                .fetchOptional(FLOWS.NAME)
                .orElse("(deleted)");
    }

    private Subject subject(User caller, Allowance.Of of, String name) {
        caller.requireAdmin("change allowances");
        return new Subject(
                of,
                switch (of) {
                    case ROLE -> Users.requireWords(List.of(name)).getFirst();
                    case USER -> users.named(caller, name).id().toString();
                    case FLOW -> FlowRows.idOf(database.sql(), name).toString();
                });
    }

    public Listed put(User caller, Allowance.Of of, String name, Allowance allowance) {
        Subject subject = subject(caller, of, name);
        if (of == Allowance.Of.FLOW && allowance.mayLowerApprovals())
            throw Failure.validation("It is a role or a user that may lower approvals, and not a flow.");
        BigDecimal tokens = allowance.maxTokens();
        if (tokens != null && tokens.stripTrailingZeros().scale() > 0)
            throw Failure.validation("maxTokens must be a whole number.");
        if (allowance.maxCost() != null)
            modelsUnder(of, name, allowance)
                    .filter(model -> !model.hasPrice())
                    .findFirst()
                    .ifPresent(model -> {
                        throw Failure.validationAt("/maxCost", model.whyUncounted("maxCost"));
                    });
        var row = new AllowancesRecord(of.toString(), subject.id(), Database.json(ShapeWriter.write(allowance)));
        cluster.change(Cluster.Topic.POLICY, sql -> {
            sql.insertInto(ALLOWANCES).set(row).onDuplicateKeyUpdate().set(row).execute();
            return Audit.add(sql, caller.name(), Audit.Action.ALLOWANCE_SET, of + " " + name, allowance.toString());
        });
        return new Listed(of, name, allowance);
    }

    /** The models that it is known to apply to: those that the flow uses, or those that it lists. */
    private Stream<Model> modelsUnder(Allowance.Of of, String name, Allowance allowance) {
        CatalogSnapshot snapshot = catalog.snapshot();
        if (of != Allowance.Of.FLOW)
            return snapshot.models().values().stream()
                    .filter(model -> allowance.models() != null && allowance.allows(model));
        return Optional.ofNullable(snapshot.flows().get(name)).stream()
                .flatMap(version -> CallGraph.actionsOf(snapshot, version))
                .flatMap(action -> CallGraph.from(action).stream())
                .flatMap(action -> Node.enabledParts(action.action())
                        .filter(ModelRef.class::isInstance)
                        .map(ModelRef.class::cast)
                        .flatMap(model -> model.in(action).stream()))
                .filter(allowance::allows);
    }

    public void delete(User caller, Allowance.Of of, String name) {
        Subject subject = subject(caller, of, name);
        cluster.change(Cluster.Topic.POLICY, sql -> {
            if (delete(sql, subject) == 0) throw Failure.notFound("allowance of the " + of, name);
            return Audit.add(sql, caller.name(), Audit.Action.ALLOWANCE_DELETED, of + " " + name, "");
        });
    }

    private static int delete(DSLContext sql, Subject subject) {
        return sql.deleteFrom(ALLOWANCES)
                .where(ALLOWANCES.KIND.eq(subject.of().toString()), ALLOWANCES.SUBJECT.eq(subject.id()))
                .execute();
    }

    @Override
    public void deleting(DSLContext transaction, UUID flow) {
        delete(transaction, new Subject(Allowance.Of.FLOW, flow.toString()));
    }

    @Override
    public void renamed(DSLContext transaction, Map<String, String> models) {
        for (AllowancesRecord row :
                transaction.selectFrom(ALLOWANCES).forUpdate().fetch()) {
            JsonNode definition = Database.json(row.getDefinition());
            if (!definition.has("models")) continue;
            JsonEdits.put(
                    definition,
                    "/models",
                    Json.of(definition
                            .path("models")
                            .valueStream()
                            .map(Json::spliced)
                            .map(name -> models.getOrDefault(name, name))
                            .toList()));
            row.setDefinition(Database.json(definition));
            row.store();
        }
    }

    /**
     * The user's own allowance if it has the setting in question, and otherwise those of their roles that have it. Callers take the most
     * generous.
     */
    private List<Allowance> ofUser(User user, Predicate<Allowance> speaks) {
        Allowance own = all.get(new Subject(Allowance.Of.USER, user.id().toString()));
        if (own != null && speaks.test(own)) return List.of(own);
        return user.roles().stream()
                .flatMap(role -> Stream.ofNullable(all.get(new Subject(Allowance.Of.ROLE, role))))
                .filter(speaks)
                .toList();
    }

    /** Cost and tokens are looked up separately, so that an allowance that limits only one doesn't lift the limit on the other. */
    Optional<Allowance> budgetOf(User user) {
        Function<Function<Allowance, @Nullable BigDecimal>, Optional<BigDecimal>> most =
                limit -> ofUser(user, one -> limit.apply(one) != null).stream()
                        .map(one -> requireNonNull(limit.apply(one)))
                        .max(Comparator.naturalOrder());
        return Optional.of(new Allowance(
                        null,
                        most.apply(Allowance::maxCost).orElse(null),
                        most.apply(Allowance::maxTokens).orElse(null),
                        false))
                .filter(Allowance::hasBudget);
    }

    Optional<Allowance> ofFlow(UUID flow) {
        return Optional.ofNullable(all.get(new Subject(Allowance.Of.FLOW, flow.toString())));
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** @param flows the flow that would use the model, and all flows that called it */
    public void requireModel(User account, List<UUID> flows, Model model) {
        refusal(account, flows, model).ifPresent(why -> {
            throw Failure.permission(why);
        });
    }

    public Optional<String> refusal(User account, List<UUID> flows, Model model) {
        if (isEmpty()) return Optional.empty();
        List<Allowance> theirs = ofUser(account, one -> one.models() != null);
        if (!theirs.isEmpty() && theirs.stream().noneMatch(one -> one.allows(model)))
            return Optional.of(
                    "The model %s is not among those that %s may use.".formatted(model.name(), account.name()));
        if (flows.stream().flatMap(flow -> ofFlow(flow).stream()).anyMatch(one -> !one.allows(model)))
            return Optional.of("The model %s is not among those that this flow%s may use."
                    .formatted(model.name(), flows.size() > 1 ? ", and those that call it," : ""));
        return Optional.empty();
    }

    /** An error message if the model has no price while the account or one of these flows has a cost budget. */
    public Optional<String> uncounted(User account, List<UUID> flows, Model model) {
        if (isEmpty() || model.hasPrice()) return Optional.empty();
        return Stream.concat(budgetOf(account).stream(), flows.stream().flatMap(flow -> ofFlow(flow).stream()))
                .filter(budget -> budget.maxCost() != null)
                .findFirst()
                .map(_ -> model.whyUncounted("a monthly cost budget that holds here"));
    }

    /** Whether the account or one of these flows has a monthly budget. */
    public boolean hasBudget(User account, List<UUID> flows) {
        return budgetOf(account).isPresent()
                || flows.stream().flatMap(flow -> ofFlow(flow).stream()).anyMatch(Allowance::hasBudget);
    }

    /** Throws unless the caller may start a run with these. */
    public void require(User caller, ApprovalRange approvals) {
        if (approvals.atMost().isBelow(approvals.atLeast()))
            throw Failure.validation("approvals can't be at least %s and at most %s."
                    .formatted(approvals.atLeast(), approvals.atMost()));
        if (approvals.lowers() && !mayLowerApprovals(caller))
            throw Failure.permission("No admin has allowed you to lower a run's approvals.");
    }

    public boolean mayLowerApprovals(User caller) {
        return caller.isAdmin() || !ofUser(caller, Allowance::mayLowerApprovals).isEmpty();
    }
}
