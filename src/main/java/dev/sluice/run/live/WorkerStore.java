package dev.sluice.run.live;

import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.server.jooq.Tables.WORKERS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.sluice.flow.Event;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.team.Team;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.WorkersRecord;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What is stored of workers beside their runs: their teams, their notes to each other, and their findings. */
public record WorkerStore(DSLContext sql) {
    private static final int MAX_LISTED = 200;
    private static final int LISTED_TASK = 500;

    public record Listed(String agent, String task, Run run) {}

    void add(UUID run, Assignment assignment) {
        Assignment.Work work = requireNonNull(assignment.work());
        sql.executeInsert(new WorkersRecord(
                run,
                work.team(),
                work.position(),
                !work.isAwaited(),
                work.conversation(),
                assignment.agent(),
                work.conversation() == null ? "" : Texts.storable(Texts.shorten(assignment.task(), LISTED_TASK)),
                new String[0],
                null));
    }

    public void addNote(UUID run, String text) {
        sql.update(WORKERS)
                .set(WORKERS.NOTES, DSL.arrayAppend(WORKERS.NOTES, Texts.storable(text)))
                .where(WORKERS.RUN_ID.eq(run))
                .execute();
    }

    public List<Team.Note> notesAround(UUID run) {
        return teamOf(run).stream()
                .flatMap(row -> Stream.of(row.getNotes()).map(text -> new Team.Note(row.getPosition(), text)))
                .toList();
    }

    /** In the transaction that ends its run. */
    void end(Run run, Event.@Nullable AgentFinished agent) {
        JsonNode result = run.result();
        var finding = new WorkerResult(
                run.id(),
                run.status().toString(),
                agent == null ? null : agent.terminationReason(),
                agent == null ? null : agent.lastMessage(),
                result == null || result.isEmpty() ? null : result,
                run.error() == null ? null : run.error().message(),
                run.usage(),
                run.unsaved());
        sql.update(WORKERS)
                .set(WORKERS.FINDING, Json.bytes(finding))
                .where(WORKERS.RUN_ID.eq(run.id()))
                .execute();
    }

    /** Of that worker's team, in the order of its tasks. None until every one has ended. */
    List<WorkerResult> findingsAround(UUID run) {
        List<WorkersRecord> team = teamOf(run);
        return team.stream().anyMatch(row -> row.getFinding() == null)
                ? List.of()
                : team.stream()
                        .map(row -> Json.MAPPER.readValue(row.getFinding(), WorkerResult.class))
                        .toList();
    }

    private List<WorkersRecord> teamOf(UUID run) {
        return sql.selectFrom(WORKERS)
                .where(WORKERS.TEAM.eq(DSL.select(WORKERS.TEAM).from(WORKERS).where(WORKERS.RUN_ID.eq(run))))
                .orderBy(WORKERS.POSITION)
                .fetch();
    }

    /** What the workers that these runs left in the background have used so far, by parent. */
    public Map<UUID, Usage> usageInBackgroundOf(List<Run> runs) {
        List<UUID> parents = runs.stream()
                .filter(run -> run.agents().stream().anyMatch(agent -> agent.toolCallCount() > 0))
                .map(Run::id)
                .toList();
        if (parents.isEmpty()) return Map.of();
        return SizedReads.fetch(
                        sql,
                        DSL.select(RUNS.SUMMARY)
                                .from(WORKERS)
                                .join(RUNS)
                                .on(RUNS.ID.eq(WORKERS.RUN_ID))
                                .where(RUNS.PARENT.in(parents), WORKERS.BACKGROUND.isTrue()),
                        row -> Json.read(row.value1(), Run.class))
                .stream()
                .collect(toMap(worker -> requireNonNull(worker.parent()), Run::usage, Usage::plus));
    }

    public boolean anyOf(UUID conversation) {
        return sql.fetchExists(WORKERS, WORKERS.CONVERSATION.eq(conversation));
    }

    /** The newest, in the order they were started. */
    public List<Listed> of(UUID conversation) {
        return SizedReads.fetch(
                        sql,
                        DSL.select(WORKERS.AGENT, WORKERS.TASK, RUNS.SUMMARY)
                                .from(WORKERS)
                                .join(RUNS)
                                .on(RUNS.ID.eq(WORKERS.RUN_ID))
                                .where(WORKERS.CONVERSATION.eq(conversation))
                                .orderBy(WORKERS.RUN_ID.desc())
                                .limit(MAX_LISTED),
                        row -> new Listed(row.value1(), row.value2(), Json.read(row.value3(), Run.class)))
                .reversed();
    }

    /** @param erased a run's summary, without its content */
    public void erase(Run erased) {
        if (erased.parent() == null) return;
        end(erased, null);
        sql.update(WORKERS)
                .set(WORKERS.TASK, "")
                .set(WORKERS.NOTES, new String[0])
                .where(WORKERS.RUN_ID.eq(erased.id()))
                .execute();
    }
}
