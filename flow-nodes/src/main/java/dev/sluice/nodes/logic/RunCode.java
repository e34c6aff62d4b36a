package dev.sluice.nodes.logic;

import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.BindingTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.OnlyComputes;
import dev.sluice.flow.setting.Script;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.script.Code;
import dev.sluice.value.Timeouts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "runCode",
        icon = "code",
        group = "Call and wait",
        order = 3,
        help = "Runs JavaScript on the names in scope. It can't change them, or reach anything outside.")
record RunCode(
        @Help("The body of a function, which may return a value. Two braces mean nothing special here.")
        Script code,

        @Help("Gets what the code returns.") @Nullable VariableRef into,
        @Range(aboveMin = true, max = 300) @Default("10") Binding<BigDecimal> timeoutSeconds)
        implements NodeType, Checked, OnlyComputes {
    @Override
    public String run(Frame frame) {
        Duration limit =
                Timeouts.seconds(frame.step("timeout", BigDecimal.class, scope -> scope.resolve(timeoutSeconds)));
        Code parsed = Code.of(code.text());
        JsonNode value = frame.call(
                "code",
                JsonNode.class,
                context -> context.runScript(parsed, context.snapshot(parsed.mentioned()), limit));
        if (into != null) frame.step("into", scope -> scope.set(into.name(), value, ValueType.Spelling.EXACT));
        return "";
    }

    @Override
    public void check(Check check) {
        if (into == null) return;
        into.in(check.context())
                .ifPresent(declared -> check.catching(
                        code,
                        () -> check.requireFits(
                                into,
                                check.typeOf(code, Code.of(code.text())),
                                BindingTarget.of(declared, ValueType.Spelling.EXACT))));
    }

    @Override
    public String summary() {
        return into == null ? "" : "into " + into.name();
    }
}
