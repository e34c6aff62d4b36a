package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.flow.RunOrigin;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * A run together with its forks and repeated rehearsals. They all stand for the same call, so only one of them may have its changes in the
 * data.
 */
record RunWithForks(DSLContext transaction) {
    void requireNoOtherIsApplied(UUID rehearsal) {
        UUID first = firstOf(rehearsal);
        transaction.execute("select pg_advisory_xact_lock(?)", first.getLeastSignificantBits());
        from(first)
                .filter(run -> !run.equals(rehearsal) && hasSavedChanges(run))
                .findFirst()
                .ifPresent(run -> {
                    throw Failure.conflict(
                            "Nothing was saved: the run %s has already saved its changes for the same call, and these would come on top. Undo that run first."
                                    .formatted(run));
                });
    }

    private UUID firstOf(UUID run) {
        return redoneBy(run).map(this::firstOf).orElse(run);
    }

    /** The run that this one is a fork, a repeat or a continuation of. A run that another started as part of its work has a depth above 0. */
    private Optional<UUID> redoneBy(UUID run) {
        return JournalReader.of(transaction, run)
                .first()
                .map(entry -> entry.outcome(Event.RunStarted.class).origin())
                .filter(origin -> (origin.rehearsal() != null && origin.depth() == 0) || origin.restart() != null)
                .map(RunOrigin::parent);
    }

    private Stream<UUID> from(UUID run) {
        List<UUID> reruns = SizedReads.fetch(
                        transaction,
                        DSL.selectFrom(RUNS).where(RUNS.PARENT.eq(run), RUNS.AUTOMATION.isNull()),
                        row -> row)
                .stream()
                .filter(child -> redoneBy(child.getId()).isPresent())
                .map(RunsRecord::getId)
                .toList();
        return Stream.concat(Stream.of(run), reruns.stream().flatMap(this::from));
    }

    private boolean hasSavedChanges(UUID run) {
        return RunRows.find(transaction, RUNS.ID.eq(run))
                .map(RunRows::summary)
                .filter(summary -> summary.changes() == (summary.rehearsal() ? Run.Fate.COMMITTED : null))
                .filter(_ -> !PastRun.changesIn(
                                JournalReader.of(transaction, run).entries())
                        .isEmpty())
                .isPresent();
    }
}
