package dev.sluice.run.waiting;

import static dev.sluice.server.jooq.Tables.ACTION_LOCKS;
import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.run.journal.Run;
import dev.sluice.server.Cluster;
import dev.sluice.server.jooq.tables.records.ActionLocksRecord;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The queues for the keys of {@code oneAtATime}, inside one transaction. Whoever changes who holds a key locks its queue first. */
public record LockQueues(DSLContext sql) {
    private static final long NESTING_LOCK = 0x510C_E0CA_7A10_6001L;

    /** Its run is queued for an automation that is off. It keeps its place, and those behind it go first meanwhile. */
    static final Condition IS_HELD_BACK = DSL.exists(DSL.selectOne()
            .from(RUNS)
            .join(AUTOMATIONS)
            .on(AUTOMATIONS.ID.eq(RUNS.AUTOMATION))
            .where(
                    RUNS.ID.eq(ACTION_LOCKS.RUN_ID),
                    RUNS.STATUS.eq(Run.Status.QUEUED.toString()),
                    AUTOMATIONS.STATE.ne("idle")));

    static final Condition RUN_HAS_ENDED = ACTION_LOCKS
            .SERVER
            .isNull()
            .andNotExists(DSL.selectOne().from(RUNS).where(RUNS.ID.eq(ACTION_LOCKS.RUN_ID), RUNS.ENDED_AT.isNull()));

    /**
     * @param inside the locks that are held around the call
     * @param server set for an incognito run
     */
    public record Request(
            UUID id,
            UUID key,
            List<UUID> inside,
            UUID run,
            @Nullable Long server) {}

    /** Takes a place in the queue, and locks nothing, as one transaction may do this for thousands of keys. */
    public void reserve(Request request) {
        insert(request, request.key());
    }

    private void insert(Request request, UUID queue) {
        sql.insertInto(ACTION_LOCKS)
                .set(ACTION_LOCKS.ID, request.id())
                .set(ACTION_LOCKS.KEY, request.key())
                .set(ACTION_LOCKS.QUEUE, queue)
                .set(ACTION_LOCKS.INSIDE, request.inside().toArray(UUID[]::new))
                .set(ACTION_LOCKS.RUN_ID, request.run())
                .set(ACTION_LOCKS.SERVER, request.server())
                .onConflictDoNothing()
                .execute();
    }

    /** Joins the queue, unless it has a place there. Gives false, and doesn't join, if the key's holder waits for this call. */
    public boolean join(Request request) {
        // A key that reads the clock or a default may have come out otherwise when the place was reserved.
        release(ACTION_LOCKS.ID.eq(request.id()).and(ACTION_LOCKS.KEY.ne(request.key())));
        UUID queue = request.key();
        if (!request.inside().isEmpty()) {
            // Only a call that holds one key and asks for another can close a cycle, so only those look, one at a time.
            sql.execute("select pg_advisory_xact_lock(?)", NESTING_LOCK);
            queue = sql.select(ACTION_LOCKS.ID)
                    .from(ACTION_LOCKS)
                    .where(ACTION_LOCKS.ID.in(request.inside()), ACTION_LOCKS.KEY.eq(request.key()))
                    .orderBy(ACTION_LOCKS.POSITION.desc())
                    .limit(1)
                    .fetchOptional(ACTION_LOCKS.ID)
                    .orElse(queue);
            if (waitsFor(queue, request.inside())) return false;
        }
        lock(queue);
        insert(request, queue);
        grantNext(queue).filter(next -> !next.getId().equals(request.id())).ifPresent(this::wake);
        return true;
    }

    /** Whether the queue's holder waits, by way of any others, for one of those locks. */
    private boolean waitsFor(UUID queue, List<UUID> locks) {
        return sql.resultQuery("""
                with recursive blocker(id) as (
                    select id from action_locks where queue = {0} and granted
                    union
                    select holder.id from blocker
                    join action_locks waiter on waiter.inside @> array[blocker.id] and waiter.inside <> '{}' and not waiter.granted
                    join action_locks holder on holder.queue = waiter.queue and holder.granted)
                select id from blocker""", DSL.val(queue)).fetch(0, UUID.class).stream()
                .anyMatch(locks::contains);
    }

