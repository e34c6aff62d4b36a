package dev.sluice.monitor;

import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.RunObserver;
import dev.sluice.store.Settings;
import dev.sluice.value.Failure;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Sends each run as an OpenTelemetry trace, once the standard variables name a collector. Until then it loads nothing. */
@Component
final class Traces implements RunObserver, AutoCloseable {
    private static final Map<String, String> DEFAULTS = Map.of(
            "otel.service.name",
            "sluice",
            "otel.exporter.otlp.protocol",
            "http/protobuf",
            "otel.metrics.exporter",
            "none",
            "otel.logs.exporter",
            "none");

    private final @Nullable OpenTelemetrySdk sdk;

    Traces(Settings settings) {
        Map<String, String> properties = new HashMap<>(DEFAULTS);
        settings.telemetry().forEach((name, value) -> {
            if (!value.isBlank()) properties.put(name.toLowerCase(Locale.ROOT).replace('_', '.'), value);
        });
        sdk = properties.containsKey("otel.exporter.otlp.endpoint")
                        || properties.containsKey("otel.exporter.otlp.traces.endpoint")
                ? start(properties)
                : null;
    }

    private static OpenTelemetrySdk start(Map<String, String> properties) {
        try {
            return AutoConfiguredOpenTelemetrySdk.builder()
                    .disableShutdownHook()
                    .addPropertiesSupplier(() -> properties)
                    .addTracerProviderCustomizer((provider, _) -> provider.setIdGenerator(RunTrace.IDS))
                    .build()
                    .getOpenTelemetrySdk();
        } catch (ConfigurationException | IllegalStateException e) {
            throw new Failure(Failure.CONFIGURATION, "An OTEL_ variable can't be used: " + e.getMessage());
        }
    }

    @Override
    public Optional<RunListener> watch(Run run, RunInput start) {
        return sdk == null
                ? Optional.empty()
                : Optional.of(new RunTrace(
                        sdk.getTracer("sluice"), run, start.context().catalog()));
    }

    @Override
    public void close() {
        if (sdk != null) sdk.close();
    }
}
