package dev.sluice.monitor;

import dev.sluice.flow.Event;
import dev.sluice.model.Usage;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.RunObserver;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.LongStream;
import org.springframework.stereotype.Component;

/** Counts what this server's runs do. Labels are only names of flows and models and fixed words, which keeps their number small. */
@Component
final class RunMeters implements RunObserver {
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
            case Event.RunResumed _ -> registry.counter("sluice.runs.resumed").increment();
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
