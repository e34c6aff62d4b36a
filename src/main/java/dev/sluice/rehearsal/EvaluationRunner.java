package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.EVALUATIONS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.ModelOverride;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.provenance.ExpectedLabels;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.model.ToolDefinition;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.ownership.Runner;
import dev.sluice.script.Scripts;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.SqlSession;
import dev.sluice.server.jooq.tables.records.EvaluationsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Advances evaluations: it judges the rehearsals that have ended and queues the next ones, in one transaction. All of its state is in the
 * evaluation's row, so any server can do it, and a restart loses nothing.
 */
@Component
class EvaluationRunner {
    private static final String TOOL_SEARCH = "find_tools";

    private final Database database;
    private final Catalog catalog;
    private final Users users;
    private final DataGate data;
    private final Runner runner;
    private final Scripts scripts;
    private final PastRuns pastRuns;

    EvaluationRunner(
            Database database,
            Catalog catalog,
            Users users,
            DataGate data,
            Runner runner,
            Scripts scripts,
            PastRuns pastRuns,
            PeriodicTasks periodicTasks) {
        this.pastRuns = pastRuns;
        this.database = database;
        this.catalog = catalog;
        this.users = users;
        this.data = data;
        this.runner = runner;
        this.scripts = scripts;
        periodicTasks.every(
                Duration.ofSeconds(1),
                "look for evaluations",
                () -> database.sql()
                        .select(EVALUATIONS.ID)
                        .from(EVALUATIONS)
                        .where(EVALUATIONS.STATUS.eq(DSL.inline(Evaluations.RUNNING)))
                        .fetch(EVALUATIONS.ID)
                        .forEach(id ->
                                PeriodicTasks.runLoggingFailure("go on with the evaluation " + id, () -> advance(id))));
    }

    static Evaluation definition(EvaluationsRecord row) {
        return Shapes.read(Evaluation.class, Database.json(row.getDefinition()));
    }

    static List<Scores.Attempt> attempts(EvaluationsRecord row) {
        return List.of(Json.MAPPER.readValue(row.getAttempts().data(), Scores.Attempt[].class));
    }

    void advance(UUID id) {
        database.transaction(sql -> sql.selectFrom(EVALUATIONS)
                .where(EVALUATIONS.ID.eq(id), EVALUATIONS.STATUS.eq(Evaluations.RUNNING))
                .forUpdate()
                .skipLocked()
                .fetchOptional()
                .map(row -> advance(sql, row)));
    }

    private int advance(DSLContext sql, EvaluationsRecord row) {
        Evaluation evaluation = definition(row);
        List<Scores.Attempt> before = attempts(row);
        List<Scores.Attempt> attempts = new ArrayList<>(before);
        attempts.replaceAll(attempt -> attempt.verdict() != null
                ? attempt
                : new Scores.Attempt(
                        attempt.caseNumber(),
                        attempt.variant(),
                        attempt.run(),
                        Memory.scoped(() -> verdict(
                                sql,
                                users.get(row.getUserId()),
                                requireNonNull(attempt.run()),
                                evaluation,
                                evaluation.cases().get(attempt.caseNumber()).expect()))));
        for (long room = evaluation.atOnce()
                        - attempts.stream()
                                .filter(attempt -> attempt.verdict() == null)
                                .count();
                room > 0 && attempts.size() < evaluation.runs();
                room--) attempts.add(begin(sql, row, evaluation, attempts.size()));
        if (attempts.equals(before)) return 0;
        boolean isDone = attempts.size() == evaluation.runs()
                && attempts.stream().allMatch(attempt -> attempt.verdict() != null);
        row.setAttempts(Database.json(isDone ? failingUnknownTools(attempts, evaluation) : attempts));
        if (isDone) row.setStatus("done");
        return sql.executeUpdate(row);
    }

    private Scores.Attempt begin(DSLContext sql, EvaluationsRecord row, Evaluation evaluation, int number) {
        // All variants of a case run before the next case, so that their scores are comparable at any time.
        int caseNumber = number / evaluation.variants().size();
        int variant = number % evaluation.variants().size();
        try {
            RunInput start = start(
                    sql,
                    row,
                    evaluation.action(),
                    evaluation.cases().get(caseNumber),
                    evaluation.variants().get(variant));
            return new Scores.Attempt(
                    caseNumber,
                    variant,
                    runner.queue(sql, List.of(start)).getFirst().id(),
                    null);
        } catch (Failure failure) {
            return new Scores.Attempt(
                    caseNumber,
                    variant,
                    null,
                    Scores.Verdict.failed("It could not be started. " + failure.getMessage()));
        }
    }

