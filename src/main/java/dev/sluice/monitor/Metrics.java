package dev.sluice.monitor;

import dev.sluice.access.User;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.Runs;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.DatabaseDisk;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryBudget;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.stereotype.Service;

/** This server's metrics, for Prometheus. */
@Service
public class Metrics {
    /** A role that allows only reading metrics, so that a scraper needs no admin's key. */
    private final PrometheusMeterRegistry registry;

    Metrics(RunMeters meters, Runner runner, Runs runs, Database database, Cluster cluster, Settings settings) {
        registry = meters.registry();
        List.of(new JvmMemoryMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        gauge(
                "sluice.runs.active",
                "Runs that this server is running",
                () -> runner.active().size());
        gauge("sluice.runs.limit", "How many it takes at once", settings::maxRuns);
        gauge("sluice.memory.budget.bytes", "The memory that requests and runs share", MemoryBudget.HEAP::capacity);
        gauge("sluice.memory.used.bytes", "How much of that is taken", MemoryBudget.HEAP::used);
        gauge("sluice.memory.waiting", "Requests and runs that wait for some", MemoryBudget.HEAP::waiting);
        database.disk()
                .space()
                .ifPresent(_ -> gauge(
                        "sluice.database.disk.free.bytes",
                        "Free space for the embedded database",
                        () -> database.disk()
                                .space()
                                .map(DatabaseDisk.Space::free)
                                .orElse(0L)));
        gauge("sluice.database.up", "1 while it reaches the database", () -> cluster.isJoined() ? 1 : 0);
        gauge("sluice.database.connections.used", "Connections in use", database.pool()::inUse);
        gauge("sluice.database.connections.awaited", "Threads that wait for one", database.pool()::waiting);
        // These skip the query when the database is in trouble, which is just when a scrape must still answer.
        for (Run.Status status : List.of(Run.Status.QUEUED, Run.Status.WAITING))
            gauge(
                    "sluice.runs." + status,
                    "Runs that are %s, on no server".formatted(status),
                    () -> cluster.isJoined() && !database.pool().isBehind() ? runs.count(status) : Double.NaN);
    }

    private void gauge(String name, String help, Supplier<Number> value) {
        Gauge.builder(name, value).description(help).register(registry);
    }

    public void answered(int status) {
        registry.counter("sluice.http.answers", "status", String.valueOf(status))
                .increment();
    }

    /** In Prometheus's text format, version 0.0.4. */
    public String scrape(User caller) {
        if (!caller.hasAny(List.of(User.MONITOR)))
            throw Failure.permission("Metrics are for admins and the role %s.".formatted(User.MONITOR));
        return registry.scrape();
    }
}
