package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
import dev.sluice.flow.Event;
import dev.sluice.flow.Jump;
import dev.sluice.flow.Stop;
import dev.sluice.model.TextListener;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.RecordedEffects;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.Gates;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.POJONode;

/** A run's lock and journal: it turns what verbs did into entries, commits them, and tells the watchers. */
public final class JournalWriter {
    private static final Logger LOG = LoggerFactory.getLogger(JournalWriter.class);

    /** What a verb did. At most one of {@code value} and {@code thrown} is set. */
    public record Done(
            String step,
            Entry.Verb verb,
            @Nullable Object value,
            @Nullable RuntimeException thrown,
            List<Entry.Staged> deltas,
            List<Change> changes) {
        public static Done giving(String step, Entry.Verb verb, Object value) {
            return new Done(step, verb, value, null, List.of(), List.of());
        }

        static Done throwing(String step, Entry.Verb verb, RuntimeException thrown) {
            return new Done(step, verb, null, thrown, List.of(), List.of());
        }
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final List<RunListener> watchers = new CopyOnWriteArrayList<>();
    private final Journal journal;
    /** Null in a replay, whose journal is in memory. */
    private final @Nullable Gates gates;

    private final UUID ownFlow;
    private final CompletableFuture<Boolean> lost = new CompletableFuture<>();
    private @Nullable BiConsumer<DSLContext, EntryBatch> companion;
    private volatile Instant activeAt = Instant.now();

    public JournalWriter(Journal journal, @Nullable Gates gates, UUID ownFlow) {
        this.journal = journal;
        this.gates = gates;
        this.ownFlow = ownFlow;
    }

    public Journal journal() {
        return journal;
    }

    public List<RunListener> watchers() {
        return watchers;
    }

    /** When the run last recorded something, or heard from a model. */
    public Instant activeAt() {
        return activeAt;
    }

    /** Its workers are at work for it. */
    public void touch() {
        activeAt = Instant.now();
    }

    TextListener liveText(FramePosition position) {
        Consumer<@Nullable String> tell = piece -> {
            activeAt = Instant.now();
            watchers.forEach(listener -> listener.heard(new RunListener.Text(position.path(), position.node(), piece)));
        };
        return new TextListener() {
            @Override
            public void text(String piece) {
                tell.accept(piece);
            }

            @Override
            public void withdraw() {
                tell.accept(null);
            }
        };
    }

    public <T> T locked(Supplier<T> work) {
        lock.lock();
        try {
            if (lost.isDone()) throw new RunLostException();
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    /** From inside {@link #locked}: lets other branches go on meanwhile. */
    public <T> T unlocked(Supplier<T> work) {
        lock.unlock();
        try {
            return work.get();
        } finally {
            lock.lock();
        }
    }

    /** The caller holds the lock. */
    public Done append(FramePosition position, Done done, @Nullable RecordedEffects dealings) {
        Event event = done.value() instanceof Event given ? given : null;
        activeAt = Instant.now();
        journal.append(
                new Entry(
                        journal.nextSeq(),
                        activeAt,
                        position.path(),
                        done.step(),
                        done.verb(),
                        position.node(),
                        otherFlow(position),
                        event == null ? null : Event.TYPES.get(event.getClass()),
                        done.value() == null ? null : new POJONode(done.value()),
                        done.thrown() instanceof Failure failure ? failure.info() : null,
                        done.thrown() instanceof Stop stop ? stop.by() : null,
                        done.deltas().isEmpty() ? null : done.deltas(),
                        done.changes().isEmpty() ? null : done.changes(),
                        dealings),
                event);
        return done;
    }

    /** For changes that a worker made in that flow. The caller holds the lock. */
    public void adopt(FramePosition position, UUID flow, List<Change> changes) {
        int seq = journal.nextSeq();
        journal.append(
                new Entry(
                        seq,
                        Instant.now(),
                        position.path(),
                        "changes" + seq,
                        Entry.Verb.WRITE,
                        position.node(),
                        flow.equals(ownFlow) ? null : flow,
                        null,
                        null,
                        null,
                        null,
                        null,
                        changes,
                        null),
                null);
    }

    /** For what happens to a run rather than in it, and so is never looked up again. */
    public void note(FramePosition position, Event event) {
        append(position, Done.giving("#" + journal.nextSeq(), Entry.Verb.STEP, event), null);
    }

    /** Notes the values of the level's streamable names that are due. */
    void stream(FramePosition position, VariableScope level, boolean isEnding) {
        locked(() -> {
            for (String name : level.takeDue(isEnding)) {
                try {
                    note(position, new Event.ValueChanged(name, level.get(name)));
                } catch (Failure tooLarge) {
                    note(position, new Event.Warning("%s was not streamed. %s".formatted(name, tooLarge.getMessage())));
                }
            }
            return true;
        });
    }

    @Nullable
    public UUID otherFlow(FramePosition position) {
        UUID flow = position.context().version().flowId();
        return flow.equals(ownFlow) ? null : flow;
    }

    /** @param work is done in the transaction of every commit */
    public void alongside(BiConsumer<DSLContext, EntryBatch> work) {
        companion = work;
    }

    private EntryBatch commit(DSLContext sql) {
        return accompanied(sql, journal.commit(sql));
    }

    private EntryBatch accompanied(DSLContext sql, EntryBatch batch) {
        if (companion != null) companion.accept(sql, batch);
        return batch;
    }

    public void commit() {
        locked(() -> journal.hasUncommitted() && announce(committing(this::commitAlone)));
    }

    private EntryBatch commitAlone() {
        if (gates == null) return journal.commit();
        if (journal.isInMemory()) return accompanied(gates.database().sql(), journal.commit());
        return companion == null
                ? journal.commit(gates.journal())
                : gates.database().transaction(this::commit);
    }

    /** Ends a run that is in memory, although it has been lost. */
    public Run lastWord(FramePosition position, Event.RunFinished ending) {
        lock.lock();
        try {
            note(position, ending);
            announce(commitAlone());
            return journal.summary();
        } finally {
            lock.unlock();
        }
    }

    /** For a run that no thread has yet, which exists if and only if this transaction commits. */
    public void commitIn(DSLContext transaction) {
        announce(journal.commit(transaction));
    }

    /** Commits the buffer in one transaction with that work. If the work throws, nothing is committed. */
    public void commitWith(Consumer<DSLContext> before, Consumer<DSLContext> after) {
        var thrown = new AtomicReference<RuntimeException>();
        try {
            announce(requireNonNull(gates).database().transaction(sql -> {
                try {
                    before.accept(sql);
                } catch (RuntimeException e) {
                    thrown.set(e);
                    throw e;
                }
                EntryBatch batch = commit(sql);
                after.accept(sql);
                return batch;
            }));
        } catch (RuntimeException e) {
            throw e.equals(thrown.get()) ? e : lose(e);
        }
    }

    /** For a change that is no verb's own. It is made only if the run is still this server's, which takes an entry to find out. */
    public <T> T fenced(Function<DSLContext, T> change) {
        return locked(() -> {
            List<T> result = new ArrayList<>(1);
            commitWith(
                    sql -> {
                        result.add(change.apply(sql));
                        journal.append(Entry.note(journal.nextSeq(), Instant.now(), null, null), null);
                    },
                    _ -> {});
            return result.getFirst();
        });
    }

    private EntryBatch committing(Supplier<EntryBatch> commit) {
        try {
            return commit.get();
        } catch (DataAccessException e) {
            throw lose(e);
        }
    }

    private boolean announce(EntryBatch batch) {
        watchers.forEach(listener -> listener.committed(batch));
        return true;
    }

    public void lose() {
        lost.complete(true);
    }

    /** Done once nothing more is recorded here. */
    public CompletableFuture<Boolean> lost() {
        return lost;
    }

    private RunLostException lose(RuntimeException cause) {
        // Not its message, which quotes the statement with the run's data in it.
        LOG.warn("Let go of the run {}: {}", journal.summary().id(), Database.trouble(cause));
        lose();
        return new RunLostException();
    }

    /** What a flow gets to see of an exception. */
    RuntimeException explained(RuntimeException thrown) {
        if (thrown instanceof Failure
                || thrown instanceof Stop
                || thrown instanceof Jump
                || thrown instanceof RunLostException) return thrown;
        return Database.resultTooLarge(thrown)
                .<RuntimeException>map(failure -> failure)
                .orElseGet(() -> Database.isOutOfReach(thrown) ? lose(thrown) : bug(thrown));
    }

    Failure bug(Throwable thrown) {
        LOG.error("The run {} met a fault", journal.summary().id(), thrown);
        return new Failure(
                Failure.INTERNAL,
                "Sluice met a fault of its own. The server's log has the cause, under this run's id.");
    }
}