    private RunInput start(
            DSLContext sql, EvaluationsRecord row, String action, Evaluation.Case tried, Evaluation.Variant variant) {
        CatalogSnapshot snapshot = catalog.snapshot();
        User user = users.get(row.getUserId());
        Integer number = RequestedVersion.of(variant.version());
        FlowContext context = RunnableActions.callable(
                snapshot,
                number == null
                        ? CatalogSnapshot.FlowVersion.draft(row.getFlowId(), Database.json(row.getDraft()))
                        : catalog.version(row.getFlowId(), number),
                action);
        List<ModelOverride> overrides = Optional.ofNullable(variant.model()).stream()
                .map(name -> ModelOverride.ofEveryModel(
                        snapshot.model(name).orElseThrow(() -> Failure.notFound("model", name))))
                .toList();
        Arguments params = ArgumentReader.fromOutside(
                        context.action(),
                        snapshot.schema(),
                        user,
                        data.insideFlow(user, snapshot.schema(), new SqlSession(sql), null))
                .read(tried.params(), ValueType.Spelling.TEXT_TOO, "");
        return new RunInput(
                user,
                context,
                params.from(ExpectedLabels.asTriggered(context.action())),
                RunOrigin.of("an evaluation").as(new Rehearsal(user.id(), null, List.of(), overrides, null, false)));
    }

    private Scores.@Nullable Verdict verdict(
            DSLContext sql, User user, UUID id, Evaluation evaluation, Expectation expected) {
        Run run = RunRows.find(sql, RUNS.ID.eq(id)).map(RunRows::summary).orElse(null);
        if (run != null && !run.status().hasEnded()) return null;
        List<Entry> entries =
                JournalReader.of(sql, id).entries().map(Memory::kept).toList();
        if (run == null || entries.isEmpty()) return Scores.Verdict.failed("No log was kept of its run.");
        long idleMs = entries.reversed().stream()
                .filter(entry -> entry.is(Event.RunContinued.class))
                .findFirst()
                .map(entry -> entry.outcome(Event.RunContinued.class).idleMs())
                .orElse(0L);
        try {
            Predicate<UUID> mayOpen = pastRuns.flowsOpenTo(user);
            Map<Boolean, List<Entry>> shown = entries.stream()
                    .collect(Collectors.partitioningBy(entry -> entry.flow() == null || mayOpen.test(entry.flow())));
            List<String> failures = new ArrayList<>(expected.failures(
                    run, requireNonNull(shown.get(true)), catalog.snapshot().schema(), scripts));
            if (expected.changes() != null
                    && requireNonNull(shown.get(false)).stream()
                            .anyMatch(entry -> !entry.allChanges().isEmpty()))
                failures.add("It would also change something in a flow that you may not open.");
            return new Scores.Verdict(
                    failures.isEmpty(),
                    failures,
                    run.usage(),
                    Duration.between(run.startedAt(), requireNonNull(run.endedAt()))
                                    .toMillis()
                            - idleMs,
                    toolsOfferedIn(requireNonNull(shown.get(true)), evaluation));
        } catch (Failure classHasChanged) {
            return Scores.Verdict.failed("It could not be judged. " + classHasChanged.getMessage());
        }
    }

    /** The names in the cases' {@code toolsNotCalled} that this run's agents had as tools, or could have found. */
    private static List<String> toolsOfferedIn(List<Entry> entries, Evaluation evaluation) {
        Set<String> had = entries.stream()
                .flatMap(entry -> entry.asEvent().stream())
                .flatMap(event -> event instanceof Event.ModelRequested request
                        ? Stream.ofNullable(request.briefing())
                        : Stream.empty())
                .flatMap(briefing -> briefing.tools().stream())
                .map(ToolDefinition::name)
                .collect(Collectors.toSet());
        return evaluation.cases().stream()
                .flatMap(one -> one.expect().toolsNotCalled().stream())
                .distinct()
                .filter(name -> had.contains(name) || had.contains(TOOL_SEARCH))
                .toList();
    }

    /**
     * Fails the cases with a misspelt name in {@code toolsNotCalled}, which would otherwise always pass. Only a run shows what an agent's
     * tools are called, and variants may differ, so a name is wrong if no run of the whole evaluation had it.
     */
    private static List<Scores.Attempt> failingUnknownTools(List<Scores.Attempt> attempts, Evaluation evaluation) {
        Set<String> offered = new HashSet<>();
        for (Scores.Attempt attempt : attempts) {
            List<String> names = requireNonNull(attempt.verdict()).offered();
            if (names == null) return attempts;
            offered.addAll(names);
        }
        return attempts.stream()
                .map(attempt -> new Scores.Attempt(
                        attempt.caseNumber(),
                        attempt.variant(),
                        attempt.run(),
                        requireNonNull(attempt.verdict())
                                .failing(evaluation.cases().get(attempt.caseNumber()).expect().toolsNotCalled().stream()
                                        .filter(name -> !offered.contains(name))
                                        .map(name ->
                                                "No agent in this evaluation had a tool called %s. Check its spelling in toolsNotCalled."
                                                        .formatted(Json.quoted(name)))
                                        .toList())))
                .toList();
    }
}
