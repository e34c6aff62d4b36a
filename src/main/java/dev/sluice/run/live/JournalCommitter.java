package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.server.Database;
import dev.sluice.value.memory.Memory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;

/** Commits a live run's journal, and tells its listeners. A commit that fails closes the run's lock. */
final class JournalCommitter {
    private final List<RunListener> listeners = new CopyOnWriteArrayList<>();
    private final LiveRun run;

    JournalCommitter(LiveRun run) {
        this.run = run;
    }

    List<RunListener> listeners() {
        return listeners;
    }

    void commit() {
        run.lock().run(() -> {
            if (!journal().hasUncommitted()) return;
            EntryBatch batch;
            try {
                batch = Memory.uncounted(this::storeAlone);
            } catch (DataAccessException e) {
                throw run.errors().databaseFailed(e);
            }
            announce(batch);
        });
    }

    /** Commits in one transaction with that work. If {@code before} throws, nothing is committed and the run goes on. */
    void commitWith(Consumer<DSLContext> before, Consumer<DSLContext> after) {
        var thrown = new AtomicReference<RuntimeException>();
        run.lock().requireHeld();
        try {
            announce(run.services().database().transaction(sql -> {
                try {
                    before.accept(sql);
                } catch (RuntimeException e) {
                    thrown.set(e);
                    throw e;
                }
                // The journal has counted its buffer, and a refusal from here on would cost the run its server.
                return Memory.uncounted(() -> {
                    EntryBatch batch = projected(sql, journal().commit(sql));
                    after.accept(sql);
                    return batch;
                });
            }));
        } catch (RuntimeException e) {
            throw e.equals(thrown.get()) ? e : run.errors().databaseFailed(e);
        }
    }

    /** For a change that is no step's own. It is made only if the run is still this server's, which takes an entry to find out. */
    <T> T fenced(Function<DSLContext, T> change) {
        List<T> result = new ArrayList<>(1);
        run.lock()
                .run(() -> commitWith(
                        sql -> {
                            result.add(change.apply(sql));
                            journal().append(Entry.note(journal().nextSeq(), Instant.now(), null, null), null);
                        },
                        _ -> {}));
        return result.getFirst();
    }

    /** For a run that no thread has yet, which exists if and only if this transaction commits. */
    void commitIn(DSLContext transaction, Event... events) {
        run.lock().run(() -> {
            for (Event event : events) run.writer().note(run.root(), event);
            announce(Memory.uncounted(() -> journal().commit(transaction)));
        });
    }

    /** Ends an ephemeral run whose lock has been closed. */
    Run commitEnding(Event.RunFinished ending) {
        return run.lock().callEvenIfClosed(() -> {
            run.writer().note(run.root(), ending);
            announce(storeAlone());
            return journal().summary();
        });
    }

    private EntryBatch storeAlone() {
        Database database = run.services().database();
        if (!run.mode().isStored()) return projected(database.sql(), journal().commit());
        return run.origin().liveConversation() == null
                ? journal().commit(run.services().groupCommit())
                : database.transaction(sql -> projected(sql, journal().commit(sql)));
    }

    /** A conversation's messages are written with the events that they come from, so a crash neither loses nor doubles one. */
    private EntryBatch projected(DSLContext sql, EntryBatch batch) {
        if (run.origin().liveConversation() != null) {
            List<Event> events = batch.events().stream()
                    .map(entry -> entry.asEvent().orElseThrow())
                    .toList();
            run.services()
                    .conversations()
                    .record(sql, requireNonNull(run.origin().chat()), journal().summary(), events);
        }
        return batch;
    }

    private void announce(EntryBatch batch) {
        listeners.forEach(listener -> listener.committed(batch));
        run.progress().committed(batch);
    }

    private Journal journal() {
        return run.writer().journal();
    }
}
