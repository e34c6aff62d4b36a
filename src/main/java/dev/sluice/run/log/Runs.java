package dev.sluice.run.log;

import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.model.Usage;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.InMemoryJournal;
import dev.sluice.run.journal.InMemoryJournals;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.live.LiveRun;
import dev.sluice.run.live.WorkerStore;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.server.LongWork;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Page;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The runs that a caller may see: their own, those of the flows that they edit and, for an admin, all. */
@Service
public class Runs {
    /** The first entry of a turn has the whole history, which its chat has no use for. */
    private static final int PAST_START = 1;

    private static final Duration CANCEL_TIME = Duration.ofSeconds(2);

    private static final Duration SEARCH_TIME = Duration.ofSeconds(20);

    private final Database database;
    private final Drafts drafts;
    private final Runner runner;
    private final RunBroadcaster live;
    private final InMemoryJournals inMemoryJournals;

    Runs(Database database, Drafts drafts, Runner runner, RunBroadcaster live, InMemoryJournals inMemoryJournals) {
        this.inMemoryJournals = inMemoryJournals;
        this.database = database;
        this.drafts = drafts;
        this.runner = runner;
        this.live = live;
    }

    /** Newest first. */
    public Page<Run> list(User caller, RunFilter wanted, @Nullable String after, int limit) {
        Map<UUID, Drafts.FlowSummary> flows = drafts.summaries();
        List<Condition> conditions = new ArrayList<>(List.of(wanted.condition(caller, flows)));
        if (wanted.period() != null)
            conditions.add(
                    RUNS.ID.ge(Ids.firstAt(Instant.now().minus(wanted.period().length()))));
        if (after != null) conditions.add(RUNS.ID.lt(Page.id(after)));
        try (var _ = LongWork.SEARCH.awaitTurnIf(wanted.lacksIndex())) {
            return Page.of(
                    find(
                            caller,
                            flows,
                            DSL.and(conditions),
                            limit + 1,
                            row -> mayReadInput(caller, row, flows.get(row.getFlowId()))),
                    limit,
                    run -> run.id().toString());
        }
    }

    /** An incognito run is in no list, and only its own user gets it. */
    public Run get(User caller, UUID id) {
        return find(caller, id).orElseThrow(() -> Failure.notFound("run", id));
    }

    public Optional<Run> find(User caller, UUID id) {
        return inMemoryJournals
                .find(id)
                .filter(inMemory -> inMemory.owners().isPrivate()
                        && inMemory.owners().user().equals(caller.id()))
                .map(InMemoryJournal::summary)
                .or(() -> newest(caller, RUNS.ID.eq(id)));
    }

    /** Without a period, the last day. */
    public Overview overview(User caller, RunFilter wanted, ZoneId zone) {
        Map<UUID, Drafts.FlowSummary> flows = drafts.summaries();
        try (var _ = LongWork.SEARCH.awaitTurn()) {
            return searching(sql -> Overview.of(
                    sql,
                    visibleTo(caller, flows).and(wanted.condition(caller, flows)),
                    requireNonNullElse(wanted.period(), Overview.Period.DAY).slices(ZonedDateTime.now(zone)),
                    wanted.model(),
                    id -> Optional.ofNullable(flows.get(id))
                            .map(Drafts.FlowSummary::name)
                            .orElse("(deleted)")));
        }
    }

    /** Of everyone's that have not ended. */
    public int count(Run.Status status) {
        return database.sql().fetchCount(RUNS, RunRows.UNDER_WAY, RUNS.STATUS.eq(status.toString()));
    }

    /** The caller's own newest run of an action that has ended. */
    public Optional<Run> lastOwn(User caller, UUID flow, String action) {
        return newest(
                caller,
                RUNS.USER_ID
                        .eq(caller.id())
                        .and(RUNS.FLOW_ID.eq(flow))
                        .and(RUNS.ACTION.eq(action))
                        .andNot(RunRows.UNDER_WAY));
    }

    /** These hold whatever the run's user could read inside a flow, which only an editor can also get at from a draft. */
    public Map<String, JsonNode> values(User caller, UUID id) {
        Run run = get(caller, id);
        boolean edits = drafts.flowsWhere(flow -> flow.isEditedBy(caller)).contains(flowOf(id));
        if (!caller.isAdmin() && !(edits && run.user().equals(caller.name())))
            throw Failure.permission("A run's values are for the user who started it, if they edit its flow.");
        return LastValues.of(log(caller, id).entries());
    }

    private <T> T searching(Function<DSLContext, T> query) {
        try {
            return query.apply(Database.within(SEARCH_TIME, database.sql()));
        } catch (DataAccessException e) {
            if (!Database.wasCancelled(e)) throw e;
            throw Failure.limit("Going through the runs took more than %d s. Choose a flow or a shorter period."
                    .formatted(SEARCH_TIME.toSeconds()));
        }
    }

    private static Condition visibleTo(User caller, Map<UUID, Drafts.FlowSummary> flows) {
        List<UUID> edited = flows.entrySet().stream()
                .filter(flow -> flow.getValue().isEditedBy(caller))
                .map(Map.Entry::getKey)
                .toList();
        return caller.isAdmin()
                ? DSL.noCondition()
                : RUNS.USER_ID.eq(caller.id()).or(RUNS.FLOW_ID.in(edited).andNot(RUNS.PRIVATE));
    }

