package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.log.Runs;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import java.util.UUID;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/** Decides who may work with which run. */
@Component
record PastRuns(Database database, Runs runs, Drafts drafts) {

    /** @param to what the caller wants to do, for the message "Only an admin may …" */
    PastRun open(User caller, UUID id, String to) {
        Run seen = runs.get(caller, id);
        RunsRecord row = RunRows.find(database.sql(), RUNS.ID.eq(id))
                .orElseThrow(() -> Failure.conflict("An incognito run leaves no log."));
        if (!isAllowed(caller, row))
            throw Failure.permission(
                    "Only an admin may %s, or an editor of its flow whose own run it is.".formatted(to));
        Predicate<UUID> mayOpen = flowsOpenTo(caller);
        return new PastRun(
                RunRows.summary(row).inFlow(seen.flow()),
                row,
                JournalReader.of(database.sql(), id),
                flow -> flow == null || mayOpen.test(flow),
                caller.isAdmin() ? _ -> true : drafts.flowsWhere(flow -> flow.isEditedBy(caller))::contains);
    }

    boolean mayWorkWith(User caller, UUID id) {
        return database.sql()
                .fetchOptional(RUNS, RUNS.ID.eq(id))
                .filter(row -> isAllowed(caller, row))
                .isPresent();
    }

    private boolean isAllowed(User caller, RunsRecord row) {
        return caller.isAdmin()
                || (row.getUserId().equals(caller.id())
                        && drafts.flowsWhere(flow -> flow.isEditedBy(caller)).contains(row.getFlowId()));
    }

    /** Tests by a flow's id whether the caller may open it. */
    Predicate<UUID> flowsOpenTo(User caller) {
        return caller.isAdmin() ? _ -> true : drafts.flowsWhere(flow -> flow.isOpenTo(caller))::contains;
    }
}
