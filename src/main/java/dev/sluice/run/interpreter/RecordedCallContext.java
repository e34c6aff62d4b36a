package dev.sluice.run.interpreter;

import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpTarget;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.Passage;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.CallContext;
import dev.sluice.model.Images;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.Reply;
import dev.sluice.model.RetryPolicy;
import dev.sluice.model.TextListener;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.SecretMarkers;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.live.Gates;
import dev.sluice.script.Program;
import dev.sluice.script.Values;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.filter.Filter;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The gates that a call is handed, each of which goes through its errand. */
public record RecordedCallContext(RunContext run, FramePosition position, EffectExecutor executor)
        implements CallContext.ModelGate,
                CallContext.WebGate,
                CallContext.MailGate,
                CallContext.McpGate,
                CallContext.SandboxGate,
                CallContext.KnowledgeGate {
    public static CallContext of(RunContext run, FramePosition position, EffectExecutor executor) {
        var gates = new RecordedCallContext(run, position, executor);
        var data = new RecordedDataAccess(executor);
        return new CallContext(
                gates,
                gates,
                gates,
                gates,
                gates,
                gates,
                run.scripts(executor),
                data,
                data::stage,
                gates::snapshot,
                run.writer().liveText(position));
    }

    @Override
    public Reply reply(ModelRequest asked, RetryPolicy retryPolicy, TextListener listener) throws InterruptedException {
        ModelRequest turn = run.swapped(position, asked);
        return executor.send(Exchange.Gate.MODEL, RequestDescriptions.of(turn)).reply(turn, retryPolicy, listener);
    }

    @Override
    public Images.GeneratedImage draw(Images.ImageRequest wish) throws InterruptedException {
        return executor.send(
                        Exchange.Gate.MODEL,
                        Json.object().put("model", wish.model().name()).put("size", wish.size()))
                .draw(wish);
    }

    @Override
    public <T> T send(HttpRequest request, Consumer<URI> admit, Network.Reading<T> reading)
            throws IOException, InterruptedException {
        admit.accept(request.url());
        return executor.send(Exchange.Gate.HTTP, RequestDescriptions.of(request))
                .send(request, admit, reading);
    }

    @Override
    public List<WebSearch.Hit> search(String query) throws InterruptedException {
        return executor.send(Exchange.Gate.SEARCH, Json.of(query))
                .run()
                .gates()
                .search()
                .search(query);
    }

    @Override
    public void send(List<String> to, String subject, String body, List<Mail.Attachment> attachments) {
        executor.send(Exchange.Gate.EMAIL, RequestDescriptions.mail(to, subject, body, attachments))
                .mail(to, subject, body, attachments);
    }

    @Override
    public McpClient.Listing list(McpTarget server, @Nullable List<String> only) throws InterruptedException {
        Gates gates = executor.send(
                        Exchange.Gate.LISTING, RequestDescriptions.of(server).set("only", Json.of(only)))
                .run()
                .gates();
        McpClient.Listing all = gates.mcp().list(run.id(), run.caller(), server);
        if (all.connect() != null) return all;
        Set<String> allowed = Set.copyOf(
                only != null
                        ? only
                        : gates.mcpTools()
                                .allowed(position.context().version().flowId(), server, Named.names(all.tools())));
        return new McpClient.Listing(
                all.tools().stream()
                        .filter(tool -> allowed.contains(tool.name()))
                        .toList(),
                null);
    }

    @Override
    public JsonNode call(McpTarget server, String tool, JsonNode input, Map<String, HttpValue.Secret> secrets)
            throws InterruptedException {
        return executor.send(
                        Exchange.Gate.MCP,
                        RequestDescriptions.of(server, tool, SecretMarkers.withPlaceholders(input, secrets)))
                .call(server, tool, input, secrets);
    }

    @Override
    public Program.Outcome run(Program program, int seconds, String folder, Predicate<String> lasts)
            throws InterruptedException {
        return executor.send(Exchange.Gate.PROGRAM, RequestDescriptions.of(program))
                .run(program, seconds, folder, lasts);
    }

    @Override
    public Passage.Found search(DataClass files, Filter filter, String question) throws InterruptedException {
        return executor.send(
                        Exchange.Gate.KNOWLEDGE,
                        RequestDescriptions.of(files, filter).put("query", question))
                .search(files, filter, question);
    }

    @Override
    public Passage.Whole read(DataClass files, Filter filter, UUID id, int page) throws InterruptedException {
        return executor.send(
                        Exchange.Gate.KNOWLEDGE,
                        RequestDescriptions.of(files, filter)
                                .put("id", id.toString())
                                .put("page", page))
                .read(files, filter, id, page);
    }

    private Values snapshot(Set<String> names) {
        return run.writer().locked(() -> {
            Values copy = new StepScope(run, position, "", executor).snapshot(names);
            executor.pause();
            return copy;
        });
    }
}
