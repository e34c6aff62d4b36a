package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Runs what is queued, and wakes what has waited long enough. db-scheduler shares the tasks out among the servers. */
@Component
final class RunQueue implements AutoCloseable {
    /** Runs whose flow is out of service may be tried for days. */
    private static final int MAX_RETRY_SECONDS = 20;

    private final HikariDataSource connections;
    private final List<Scheduler> lanes;
    private final Runner runner;
    private final RunTakeover takeover;

    RunQueue(Database database, Cluster cluster, Settings settings, Runner runner, RunTakeover takeover) {
        this.runner = runner;
        this.takeover = takeover;
        connections = database.pool().forBookkeeping();
        lanes = Stream.of(RunTasks.Lane.values())
                .map(lane -> scheduler(lane, cluster, settings))
                .toList();
        cluster.onChange(Cluster.Topic.QUEUE, () -> lanes.forEach(Scheduler::triggerCheckForDueExecutions));
    }

    private Scheduler scheduler(RunTasks.Lane lane, Cluster cluster, Settings settings) {
        var task = com.github.kagkarlsson.scheduler.task.helper.Tasks.oneTime(RunTasks.NAME)
                .onFailure((failed, operations) -> operations.reschedule(
                        failed,
                        Instant.now()
                                .plusSeconds(
                                        Math.min(2L + failed.getExecution().consecutiveFailures, MAX_RETRY_SECONDS))))
                .execute((instance, _) -> work(RunTasks.runOf(instance.getId())));
        return Scheduler.create(connections, task)
                .tableName(lane.table())
                .schedulerName(() -> String.valueOf(cluster.serverId()))
                .threads(settings.queueWorkers())
                .executorService(Executors.newVirtualThreadPerTaskExecutor())
                // No more are fetched than can start, so that none waits here while another server has room.
                .pollUsingLockAndFetch(0.5, 1)
                .pollingInterval(Duration.ofSeconds(1))

                // This only frees a task that a server took just before it died. Recovery finds the runs that had begun
                // sooner.
                .heartbeatInterval(Duration.ofSeconds(5))
                .missedHeartbeatsLimit(4)
                .failureLogging(com.github.kagkarlsson.scheduler.logging.LogLevel.OFF, false)
                .shutdownMaxWait(Duration.ofSeconds(2))
                .build();
    }

    /** It keeps its worker for as long as the run is here, which is what limits how many run at once. */
    private void work(UUID run) {
        if (runner.isStopping()) throw new Failure(Failure.UNAVAILABLE, "This server is stopping.");
        try {
            takeover.take(run, RUNS.OWNER.isNull())
                    .ifPresent(here -> here.left().join());
        } catch (RuntimeException e) {
            // A failure is a race for the run, which the task's next try settles.
            if (!(e instanceof Failure))
                LoggerFactory.getLogger(RunQueue.class)
                        .warn("Could not take the run {} from the queue: {}", run, Database.describe(e));
            throw e;
        }
    }

    void start() {
        lanes.forEach(Scheduler::start);
    }

    void pause() {
        lanes.forEach(Scheduler::pause);
    }

    @Override
    public void close() {
        try (connections) {
            lanes.forEach(Scheduler::stop);
        }
    }
}
