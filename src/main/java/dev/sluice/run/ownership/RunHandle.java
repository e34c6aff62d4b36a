package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.live.LiveRun;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;

/** What the caller of a run holds. It gets them their answer, whichever server comes to have the run. */
public final class RunHandle {
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

    /** @param response a respond node's, if one has answered */
    public record Answer(Run run, Event.@Nullable Responded response) {}

    /** @param left gives the run when this server is done with it, if it has then ended or is waiting */
    record Here(LiveRun run, CompletableFuture<Optional<Run>> left) {}

    private final Run first;
    private final @Nullable Here here;
    private final DSLContext sql;
    private final BooleanSupplier stopping;

    RunHandle(Run first, @Nullable Here here, DSLContext sql, BooleanSupplier stopping) {
        this.first = first;
        this.here = here;
        this.sql = sql;
        this.stopping = stopping;
    }

    public UUID id() {
        return first.id();
    }

    /** As it was when the handle was given. */
    public Run run() {
        return first;
    }

    /** Blocks until the run has ended or waits. If this server stops first, it gives the run as it then is. */
    public Run result() throws InterruptedException {
        return await(false).run();
    }

    /** Blocks like {@link #answer}, but for no longer than that. */
    public void awaitBriefly(Duration time) {
        if (here != null)
            CompletableFuture.anyOf(here.run().response(), here.left())
                    .completeOnTimeout(true, time.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
    }

    /** Like {@link #result}, unless a respond node answers before that. */
    public Answer answer() throws InterruptedException {
        return await(true);
    }

    private Answer await(boolean takesResponse) throws InterruptedException {
        if (here != null) {
            CompletableFuture<Event.Responded> response =
                    takesResponse ? here.run().response() : new CompletableFuture<>();
            CompletableFuture.anyOf(response, here.left()).join();
            if (response.isDone()) return new Answer(first, response.join());
            Optional<Run> left = here.left().join();
            if (left.isPresent()) return new Answer(left.get(), null);
            if (!here.run().isStored()) throw here.run().unavailable();
        }
        // The run exists, so 429 would mislead its caller.
        Memory.account().waitFromNowOn();
        for (long pauseMs = 20; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE.toMillis())) {
            RunsRecord row = stored().or(this::stored).orElse(null);
            // The run is stored and will go on. An error would invite the caller to start another.
            if (row == null) return new Answer(first, null);
            Run run = Memory.scoped(() -> RunRows.summary(row));
            if (run.status().hasEnded()) Memory.kept(run);
            if (takesResponse && row.getResponse() != null)
                return new Answer(run, Json.read(row.getResponse(), Event.Responded.class));
            if (run.status().hasEnded() || run.status() == Run.Status.WAITING || stopping.getAsBoolean())
                return new Answer(run, null);
            Thread.sleep(pauseMs);
        }
    }

    /** Nothing if the connection breaks, or the database stays away for as long as the pool waits. */
    private Optional<RunsRecord> stored() {
        try {
            return Optional.of(Memory.scoped(
                    () -> RunRows.find(sql, RUNS.ID.eq(id())).orElseThrow(() -> Failure.notFound("run", id()))));
        } catch (DataAccessException e) {
            if (!Database.isOutOfReach(e)) throw e;
            return Optional.empty();
        }
    }
}
