package dev.sluice.run.live;

import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.run.interpreter.RunLock;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.UnconfirmedSaves;
import dev.sluice.value.Json;
import dev.sluice.value.memory.MemoryAccount;
import java.util.function.Consumer;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/**
 * One step's save in a connected database. The step's entry is put aside before the commit there and journaled after it, so that whoever resumes
 * the run in between can ask that database which of the two happened. No connection of Sluice's own is held while that database works.
 */
final class ExternalSave implements AutoCloseable {
    private final LiveRun run;
    private final ExternalTransaction transaction;
    private final String step;
    private ExternalTransaction.@Nullable Receipt noted;

    ExternalSave(LiveRun run, String database, String step) {
        this.run = run;
        this.step = step;
        transaction = gate().begin(database);
    }

    private DataGate gate() {
        return run.services().get(DataGate.class);
    }

    ExternalTransaction transaction() {
        return transaction;
    }

    /** @param journal appends that entry */
    void commit(Entry entry, Schema schema, ChangeListener.Cause cause, Runnable journal) {
        // An entry that is too large for the journal is refused while that still saves nothing.
        var _ = EntryBatch.bytesOf(entry);
        byte[] content = Json.bytes(entry);
        ExternalTransaction.Receipt receipt = transaction.receipt();
        if (run.mode().isStored()) {
            // This also stores all that led here, and fails if another server has the run by now.
            var _ = run.committer().fenced(sql -> new UnconfirmedSaves(sql, run.id()).add(step, receipt, content));
            noted = receipt;
        }
        try (var _ = gate().announceOnCommit(transaction, schema, entry.allChanges()::stream, cause)) {
            run.lock().run(transaction::commit);
            journalSaved(journal);
        }
    }

    private void journalSaved(Runnable journal) {
        try (var _ = MemoryAccount.NONE.enter()) {
            journalOutcome(_ -> journal.run());
        } catch (RunLock.Closed closed) {
            throw closed;
        } catch (RuntimeException e) {
            // It is saved, so the step must not be seen to fail. Resuming the run journals it.
            throw run.errors().databaseFailed(e);
        }
    }

    /** Whether a commit was tried, whose outcome must go into the journal by {@link #journalOutcome}. */
    boolean isNoted() {
        return noted != null;
    }

    void journalOutcome(Consumer<DSLContext> journal) {
        run.lock()
                .run(() -> run.committer().commitWith(journal, sql -> {
                    if (noted != null) new UnconfirmedSaves(sql, run.id()).remove(step, noted);
                }));
        noted = null;
    }

    @Override
    public void close() {
        transaction.close();
    }
}