    /** Takes those out of their queues, whether they hold the key or wait for it. */
    public void release(Condition which) {
        for (UUID queue : queuesOf(which)) {
            lock(queue);
            sql.deleteFrom(ACTION_LOCKS)
                    .where(ACTION_LOCKS.QUEUE.eq(queue), which)
                    .execute();
            grantNext(queue).ifPresent(this::wake);
        }
    }

    /** Passes the key on from a holder that is held back, or has ended without giving it back. */
    void unblock(UUID queue) {
        lock(queue);
        sql.update(ACTION_LOCKS)
                .set(ACTION_LOCKS.GRANTED, false)
                .where(ACTION_LOCKS.QUEUE.eq(queue), ACTION_LOCKS.GRANTED.isTrue(), IS_HELD_BACK)
                .execute();
        sql.deleteFrom(ACTION_LOCKS)
                .where(ACTION_LOCKS.QUEUE.eq(queue), RUN_HAS_ENDED)
                .execute();
        grantNext(queue).ifPresent(this::wake);
    }

    List<UUID> queuesOf(Condition which) {
        return sql.selectDistinct(ACTION_LOCKS.QUEUE)
                .from(ACTION_LOCKS)
                .where(which)
                .orderBy(ACTION_LOCKS.QUEUE)
                .fetch(ACTION_LOCKS.QUEUE);
    }

    /**
     * For a run that is about to leave its server. A grant that comes after this waits for the transaction, and so finds
     * the run without a server and adds a task.
     */
    public boolean isAnyGranted(Collection<UUID> locks) {
        return !locks.isEmpty()
                && sql.select(ACTION_LOCKS.GRANTED)
                        .from(ACTION_LOCKS)
                        .where(ACTION_LOCKS.ID.in(locks))
                        .forShare()
                        .fetch(ACTION_LOCKS.GRANTED)
                        .contains(true);
    }

    /** @param runIsWaiting whether its run is in a long wait */
    public record Holder(UUID lock, UUID run, boolean runIsWaiting) {}

    /** Of the key that this lock is for. */
    public Optional<Holder> holder(UUID lock) {
        return sql.select(ACTION_LOCKS.ID, ACTION_LOCKS.RUN_ID, RUNS.STATUS)
                .from(ACTION_LOCKS)
                .leftJoin(RUNS)
                .on(RUNS.ID.eq(ACTION_LOCKS.RUN_ID))
                .where(
                        ACTION_LOCKS.GRANTED.isTrue(),
                        ACTION_LOCKS.QUEUE.eq(DSL.select(ACTION_LOCKS.QUEUE)
                                .from(ACTION_LOCKS)
                                .where(ACTION_LOCKS.ID.eq(lock))))
                .fetchOptional(row -> new Holder(
                        row.value1(),
                        row.value2(),
                        Run.Status.WAITING.toString().equals(row.value3())));
    }

    private void lock(UUID queue) {
        sql.execute("select pg_advisory_xact_lock(?)", queue.getMostSignificantBits());
    }

    private Optional<ActionLocksRecord> grantNext(UUID queue) {
        Condition inQueue = ACTION_LOCKS.QUEUE.eq(queue);
        return sql.update(ACTION_LOCKS)
                .set(ACTION_LOCKS.GRANTED, true)
                .where(ACTION_LOCKS.ID.eq(DSL.select(ACTION_LOCKS.ID)
                        .from(ACTION_LOCKS)
                        .where(inQueue, DSL.not(IS_HELD_BACK))
                        .orderBy(ACTION_LOCKS.POSITION)
                        .limit(1)))
                .andNotExists(DSL.selectOne().from(ACTION_LOCKS).where(inQueue, ACTION_LOCKS.GRANTED.isTrue()))
                .returning()
                .fetchOptional();
    }

    /** By the normal lane, as all the others wait for this one. */
    private void wake(ActionLocksRecord holder) {
        RunTasks.add(sql, RUNS.ID.eq(holder.getRunId()), Instant.now(), RunTasks.Lane.NORMAL);
        Cluster.announce(sql, Cluster.Topic.LOCKS);
    }
}
