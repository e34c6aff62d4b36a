package dev.sluice.nodes.agent;

import dev.sluice.flow.Scope;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.Summarised;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.model.Usage;
import dev.sluice.nodes.agent.context.AgentConversation;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The variables that receive an agent's results. They are null while it works, and are filled however it ends. */
record Outputs(
        @Help("The model's last text, or its question.") @ResultType(Type.STRING) @Nullable
        VariableRef lastMessage,

        @Help("Why it stopped.") @ResultType(Type.STRING) @Nullable
        VariableRef terminationReason,

        @Help("One text for each reply that had any, up to a million characters in all.")
        @ResultType(value = Type.STRING, list = true)
        @Nullable
        VariableRef response,

        @ResultType(Type.INTEGER) @Nullable VariableRef iterations,

        @Help("With those of the agents that it called.") @ResultType(Type.INTEGER) @Nullable
        VariableRef inputTokens,

        @Help("With those of the agents that it called.") @ResultType(Type.INTEGER) @Nullable
        VariableRef outputTokens,

        @ResultType(Type.INTEGER) @Nullable VariableRef toolCallCount,

        @Help("Every call, as { iteration, name, input, output, durationMs, error }.")
        @ResultType(value = Type.JSON, list = true)
        @Nullable
        VariableRef toolCallLog,

        @Help("The answer, parsed under the output schema.") @ResultType(Type.JSON) @Nullable
        VariableRef output)
        implements Summarised {
    void clear(Scope scope) {
        Shapes.all(VariableRef.class, this).forEach(variable -> set(scope, variable, () -> null));
    }

    void fill(Scope scope, AgentConversation conversation, TerminationReason reason, Usage usage) {
        set(scope, lastMessage, conversation::lastMessage);
        set(scope, terminationReason, reason::toString);
        set(scope, response, conversation::response);
        set(scope, iterations, conversation::iterations);
        set(scope, inputTokens, usage::inputTokens);
        set(scope, outputTokens, usage::outputTokens);
        set(scope, toolCallCount, conversation.log()::size);
        set(scope, toolCallLog, conversation::log);
        set(scope, output, conversation::output);
    }

    private static void set(Scope scope, @Nullable VariableRef variable, Supplier<@Nullable Object> value) {
        if (variable != null) scope.set(variable.name(), Json.of(value.get()), ValueType.Spelling.EXACT);
    }

    @Override
    public String summary() {
        List<String> names =
                Shapes.all(VariableRef.class, this).map(VariableRef::name).toList();
        return names.isEmpty() ? "none" : "into " + String.join(", ", names);
    }
}
