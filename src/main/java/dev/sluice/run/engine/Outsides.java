package dev.sluice.run.engine;

import dev.sluice.connect.Mcp;
import dev.sluice.connect.McpTarget;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.Passage;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.flow.Outside;
import dev.sluice.model.Images;
import dev.sluice.model.Patience;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.Turn;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.Outgoing;
import dev.sluice.outbound.Request;
import dev.sluice.outbound.SecretMarkers;
import dev.sluice.run.journal.Exchange;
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
record Outsides(Course run, Place place, Errand errand)
        implements Outside.ModelGate,
                Outside.WebGate,
                Outside.MailGate,
                Outside.McpGate,
                Outside.SandboxGate,
                Outside.KnowledgeGate {
    static Outside of(Course run, Place place, Errand errand) {
        var gates = new Outsides(run, place, errand);
        var data = new AskedData(errand);
        return new Outside(
                gates,
                gates,
                gates,
                gates,
                gates,
                gates,
                run.scripts(errand),
                data,
                data::stage,
                gates::snapshot,
                run.recorder().liveText(place));
    }

    @Override
    public Reply reply(Turn asked, Patience patience, TextListener listener) throws InterruptedException {
        Turn turn = run.swapped(place, asked);
        return errand.send(Exchange.Gate.MODEL, Requests.of(turn)).reply(turn, patience, listener);
    }

    @Override
    public Images.Drawn draw(Images.Wish wish) throws InterruptedException {
        return errand.send(
                        Exchange.Gate.MODEL,
                        Json.object().put("model", wish.model().name()).put("size", wish.size()))
                .draw(wish);
    }

    @Override
    public <T> T send(Request request, Consumer<URI> admit, Network.Reading<T> reading)
            throws IOException, InterruptedException {
        admit.accept(request.url());
        return errand.send(Exchange.Gate.HTTP, Requests.of(request)).send(request, admit, reading);
    }

    @Override
    public List<WebSearch.Hit> search(String query) throws InterruptedException {
        return errand.send(Exchange.Gate.SEARCH, Json.of(query))
                .run()
                .gates()
                .search()
                .search(query);
    }

    @Override
    public void send(List<String> to, String subject, String body, List<Mail.Attachment> attachments) {
        errand.send(Exchange.Gate.EMAIL, Requests.mail(to, subject, body, attachments))
                .mail(to, subject, body, attachments);
    }

    @Override
    public Mcp.Listing list(McpTarget server, @Nullable List<String> only) throws InterruptedException {
        Gates gates = errand.send(Exchange.Gate.LISTING, Requests.of(server).set("only", Json.of(only)))
                .run()
                .gates();
        Mcp.Listing all = gates.mcp().list(run.id(), run.caller(), server);
        if (all.connect() != null) return all;
        Set<String> allowed = Set.copyOf(
                only != null
                        ? only
                        : gates.mcpTools()
                                .allowed(place.context().version().flowId(), server, Named.names(all.tools())));
        return new Mcp.Listing(
                all.tools().stream()
                        .filter(tool -> allowed.contains(tool.name()))
                        .toList(),
                null);
    }

    @Override
    public JsonNode call(McpTarget server, String tool, JsonNode input, Map<String, Outgoing.Secret> secrets)
            throws InterruptedException {
        return errand.send(Exchange.Gate.MCP, Requests.of(server, tool, SecretMarkers.withPlaceholders(input, secrets)))
                .call(server, tool, input, secrets);
    }

    @Override
    public Program.Outcome run(Program program, int seconds, String folder, Predicate<String> lasts)
            throws InterruptedException {
        return errand.send(Exchange.Gate.PROGRAM, Requests.of(program)).run(program, seconds, folder, lasts);
    }

    @Override
    public Passage.Found search(ClassTable files, Filter filter, String question) throws InterruptedException {
        return errand.send(Exchange.Gate.KNOWLEDGE, Requests.of(files, filter).put("query", question))
                .search(files, filter, question);
    }

    @Override
    public Passage.Whole read(ClassTable files, Filter filter, UUID id, int page) throws InterruptedException {
        return errand.send(
                        Exchange.Gate.KNOWLEDGE,
                        Requests.of(files, filter).put("id", id.toString()).put("page", page))
                .read(files, filter, id, page);
    }

    private Values snapshot(Set<String> names) {
        return run.recorder().locked(() -> {
            Values copy = new StepScope(run, place, "", errand).snapshot(names);
            errand.pause();
            return copy;
        });
    }
}
