package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.data.DataGate;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.UnconfirmedSaves;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Finds out what became of the saves in connected databases that a run's last server didn't live to journal. It does so before any branch goes on. */
@Component
record SaveRecovery(Database database, DataGate data) {
    /** How long a run waits for a database that is away, or that has the transaction still open. */
    private static final Duration ASKED_FOR = Duration.ofMinutes(10);

    /** False if the run has to wait, as a database can't tell yet. */
    boolean settle(UUID run) {
        for (UnconfirmedSaves.Save save : new UnconfirmedSaves(database.sql(), run).all()) {
            ExternalTransaction.Outcome outcome = data.outcome(save.receipt());
            if (outcome == ExternalTransaction.Outcome.NOT_YET_KNOWN
                    && save.at().plus(ASKED_FOR).isAfter(Instant.now())
                    && !database.sql().fetchExists(RUNS, RUNS.ID.eq(run), RUNS.CANCEL_REQUESTED.isTrue())) return false;
            database.transaction(sql -> {
                // A step that was rolled back is simply made again.
                if (!new UnconfirmedSaves(sql, run).remove(save.step(), save.receipt())
                        || outcome == ExternalTransaction.Outcome.ROLLED_BACK) return false;
                var journal = new JournalRows(sql, run);
                Entry entry = Json.read(save.content(), Entry.class).numbered(journal.nextSeq());
                journal.add(outcome == ExternalTransaction.Outcome.COMMITTED ? entry : entry.failed(unknown(save)));
                return true;
            });
        }
        return true;
    }

    private static Failure unknown(UnconfirmedSaves.Save save) {
        return new Failure(
                Failure.OUTCOME_UNKNOWN,
                "The server stopped as it was saving to the database %s, so the changes may or may not be there."
                        .formatted(save.receipt().database()));
    }
}
