package dev.sluice.nodes.mcp;

import dev.sluice.access.User;
import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpFunction;
import dev.sluice.connect.McpTarget;
import dev.sluice.effect.McpListEffect;
import dev.sluice.flow.CallContext;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Node;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.InferredTargets;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.ListsMcpTools;
import dev.sluice.flow.setting.UsesMcp;
import dev.sluice.flow.setting.UsesMcpServer.McpName;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.script.Env;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "discover",
        label = "Find MCP tools",
        icon = "search-code",
        help =
                "Lets the agent search connected MCP servers, and load the tools that it needs. Those that it doesn't load cost no context.")
record DiscoverTool(
        @Help(
                "Connected servers. The tools that each had when they were first listed for this flow can be found, and later ones once they are ticked.")
        List<McpName> servers,

        @Help(AccountRef.HELP) AccountRef account)
        implements Tool, UsesMcp, ListsMcpTools, Checked {

    private static final int MAX_SERVERS = 50;
    private static final int MATCHES = 5;

    private record Match(String server, McpFunction tool) {
        String words() {
            return Texts.fold(String.join(" ", server, tool.name(), tool.title()));
        }
    }

    /** @param notes why servers were left out */
    private record Found(List<Match> matches, List<String> notes) {}

    @Override
    public List<String> connected() {
        return servers.stream().map(McpName::name).distinct().toList();
    }

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        return List.of(new ToolFunction(
                        "find_tools",
                        "Searches the tools of %s. The best matches become yours to call from your next reply on."
                                .formatted(String.join(", ", connected())),
                        List.of(ToolArgument.text(
                                "query", "Keywords for what you want to do, such as: create invoice.", true)),
                        true,
                        (call, input) -> {
                            Found found = call.call(
                                    "find", Found.class, context -> find(context, Json.spliced(input.path("query"))));
                            ObjectNode result = Json.object();
                            ArrayNode loaded = result.putArray("tools");
                            for (Match match : found.matches())
                                loaded.addObject()
                                        .put("name", session.load(this, function(match)))
                                        .put(
                                                "description",
                                                Texts.shorten(match.tool().description(), 200));
                            return found.notes().isEmpty() ? result : result.set("notes", Json.of(found.notes()));
                        },
                        "Looked for a tool")
                .exposing(Exposure.giving(Label.OUTSIDE).with(Exposure.Access.READS, List.of())));
    }

    private ToolFunction function(Match match) {
        var inferred = InferredTargets.of(match.tool());
        return McpToolFunctions.of(
                target(match.server()), match.tool(), inferred.exposure(Label.PRIVATE, inferred.targets()));
    }

    @Override
    public Exposure exposure(FlowContext context) {
        return Exposure.giving(Label.PRIVATE).with(Exposure.Access.SENDS, List.of());
    }

    @Override
    public boolean mayLoad(String function) {
        return connected().stream().anyMatch(server -> function.startsWith(McpToolFunctions.nameOf(server, "")));
    }

    @Override
    public List<McpTarget> unlisted(User by, Env env) {
        return connected().stream().map(this::target).toList();
    }

    private McpTarget target(String server) {
        return new McpTarget.Connected(server, account.name());
    }

    private Found find(CallContext context, String query) throws InterruptedException {
        List<Match> all = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        for (String server : connected()) {
            try {
                McpClient.Listing listing = context.perform(new McpListEffect(target(server), null));
                listing.tools().forEach(tool -> all.add(new Match(server, tool)));
                Optional.ofNullable(listing.connect()).ifPresent(notes::add);
            } catch (Failure down) {
                notes.add(down.getMessage());
            }
        }
        return new Found(best(all, query), notes);
    }

    /** A rare word counts for more than a common one, and one in a name for more than one in a description. */
    private static List<Match> best(List<Match> all, String query) {
        List<String> names = all.stream().map(Match::words).toList();
        List<String> descriptions = all.stream()
                .map(match -> Texts.fold(match.tool().description()))
                .toList();
        double[] scores = new double[all.size()];
        Stream.of(Texts.fold(query).split("[^\\p{L}\\p{N}]+"))
                .map(word -> word.replaceFirst("(?<=...)s$", ""))
                .filter(word -> word.length() > 1)
                .distinct()
                .limit(20)
                .forEach(word -> {
                    int[] having = IntStream.range(0, all.size())
                            .filter(i -> names.get(i).contains(word)
                                    || descriptions.get(i).contains(word))
                            .toArray();
                    for (int i : having)
                        scores[i] += Math.log1p((double) all.size() / having.length)
                                * (names.get(i).contains(word) ? 3 : 1);
                });
        return IntStream.range(0, all.size())
                .filter(i -> scores[i] > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -scores[i]))
                .limit(MATCHES)
                .map(all::get)
                .toList();
    }

    @Override
    public boolean isApprovedAt(ToolFunction offer) {
        return offer.reachesOut();
    }

    @Override
    public void check(Check check) {
        if (servers.isEmpty() || servers.size() > MAX_SERVERS)
            check.problem(this, "servers", "Choose 1 to %d servers.".formatted(MAX_SERVERS));
        check.enclosing(Node.class).stream()
                .flatMap(agent -> Shapes.all(UsesMcp.class, agent))
                .filter(other -> !other.equals(this))
                .flatMap(other -> other.connected().stream())
                .filter(connected()::contains)
                .findFirst()
                .ifPresent(server -> check.problem(
                        this,
                        "servers",
                        "The agent also has %s as another tool. What it found here would get around that one's ticks, approval and rules."
                                .formatted(server)));
    }

    @Override
    public Card card(FlowContext context) {
        return new Card("find_tools", "Finds MCP tools", connected());
    }
}
