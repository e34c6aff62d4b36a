package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.Run;
import dev.sluice.run.live.LiveRun;
import dev.sluice.run.live.LiveRuns;
import dev.sluice.run.live.RunServices;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A stored run, as it is about to be taken up.
 *
 * @param first its journal's first entry. Null for one that is too large for this server, and is only to be ended
 */
record StoredRun(Run head, RunInput start, @Nullable Entry first) {
    /** For one that has not begun: the same call, on another version. Nothing if that wouldn't take its params. */
    Optional<StoredRun> on(FlowContext context) {
        if (first == null) return Optional.empty();
        return Failure.attempt(() -> start.params().fittedTo(context.action())).map(params -> {
            var started = new Event.RunStarted(
                    first.outcome(Event.RunStarted.class).account(),
                    params,
                    start.origin(),
                    null,
                    context.catalog().revision());
            return new StoredRun(
                    head.on(context),
                    new RunInput(start.account(), context, params, start.origin()),
                    Entry.note(1, first.at(), started));
        });
    }

    /** On the current memory account. */
    LiveRun resume(JournalReader journal, RunServices services) {
        return first != null
                ? LiveRuns.resume(head, start, first, journal, services, Memory.account())
                : LiveRuns.resumeUnread(head, start, journal, services, Memory.account());
    }

    /** Stores what {@link #on} has changed, in the transaction of the claim. */
    Consumer<DSLContext> rewriting(JournalReader journal) {
        List<Entry> entries = Stream.concat(
                        Stream.ofNullable(first), journal.stored(2).map(stored -> journal.decode(stored, Entry.class)))
                .toList();
        return transaction -> {
            new JournalRows(transaction, head.id()).replaceOnlyCommit(entries);
            transaction
                    .update(RUNS)
                    .set(RUNS.ACTION, head.action())
                    .where(RUNS.ID.eq(head.id()))
                    .execute();
        };
    }
}
