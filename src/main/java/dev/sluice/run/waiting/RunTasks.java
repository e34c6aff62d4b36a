package dev.sluice.run.waiting;

import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.server.Cluster;
import java.time.Instant;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * Puts tasks into db-scheduler's tables, in the transaction that leaves a run queued or waiting. A task only says to look
 * at the run, so one too many does no harm, and none ever has to be moved or taken back.
 */
public final class RunTasks {
    public static final String NAME = "run";

    /** Each has its own table and its own workers. */
    public enum Lane {
        NORMAL("tasks"),
        /** An import can set off a million runs, and a batch has one for each row. They must not hold up the others. */
        BULK("bulk_tasks");

        private final String table;

        Lane(String table) {
            this.table = table;
        }

        public String table() {
            return table;
        }

        public static Lane of(RunOrigin origin) {
            Rehearsal rehearsal = origin.rehearsal();
            return origin.names().containsKey("$change") || (rehearsal != null && rehearsal.batch() != null)
                    ? BULK
                    : NORMAL;
        }
    }

    private RunTasks() {}

    /** One for each of those runs that no server has. A run that is to be cancelled is due at once. */
    public static void add(DSLContext transaction, Condition runs, Instant due, Lane lane) {
        int added = transaction.execute(
                """
                insert into {3} (task_name, task_instance, execution_time, picked, version)
                select {0}, id || ' ' || gen_random_uuid(), case when cancel_requested then {1} else {2} end, false, 1
                from runs where ended_at is null and owner is null and {4}""", DSL.val(NAME), DSL.val(Instant.now()), DSL.val(due), DSL.name(lane.table), runs);
        if (added > 0) Cluster.announce(transaction, Cluster.Topic.QUEUE);
    }

    public static UUID runOf(String task) {
        return UUID.fromString(task.substring(0, task.indexOf(' ')));
    }
}
