package dev.sluice.nodes.logic;

import dev.sluice.flow.Block;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.VariableRef;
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
import dev.sluice.value.shape.Shape;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "callback",
        icon = "phone-incoming",
        group = "Call and wait",
        order = 8,
        help =
                "Makes a one-time address, runs its nodes, which send that to another system, and waits for a request there. With none in time, it throws timeout.")
record Callback(
        @Help("Gets the address before the nodes run.") @ResultType(Type.STRING)
        VariableRef url,

        Block nodes,

        @Help("Gets the request: its method, headers, query, body and rawBody.") @ResultType(Type.JSON) @Nullable
        VariableRef into,

        @Help("How long the address is good for. The default is 7 days.")
        @Range(aboveMin = true, max = 366 * 86_400)
        @Default("604800")
        Binding<BigDecimal> timeoutSeconds,

        @Help(
                "For a system that calls back with GET. Without this, a GET only shows a button, so that no link preview uses the address up.")
        boolean acceptGet)
        implements NodeType, MovesValues, Checked {
    private static final Binding<String> MADE_BY_SLUICE = new Binding<>(Json.of(""), new Shape.Text(false), "url");

    @Override
    public String run(Frame frame) {
        BigDecimal seconds = frame.step("seconds", BigDecimal.class, scope -> scope.resolve(timeoutSeconds));
        JsonNode request = frame.awaitCallback(Timeouts.seconds(seconds), acceptGet, address -> {
                    frame.step("url", scope -> scope.set(url.name(), Json.of(address), ValueType.Spelling.EXACT));
                    frame.run(nodes);
                })
                .orElseThrow(() -> new Failure(
                        Failure.TIMEOUT,
                        "No request came to the callback's address within %s s.".formatted(seconds.toPlainString())));
        if (into != null) frame.step("into", scope -> scope.set(into.name(), request, ValueType.Spelling.EXACT));
        return frame.origin().rehearsal() == null
                ? request.path("method").stringValue()
                : "an empty request, as a rehearsal doesn't wait";
    }

    @Override
    public void describe(DataFlow flow) {
        flow.copies(MADE_BY_SLUICE, url);
    }

    @Override
    public void check(Check check) {
        if (nodes.nodes().isEmpty())
            check.warning(
                    this, "Nobody learns its address. Put a node inside it that sends {{ %s }}.".formatted(url.name()));
    }

    @Override
    public String summary() {
        return "at {{ %s }}".formatted(url.name());
    }

    @Override
    public List<Lane> lanes() {
        return List.of(new Lane("Send the address", nodes));
    }
}
