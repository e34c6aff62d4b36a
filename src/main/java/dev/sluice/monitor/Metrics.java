package dev.sluice.monitor;

import dev.sluice.access.User;
import dev.sluice.flow.Event;
import dev.sluice.model.Usage;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.RunObserver;
import dev.sluice.run.log.Runs;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.springframework.stereotype.Component;
import org.springframework.stereotype.Service;

/** This server's metrics, for Prometheus. */
@Service
public class Metrics {
    /** A role that allows only reading metrics, so that a scraper needs no admin's key. */
    private static final String MONITOR = "monitor";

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
        if (!caller.hasAny(List.of(MONITOR)))
            throw Failure.permission("Metrics are for admins and the role %s.".formatted(MONITOR));
        return registry.scrape();
    }

    /** Counts what this server's runs do. Labels are only names of flows and models and fixed words, which keeps their number small. */
    @Component
    static final class RunMeters implements RunObserver {
        private static final Duration[] BUCKETS = LongStream.of(
                        10, 50, 250, 1_000, 5_000, 15_000, 60_000, 300_000, 3_600_000)
                .mapToObj(Duration::ofMillis)
                .toArray(Duration[]::new);

        private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

        PrometheusMeterRegistry registry() {
            return registry;
        }

        @Override
        public Optional<RunListener> watch(Run run, RunInput start) {
            return Optional.of(batch -> batch.events().forEach(entry -> count(run, entry)));
        }

        private void count(Run run, Entry entry) {
            switch (entry.asEvent().orElseThrow()) {
                case Event.RunFinished finished ->
                    Timer.builder("sluice.runs")
                            .description("Runs that ended here, from their start")
                            .tags("flow", run.flow(), "status", finished.status())
                            .serviceLevelObjectives(BUCKETS)
                            .register(registry)
                            .record(Duration.between(run.startedAt(), entry.at()));
                case Event.RunResumed _ ->
                    registry.counter("sluice.runs.resumed").increment();
                case Event.AgentFinished agent ->
                    registry.counter("sluice.agents", "flow", run.flow(), "reason", agent.terminationReason())
                            .increment();
                case Event.ToolFinished tool ->
                    registry.counter(
                                    "sluice.tool.calls",
                                    "flow",
                                    run.flow(),
                                    "status",
                                    tool.error() == null ? "succeeded" : "failed")
                            .increment();
                case Event.ModelReplied replied -> {
                    Usage usage = replied.reply().usage();
                    registry.counter("sluice.model.replies", "model", replied.model())
                            .increment();
                    registry.counter("sluice.model.tokens", "model", replied.model(), "type", "input")
                            .increment((double) usage.inputTokens());
                    registry.counter("sluice.model.tokens", "model", replied.model(), "type", "output")
                            .increment((double) usage.outputTokens());
                    registry.counter("sluice.model.cost", "model", replied.model())
                            .increment(usage.cost().doubleValue());
                }
                default -> {}
            }
        }
    }
}
