package dev.sluice.run;

import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.run.engine.Start;
import dev.sluice.run.journal.Run;
import dev.sluice.store.Cluster;
import dev.sluice.store.Database;
import dev.sluice.store.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** The runs that a caller may see: their own, those of the flows that they edit and, for an admin, all. */
@Service
public class Runs {
    /** Inlined, or PostgreSQL could not tell that the partial index has these rows. */
    static final Condition UNDER_WAY = RUNS.STATUS.in(DSL.inline("running"), DSL.inline("waiting"));

    /** What is null doesn't narrow the list. */
    public record Wanted(
            @Nullable String flow,
            Run.@Nullable Status status,
            @Nullable String terminationReason,
            @Nullable UUID parent) {}

    private final Database database;
    private final Cluster cluster;
    private final Drafts drafts;
    private final Runner runner;

    Runs(Database database, Cluster cluster, Drafts drafts, Runner runner) {
        this.database = database;
        this.cluster = cluster;
        this.drafts = drafts;
        this.runner = runner;
    }

    /** Newest first. */
    public Page<Run> list(User caller, Wanted wanted, @Nullable String after, int limit) {
        List<Condition> conditions = new ArrayList<>();
        if (wanted.flow() != null)
            conditions.add(RUNS.FLOW_ID.in(drafts.flowsWhere(flow -> flow.name().equals(wanted.flow()))));
        if (wanted.status() != null)
            conditions.add(RUNS.STATUS.eq(DSL.inline(wanted.status().toString())));
        if (wanted.terminationReason() != null) {
            conditions.add(
                    wanted.terminationReason().matches("\\w+")
                            ? DSL.val(wanted.terminationReason()).eq(DSL.any(RUNS.TERMINATION_REASONS))
                            : DSL.falseCondition());
        }
        if (wanted.parent() != null) conditions.add(RUNS.PARENT.eq(wanted.parent()));
        if (after != null) conditions.add(RUNS.ID.lt(ValueType.id(after).orElseThrow(Page::badCursor)));
        return Page.of(
                find(caller, DSL.and(conditions), limit + 1),
                limit,
                run -> run.id().toString());
    }

    public Run get(User caller, UUID id) {
        return find(caller, RUNS.ID.eq(id), 1).stream().findFirst().orElseThrow(() -> Failure.notFound("run", id));
    }

    private List<Run> find(User caller, Condition condition, int limit) {
        Map<UUID, Drafts.Heading> flows = drafts.headings();
        List<UUID> edited = flows.entrySet().stream()
                .filter(flow -> flow.getValue().isEditedBy(caller))
                .map(Map.Entry::getKey)
                .toList();
        Condition visible = caller.isAdmin()
                ? DSL.noCondition()
                : RUNS.USER_ID.eq(caller.id()).or(RUNS.FLOW_ID.in(edited));
        return database.sql()
                .selectFrom(RUNS)
                .where(visible, condition)
                .orderBy(RUNS.ID.desc())
                .limit(limit)
                .fetch(row -> {
                    Drafts.Heading flow = flows.get(row.getFlowId());
                    return flow == null ? summary(row) : summary(row).inFlow(flow.name());
                });
    }

    static Run summary(RunsRecord row) {
        return Json.MAPPER.readValue(row.getSummary(), Run.class);
    }

    /** Stops it and the runs that it started. Gives it once it has stopped, or as it is if that takes more than a moment. */
    public Run cancel(User caller, UUID id) {
        if (caller.onlyViews()) throw Failure.permission("A viewer can't cancel a run.");
        get(caller, id);
        cluster.change(Cluster.Topic.CANCELS, sql -> sql.execute("""
                with recursive family(id) as (select {0} union select r.id from runs r join family on r.parent = family.id)
                update runs set cancel_requested = true where id in (select id from family) and {1}""", DSL.val(id), UNDER_WAY));
        runner.running(id)
                .ifPresent(run -> run.ended()
                        .handle((_, _) -> true)
                        .completeOnTimeout(false, 2, TimeUnit.SECONDS)
                        .join());
        return get(caller, id);
    }

    public RunLog log(User caller, UUID id) {
        get(caller, id);
        return log(
                caller,
                id,
                database.sql()
                        .fetchSingle(DSL.select(RUNS.FLOW_ID).from(RUNS).where(RUNS.ID.eq(id)))
                        .value1());
    }

    /** Starts a run whose every event the follower will hear. */
    public Follower startAndFollow(Start start) {
        List<Follower> follower = new ArrayList<>(1);
        runner.start(start, run -> {
            follower.add(Follower.fromStart(
                    log(start.caller(), run.id(), start.context().version().flowId()), run));
            run.store();
        });
        return follower.getFirst();
    }

    private RunLog log(User caller, UUID id, UUID flow) {
        Set<UUID> open = drafts.flowsWhere(heading -> heading.isOpenTo(caller));
        // An admin also reads the runs of flows that have been deleted.
        Predicate<@Nullable UUID> mayOpen =
                other -> caller.isAdmin() || (open.contains(flow) && (other == null || open.contains(other)));
        return new RunLog(database.sql(), id, () -> get(caller, id), mayOpen);
    }
}
