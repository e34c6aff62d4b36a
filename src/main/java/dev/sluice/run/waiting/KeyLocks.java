package dev.sluice.run.waiting;

import static dev.sluice.server.jooq.Tables.ACTION_LOCKS;

import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Tells the calls that wait on this server when they have got their key, and frees the keys that nobody will give back. */
@Component
public class KeyLocks {
    private final Map<UUID, WakeUpSignal> waiting = new ConcurrentHashMap<>();
    private final Database database;
    private final Cluster cluster;

    KeyLocks(Database database, Cluster cluster) {
        this.database = database;
        this.cluster = cluster;
        cluster.onChange(Cluster.Topic.LOCKS, this::signalGranted);
    }

    /** The signal fires if the lock is granted while the wait goes on. */
    public void listening(UUID lock, Consumer<WakeUpSignal> wait) {
        var signal = new WakeUpSignal();
        waiting.put(lock, signal);
        try {
            wait.accept(signal);
        } finally {
            waiting.remove(lock, signal);
        }
    }

    private void signalGranted() {
        if (waiting.isEmpty()) return;
        database.sql()
                .select(ACTION_LOCKS.ID)
                .from(ACTION_LOCKS)
                .where(
                        ACTION_LOCKS.GRANTED.isTrue(),
                        ACTION_LOCKS.ID.eq(DSL.any(waiting.keySet().toArray(UUID[]::new))))
                .forEach(row -> Optional.ofNullable(waiting.get(row.value1())).ifPresent(WakeUpSignal::fire));
    }

    /** For a run that has ended without getting as far as to give them back. */
    public void releaseAllOf(UUID run) {
        release(ACTION_LOCKS.RUN_ID.eq(run));
    }

    private void release(Condition which) {
        database.sql().transaction(transaction -> new LockQueues(transaction.dsl()).release(which));
    }

    /** @param isHere whether this server is running that run */
    public void sweep(Predicate<UUID> isHere) {
        DSLContext sql = database.sql();
        Condition ours = ACTION_LOCKS.SERVER.eq(cluster.serverId());
        Condition ofGoneServer =
                cluster.isSettled() ? DSL.not(ours).and(Cluster.isGone(ACTION_LOCKS.SERVER)) : DSL.falseCondition();
        sql.selectFrom(ACTION_LOCKS).where(ACTION_LOCKS.GRANTED.isTrue(), ours.or(ofGoneServer)).fetch().stream()
                .filter(incognito -> !isHere.test(incognito.getRunId()))
                .forEach(incognito -> releaseAllOf(incognito.getRunId()));
        new LockQueues(sql)
                .queuesOf(ACTION_LOCKS.GRANTED.isTrue().and(LockQueues.RUN_HAS_ENDED.or(LockQueues.IS_HELD_BACK)))
                .forEach(queue -> sql.transaction(transaction -> new LockQueues(transaction.dsl()).unblock(queue)));
    }
}