    /** Those who may read the params in its log, except that what a user says in a chat is listed only for them. */
    private static boolean mayReadInput(User caller, RunsRecord row, Drafts.@Nullable FlowSummary flow) {
        return (caller.isAdmin() || (flow != null && flow.isOpenTo(caller)))
                && (!row.getPrivate() || row.getUserId().equals(caller.id()));
    }

    private Optional<Run> newest(User caller, Condition condition) {
        return find(caller, drafts.summaries(), condition, 1, _ -> false).stream()
                .findFirst();
    }

    private List<Run> find(
            User caller,
            Map<UUID, Drafts.FlowSummary> flows,
            Condition condition,
            int limit,
            Predicate<RunsRecord> withInput) {
        List<Run> runs = searching(sql -> SizedReads.fetch(
                sql,
                DSL.selectFrom(RUNS)
                        .where(visibleTo(caller, flows), condition)
                        .orderBy(RUNS.ID.desc())
                        .limit(limit),
                row -> {
                    Drafts.FlowSummary flow = flows.get(row.getFlowId());
                    Run run = RunRows.summary(row).withInput(withInput.test(row) ? row.getInput() : null);
                    return flow == null ? run : run.inFlow(flow.name());
                }));
        Map<UUID, Usage> later = new WorkerStore(database.sql()).usageInBackgroundOf(runs);
        return runs.stream()
                .map(run -> run.plus(later.getOrDefault(run.id(), Usage.NONE)))
                .toList();
    }

    /** Stops it and the runs that it started. Gives it once it has stopped, or as it is if that takes more than a moment. */
    public Run cancel(User caller, UUID id) {
        caller.requireMayAct("cancel a run");
        get(caller, id);
        runner.cancel(id);
        Timeouts.await(CANCEL_TIME, () -> get(caller, id).status().hasEnded());
        return get(caller, id);
    }

    public RunLog log(User caller, UUID id) {
        var _ = Memory.scoped(() -> get(caller, id));
        return log(caller, id, flowOf(id));
    }

    /** By its id, as a run outlives its flow, and another may then take the name. */
    private UUID flowOf(UUID run) {
        return inMemoryJournals
                .find(run)
                .map(inMemory -> inMemory.owners().flow())
                .orElseGet(() -> database.sql()
                        .fetchSingle(DSL.select(RUNS.FLOW_ID).from(RUNS).where(RUNS.ID.eq(run)))
                        .value1());
    }

    /** @param after the {@code seq} of the last event that the caller has */
    public RunFollower follow(User caller, UUID id, int after) {
        return new RunFollower(log(caller, id), after, live, runner);
    }

    /** Starts a run whose every event the follower will hear. A key that is repeated follows the first run. */
    public RunFollower startAndFollow(RunInput start, @Nullable IdempotencyKey key, Consumer<LiveRun> first) {
        return startAndFollow(
                start,
                key,
                first,
                id -> log(start.account(), id, start.context().version().flowId()),
                0);
    }

    /**
     * For a chat, which decides for itself what its caller is shown: the follower gets all that the log has after its start.
     *
     * @param store may store the run together with something else
     */
    public RunFollower startForChat(RunInput start, Consumer<LiveRun> store) {
        return startAndFollow(start, null, store, this::wholeLog, PAST_START);
    }

    public RunFollower followForChat(UUID id) {
        return new RunFollower(wholeLog(id), PAST_START, live, runner).withTextSoFar();
    }

    private RunFollower startAndFollow(
            RunInput start,
            @Nullable IdempotencyKey key,
            Consumer<LiveRun> store,
            Function<UUID, RunLog> log,
            int after) {
        List<RunFollower> first = new ArrayList<>(1);
        boolean followed = false;
        try {
            UUID id = runner.startStored(start, key, run -> {
                        first.add(new RunFollower(log.apply(run.id()), after, live, runner).fromStart());
                        store.accept(run);
                    })
                    .id();
            followed = !first.isEmpty() && first.getFirst().runId().equals(id);
            return followed ? first.getFirst() : follow(start.account(), id, after);
        } finally {
            if (!followed) first.forEach(RunFollower::close);
        }
    }

    private RunLog wholeLog(UUID id) {
        Optional<InMemoryJournal> inMemory = inMemoryJournals.find(id);
        return new RunLog(
                reader(id),
                id,
                () -> inMemory.map(InMemoryJournal::summary)
                        .or(() -> RunRows.find(database.sql(), RUNS.ID.eq(id)).map(RunRows::summary))
                        .orElseThrow(() -> Failure.notFound("run", id)),
                _ -> true);
    }

    private JournalReader reader(UUID id) {
        return inMemoryJournals
                .find(id)
                .map(inMemory -> new JournalReader(inMemory, Memory.current()))
                .orElseGet(() -> JournalReader.of(database.sql(), id));
    }

    private RunLog log(User caller, UUID id, UUID flow) {
        Set<UUID> open = drafts.flowsWhere(heading -> heading.isOpenTo(caller));
        // An admin also reads the runs of flows that have been deleted.
        Predicate<@Nullable UUID> mayOpen =
                other -> caller.isAdmin() || (open.contains(flow) && (other == null || open.contains(other)));
        return new RunLog(reader(id), id, () -> get(caller, id), mayOpen);
    }
}
