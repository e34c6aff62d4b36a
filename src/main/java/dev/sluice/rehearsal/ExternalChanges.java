package dev.sluice.rehearsal;

import dev.sluice.data.AppliedChanges;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.ChangesToApply;
import dev.sluice.data.DataGate;
import dev.sluice.data.ExternalChangeListener;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.run.journal.UnconfirmedSaves;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jooq.DSLContext;

/**
 * The part of a commit or an undo that is in connected databases. It is made first, while no connection of Sluice's own is held, and committed last
 * of all. Each transaction is noted before, so that a second try after a crash knows which have been committed and doesn't repeat them.
 */
final class ExternalChanges implements AutoCloseable {
    private final Database database;
    private final DataGate data;
    private final UUID run;
    private final String step;
    private final List<ExternalTransaction> open = new ArrayList<>();
    private final List<ExternalTransaction> toCommit = new ArrayList<>();
    private final Set<ExternalTransaction.Receipt> noted = new HashSet<>();

    private final List<ExternalChangeListener.Announcement> announcements = new ArrayList<>();

    /** By database, what an earlier try has committed. */
    private final Map<String, AppliedChanges> earlier = new HashMap<>();

    ExternalChanges(Database database, DataGate data, UUID run, boolean undoes) {
        this.database = database;
        this.data = data;
        this.run = run;
        step = undoes ? "undo" : "commit";
    }

    /** Throws where it can't be known what an earlier try has committed. */
    private void findCommitted() {
        var saves = new UnconfirmedSaves(database.sql(), run);
        for (UnconfirmedSaves.Save save : saves.all()) {
            if (!save.step().equals(step)) continue;
            String name = save.receipt().database();
            switch (data.outcome(save.receipt())) {
                case ROLLED_BACK -> saves.remove(step, save.receipt());
                case COMMITTED -> {
                    earlier.put(name, Json.read(save.content(), AppliedChanges.class));
                    noted.add(save.receipt());
                }
                case NOT_YET_KNOWN -> throw underWay(name);
                case UNKNOWN ->
                    throw new Failure(
                            Failure.OUTCOME_UNKNOWN,
                            "An earlier %s of this run reached the database %s and has not ended, so its changes may or may not be there. It is not repeated: look at the rows."
                                    .formatted(step, name));
            }
        }
    }

    private Failure underWay(String name) {
        return Failure.conflict(
                        "An earlier %s of this run is still under way in the database %s, or that can't be reached. Try again shortly."
                                .formatted(step, name))
                .retryable(true);
    }

    /** What would come of it, without any write. */
    AppliedChanges tryOut(ChangesToApply wanted) {
        return inEach(wanted, (name, part) -> data.tryOut(name, part));
    }

    AppliedChanges apply(ChangesToApply wanted, ChangeListener.Cause cause) {
        Map<ExternalTransaction, AppliedChanges> made = new LinkedHashMap<>();
        AppliedChanges all = inEach(wanted, (name, part) -> {
            ExternalTransaction transaction = data.begin(name);
            open.add(transaction);
            AppliedChanges applied = data.apply(transaction, part);
            if (applied.made().isEmpty()) open.removeLast().close();
            else made.put(transaction, applied);
            return applied;
        });
        // A commit with a conflict saves nothing.
        if (!wanted.undoes() && !all.conflicts().isEmpty()) return all;
        made.forEach((transaction, applied) -> {
            ExternalTransaction.Receipt receipt = transaction.receipt();
            if (!new UnconfirmedSaves(database.sql(), run).add(step, receipt, Json.bytes(applied)))
                throw underWay(receipt.database());
            noted.add(receipt);
            toCommit.add(transaction);
            announcements.add(data.announceOnCommit(transaction, wanted.now(), applied.made()::stream, cause));
        });
        return all;
    }

    private AppliedChanges inEach(ChangesToApply wanted, BiFunction<String, ChangesToApply, AppliedChanges> apply) {
        if (wanted.databases().isEmpty()) return AppliedChanges.NONE;
        findCommitted();
        AppliedChanges all = AppliedChanges.NONE;
        for (String name : wanted.databases())
            all = all.and(
                    earlier.containsKey(name)
                            ? earlier.get(name)
                            : apply.apply(name, wanted.in(Optional.of(name)).following(all.ids())));
        return all;
    }

    /** As the last thing in the transaction that marks the run. */
    void commit(DSLContext own) {
        noted.forEach(receipt -> new UnconfirmedSaves(own, run).remove(step, receipt));
        toCommit.forEach(ExternalTransaction::commit);
    }

    @Override
    public void close() {
        open.forEach(ExternalTransaction::close);
        announcements.forEach(ExternalChangeListener.Announcement::close);
        toCommit.stream()
                .filter(transaction -> transaction.outcome() == ExternalTransaction.Outcome.ROLLED_BACK)
                .forEach(transaction -> new UnconfirmedSaves(database.sql(), run).remove(step, transaction.receipt()));
    }
}
