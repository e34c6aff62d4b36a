package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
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
import tools.jackson.databind.JsonNode;

/** Decides who may work with which run. */
@Component
public record PastRuns(Database database, Runs runs, Drafts drafts, Catalog catalog, Users users) {

    /** @param to what the caller wants to do, for the message "Only an admin may …" */
    PastRun open(User caller, UUID id, String to) {
        return open(
                caller,
                id,
                row -> isAllowed(caller, row),
                "Only an admin may %s, or an editor of its flow whose own run it is.".formatted(to));
    }

    /** Also for an editor who may use the service account that it ran as and all else that its flow names, since they could make it do the same. A visitor's data is not theirs. */
    public PastRun openToDebug(User caller, UUID id, String to) {
        String refusal =
                "Only an admin may %s, or an editor of its flow if it ran as them or as a service account that is shared with them."
                        .formatted(to);
        PastRun past = open(
                caller,
                id,
                row -> isAllowed(caller, row) || (edits(caller, row) && mayUse(caller, users.get(row.getUserId()))),
                refusal);
        if (caller.isAdmin() || past.account().equals(caller.id())) return past;
        if (past.beginning().origin().guest() != null) throw Failure.permission(refusal);
        drafts.requireAllowed(caller, contextOf(past).flow());
        return past;
    }

    private static boolean mayUse(User caller, User account) {
        return account.service() && caller.isAmong(account.sharedWith());
    }

    /** Its action as it ran, with the classes and flows of that time. */
    public FlowContext contextOf(PastRun past) {
        Event.RunStarted started = past.beginning();
        JsonNode draft = started.draft();
        return past.on(
                catalog.snapshot(started.catalogRevision()),
                draft == null
                        ? catalog.version(
                                past.flowId(), requireNonNull(past.run().version()))
                        : CatalogSnapshot.FlowVersion.draft(past.flowId(), draft));
    }

    private PastRun open(User caller, UUID id, Predicate<RunsRecord> isAllowed, String refusal) {
        Run seen = runs.get(caller, id);
        RunsRecord row = RunRows.find(database.sql(), RUNS.ID.eq(id))
                .orElseThrow(() -> Failure.conflict("An incognito run leaves no log."));
        if (!isAllowed.test(row)) throw Failure.permission(refusal);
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
        return caller.isAdmin() || (row.getUserId().equals(caller.id()) && edits(caller, row));
    }

    private boolean edits(User caller, RunsRecord row) {
        return drafts.flowsWhere(flow -> flow.isEditedBy(caller)).contains(row.getFlowId());
    }

    /** Tests by a flow's id whether the caller may open it. */
    Predicate<UUID> flowsOpenTo(User caller) {
        return caller.isAdmin() ? _ -> true : drafts.flowsWhere(flow -> flow.isOpenTo(caller))::contains;
    }
}
