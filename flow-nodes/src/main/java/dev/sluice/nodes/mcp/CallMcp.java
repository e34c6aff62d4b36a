package dev.sluice.nodes.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.connect.McpFunction;
import dev.sluice.connect.McpTarget;
import dev.sluice.effect.McpCallEffect;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Stop;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.InferredTargets;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.McpToolName;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.setting.UsesMcpServer;
import dev.sluice.flow.setting.UsesMcpServer.McpName;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.model.Budget;
import dev.sluice.outbound.HttpValue;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Timeouts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.VisibleWhen;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "callMcp",
        label = "Call MCP tool",
        icon = "plug",
        group = "Call and wait",
        order = 7,
        help = "Calls one tool of an MCP server, with no agent. An error of the tool throws http.")
record CallMcp(
        @Help(NAME_HELP) McpName name,
        @Help(URL_HELP) @Nullable Binding<String> url,
        @Help(HEADERS_HELP) HttpFields headers,

        @Help(AccountRef.HELP) @VisibleWhen(setting = "url", is = "")
        AccountRef account,

        McpToolName tool,

        @Help("Any value in them can be a secret, written as in headers.")
        Params params,

        @Help("Gets the tool's structured content or, without any, its text.") @ResultType(Type.JSON) @Nullable
        VariableRef into,

        @Range(aboveMin = true, max = 3_600) @Default("60") Binding<BigDecimal> timeoutSeconds,

        @Help("Calling it twice does no harm, so it is called again after a crash.")
        boolean repeatable)
        implements NodeType, UsesMcpServer, SecretFinder.Sender, MovesValues {

    private record Resolved(
            JsonNode input, BigDecimal seconds, @Nullable Map<String, HttpValue.Secret> secrets) {}

    @Override
    public String run(Frame frame) {
        McpTarget server = target(frame);
        Resolved resolved = frame.step("input", Resolved.class, scope -> {
            JsonNode input = params.resolve(scope);
            return new Resolved(
                    input,
                    scope.resolve(timeoutSeconds),
                    secrets().orElseThrow().resolve(input, scope));
        });
        JsonNode result;
        try {
            result = frame.limitedTo(Timeouts.seconds(resolved.seconds()), Budget.NONE)
                    .call(
                            "mcp",
                            JsonNode.class,
                            new McpCallEffect(
                                    server,
                                    tool.name(),
                                    resolved.input(),
                                    requireNonNullElse(resolved.secrets(), Map.of()),
                                    repeatable));
        } catch (Stop stop) {
            throw stop.by().equals(frame.path())
                    ? new Failure(
                            Failure.HTTP, "The MCP server %s gave no answer in time (timeout).".formatted(name.name()))
                    : stop;
        }
        if (into != null) frame.step("into", scope -> scope.set(into.name(), result, ValueType.Spelling.EXACT));
        return "";
    }

    @Override
    public Optional<SecretFinder> secrets() {
        return Optional.of(new SecretFinder(params.json(), true));
    }

    @Override
    public void check(Check check) {
        UsesMcpServer.super.check(check);
        secrets().orElseThrow().check(check);
    }

    @Override
    public String summary() {
        return name.name() + " · " + tool.name();
    }

    /** The tool's schema is not known before a run, so its targets are told from the names in params. */
    @Override
    public void describe(DataFlow flow) {
        JsonNode given = params.json().template();
        var inferred = new InferredTargets(tool.name(), schemaOf(given), McpFunction.Hints.of(Json.object()));
        Exposure exposure = inferred.exposure(Label.PRIVATE, inferred.targets());
        exposure.targets().forEach(target -> flow.reaches(given, target));
        if (exposure.access() == Exposure.Access.READS) return;
        flow.stores();
        if (exposure.access() == Exposure.Access.SENDS) flow.sends();
        // Where one binding gives all the arguments, any part of it may be a target.
        if (Binding.isBound(given)) flow.sendsTo(params.json());
    }

    private static JsonNode schemaOf(JsonNode template) {
        ObjectNode schema = Json.object();
        template.forEachEntry((key, value) -> {
            schema.withObjectProperty("properties").set(key, schemaOf(value));
            schema.withArrayProperty("required").add(key);
        });
        if (template.isArray())
            template.forEach(item -> schema.withArrayProperty("anyOf").add(schemaOf(item)));
        return schema;
    }
}
