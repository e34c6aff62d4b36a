package dev.sluice.run;

import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.local.Arguments;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.DSLContext;

/** A stored run, as it is about to be taken up. */
record StoredRun(Run head, RunInput start, List<Entry> entries) {
    /** For one that has not begun: the same call, on another version. Nothing if that wouldn't take its params. */
    Optional<StoredRun> on(FlowContext context) {
        Arguments params;
        try {
            params = start.params().fittedTo(context.action());
        } catch (Failure _) {
            return Optional.empty();
        }
        Entry first = entries.getFirst();
        var started = new Event.RunStarted(
                first.outcome(Event.RunStarted.class).account(),
                params,
                start.origin(),
                null,
                context.catalog().revision());
        return Optional.of(new StoredRun(
                head.on(context),
                new RunInput(start.account(), context, params, start.origin()),
                Stream.concat(
                                Stream.of(first.giving(Json.of(started))),
                                entries.stream().skip(1))
                        .toList()));
    }

    /** Stores what {@link #on} has changed, in the transaction of the claim. */
    void rewrite(DSLContext transaction) {
        Journal.replaceOnlyCommit(transaction, head.id(), entries);
        transaction
                .update(RUNS)
                .set(RUNS.ACTION, head.action())
                .where(RUNS.ID.eq(head.id()))
                .execute();
    }
}
