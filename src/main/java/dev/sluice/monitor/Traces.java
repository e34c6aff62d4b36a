package dev.sluice.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.Usage;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.RunObserver;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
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
            throw Failure.configuration("An OTEL_ variable can't be used: " + e.getMessage());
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

    /**
     * Turns one run's events into spans, named by the GenAI conventions. The trace's id is the run's and a span's follows
     * from its path, so a run that moves between servers is still one trace. No prompt, value or message goes into it.
     */
    private static final class RunTrace implements RunListener {
        private static final ScopedValue<SpanContext> WANTED = ScopedValue.newInstance();
        private static final String MODEL = ":model";

        static final IdGenerator IDS = new IdGenerator() {
            @Override
            public String generateSpanId() {
                return WANTED.get().getSpanId();
            }

            @Override
            public String generateTraceId() {
                return WANTED.get().getTraceId();
            }
        };

        private record OpenSpan(
                String parent, String name, SpanKind kind, Instant since, AttributesBuilder attributes) {}

        private final Map<String, OpenSpan> open = new HashMap<>();
        private final Tracer tracer;
        private final Run run;
        private final CatalogSnapshot snapshot;
        private boolean sending;

        RunTrace(Tracer tracer, Run run, CatalogSnapshot snapshot) {
            this.tracer = tracer;
            this.run = run;
            this.snapshot = snapshot;
        }

        /** Rebuilds the open spans without sending any. Finished ones were sent by the server that had the run then. */
        @Override
        public void restored(Entry event) {
            read(event);
        }

        @Override
        public void committed(EntryBatch batch) {
            sending = true;
            batch.events().forEach(this::read);
        }

        private void read(Entry entry) {
            String path = entry.path();
            switch (entry.asEvent().orElseThrow()) {
                case Event.RunStarted _ -> {
                    String name = run.flow() + "/" + run.action();
                    begin("", entry, SpanKind.INTERNAL, "invoke_workflow", name)
                            .put("gen_ai.workflow.name", name)
                            .put("sluice.run.id", run.id().toString());
                }
                case Event.RunFinished finished ->
                    end(
                            "",
                            entry,
                            code(finished.error()),
                            Attributes.builder().put("sluice.run.status", finished.status()));
                case Event.NodeStarted node ->
                    open.put(
                            path,
                            new OpenSpan(
                                    around(path),
                                    node.nodeType() + " " + entry.node(),
                                    SpanKind.INTERNAL,
                                    entry.at(),
                                    Attributes.builder().put("sluice.node.id", entry.node())));
                case Event.AgentStarted agent -> {
                    open.remove(path);
                    describe(
                            agent.model(),
                            begin(path, entry, SpanKind.INTERNAL, "invoke_agent", String.valueOf(entry.node()))
                                    .put("gen_ai.agent.name", entry.node()));
                }
                case Event.AgentFinished agent ->
                    Optional.ofNullable(open.get(path))
                            .ifPresent(span -> used(agent.usage(), span.attributes())
                                    .put("sluice.agent.termination_reason", agent.terminationReason()));
                case Event.NodeFinished node -> {
                    // A model call that failed or was stopped has no event of its own.
                    open.entrySet().stream()
                            .filter(span -> span.getKey().endsWith(MODEL)
                                    && span.getValue().parent().equals(path))
                            .map(Map.Entry::getKey)
                            .toList()
                            .forEach(call -> end(
                                    call,
                                    entry,
                                    requireNonNullElse(code(node.error()), "stopped"),
                                    Attributes.builder()));
                    end(path, entry, code(node.error()), Attributes.builder());
                }
                case Event.ModelRequested request ->
                    describe(
                            request.model(),
                            begin(path + MODEL, entry, SpanKind.CLIENT, "chat", modelId(request.model())));
                case Event.ModelReplied replied ->
                    end(
                            path + MODEL,
                            entry,
                            null,
                            used(replied.reply().usage(), Attributes.builder())
                                    .put("gen_ai.response.finish_reasons", new String[] {finishReason(replied.reply())
                                    }));
                case Event.ToolStarted tool ->
                    begin(path, entry, SpanKind.INTERNAL, "execute_tool", Texts.head(tool.name(), 64))
                            .put("gen_ai.tool.name", Texts.head(tool.name(), 64))
                            .put("gen_ai.tool.type", "function");
                case Event.ToolFinished tool ->
                    end(path, entry, tool.error() == null ? null : "tool_error", Attributes.builder());
                default -> {}
            }
        }

        private AttributesBuilder begin(String key, Entry entry, SpanKind kind, String operation, String subject) {
            var span = new OpenSpan(
                    around(entry.path()),
                    operation + " " + subject,
                    kind,
                    entry.at(),
                    Attributes.builder().put("gen_ai.operation.name", operation));
            open.put(key, span);
            return span.attributes();
        }

        /** The nearest span that is open above a path. Rounds and branches have none of their own. */
        private String around(String path) {
            String at = path;
            do {
                at = at.substring(0, Math.max(0, at.lastIndexOf('/')));
            } while (!at.isEmpty() && !open.containsKey(at));
            return at;
        }

        private void end(String key, Entry entry, @Nullable String error, AttributesBuilder more) {
            OpenSpan ended = open.remove(key);
            if (ended == null || !sending) return;
            SpanBuilder builder = tracer.spanBuilder(ended.name())
                    .setSpanKind(ended.kind())
                    .setStartTimestamp(ended.since())
                    .setAllAttributes(ended.attributes().putAll(more.build()).build())
                    .setNoParent();
            if (!key.isEmpty())
                builder.setParent(
                        io.opentelemetry.context.Context.root().with(Span.wrap(ids(run.id(), ended.parent()))));
            else if (run.parent() != null) builder.addLink(ids(run.parent(), ""));
            Span span = ScopedValue.where(WANTED, ids(run.id(), key)).call(builder::startSpan);
            if (error != null) span.setStatus(StatusCode.ERROR).setAttribute("error.type", Texts.head(error, 64));
            span.end(entry.at());
        }

        private static SpanContext ids(UUID run, String key) {
            return SpanContext.create(
                    run.toString().replace("-", ""),
                    DigestUtils.sha256Hex(run + key).substring(0, 16),
                    TraceFlags.getSampled(),
                    TraceState.getDefault());
        }

        private String modelId(String name) {
            return snapshot.model(name)
                    .map(Model::model)
                    .filter(id -> !id.isEmpty())
                    .orElse(name);
        }

        private void describe(String name, AttributesBuilder attributes) {
            attributes.put("gen_ai.request.model", modelId(name));
            snapshot.model(name)
                    .ifPresent(model -> attributes.put(
                            "gen_ai.provider.name",
                            switch (model.provider()) {
                                case OPENAI_CHAT, OPENAI_RESPONSES -> "openai";
                                case GEMINI -> "gcp.gemini";
                                case ANTHROPIC, SCRIPTED -> model.provider().toString();
                            }));
        }

        private static AttributesBuilder used(Usage usage, AttributesBuilder attributes) {
            return attributes
                    .put("gen_ai.usage.input_tokens", usage.inputTokens())
                    .put("gen_ai.usage.output_tokens", usage.outputTokens());
        }

        private static String finishReason(Reply reply) {
            return switch (reply.stop()) {
                case END -> reply.calls().isEmpty() ? "stop" : "tool_call";
                case MAX_TOKENS -> "length";
                case REFUSAL -> "content_filter";
            };
        }

        private static @Nullable String code(Failure.@Nullable Info error) {
            return error == null ? null : error.code();
        }
    }
}
