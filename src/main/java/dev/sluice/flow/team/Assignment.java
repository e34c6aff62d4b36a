package dev.sluice.flow.team;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.flow.Action;
import dev.sluice.flow.ActionResultView;
import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Stop;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.Param;
import dev.sluice.model.Budget;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Shapes;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an agent has asked of a run that it starts. This is a stored format: add to it, and change nothing.
 *
 * @param agent {@link #SELF}, {@link #EXPLORE}, or the name that the builder has given an action
 * @param node for a copy of the agent, the id of its node, which is then all that runs
 * @param model in place of the agent's own
 * @param work set for a worker, whose result goes back to the agent
 * @param delayMs how long it waits before it begins
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Assignment(
        String agent,
        String task,
        @Nullable String node,
        @Nullable String model,
        List<TaskFile> files,
        @Nullable Work work,
        long delayMs) {
    public static final String SELF = "self";
    public static final String EXPLORE = "explore";

    public enum Mode {
        /** The agent waits for it, and its usage and changes count as the agent's. */
        AWAITED,
        /** One of several independent tries at the same task, which are awaited. */
        ATTEMPT,
        BACKGROUND
    }

    /**
     * @param team the same for the workers that one call starts
     * @param position among those, from 1
     * @param conversation the chat that shows it
     * @param reportsThere whether its team's results become a turn of that chat
     */
    public record Work(
            UUID team,
            int position,
            int size,
            Mode manner,
            long timeMs,
            Budget budget,
            boolean includeGdpr,
            @Nullable UUID conversation,
            boolean reportsThere) {
        public BigDecimal seconds() {
            return new BigDecimal(
                    BigDecimal.valueOf(timeMs, 3).stripTrailingZeros().toPlainString());
        }

        @JsonIgnore
        public boolean isAwaited() {
            return manner != Mode.BACKGROUND;
        }
    }

    /** The param that an action takes a task in: its chat's, or else its first text, a needed one before others. */
    public static Optional<Param> taskParam(Action action) {
        List<Param> texts = action.params().stream()
                .filter(param -> param.type() == Type.STRING && !param.list())
                .toList();
        return Shapes.all(ChatTrigger.class, action.triggers())
                .flatMap(chat -> Named.find(texts, chat.param().name()).stream())
                .findFirst()
                .or(() -> texts.stream().filter(Param::isNeeded).findFirst())
                .or(() -> texts.stream().findFirst());
    }

    /** Runs in place of the usual call of the action. A worker's result and error are cut down to what its parent's model may see. */
    public Arguments carryOut(Frame root, FlowContext context, Arguments params) {
        if (delayMs > 0) root.await("due", Duration.ofMillis(delayMs));
        if (work == null) return run(root, context, params);
        try {
            Arguments returned = run(root.limitedTo(Duration.ofMillis(work.timeMs()), work.budget()), context, params);
            var shown = ActionResultView.of(root, context, work.includeGdpr());
            return new Arguments(
                    shown.result(returned)
                            .propertyStream()
                            .collect(Collectors.toMap(
                                    Map.Entry::getKey, Map.Entry::getValue, (first, _) -> first, LinkedHashMap::new)),
                    Map.of());
        } catch (Stop stop) {
            if (!stop.by().equals(root.path())) throw stop;
            throw Failure.limit("The worker was not done within %s s, which is half of its parent's time."
                    .formatted(work.seconds()));
        } catch (Failure failure) {
            throw ActionResultView.withoutValues(failure, Json.of(task));
        }
    }

    private Arguments run(Frame frame, FlowContext context, Arguments params) {
        if (node == null) return context.action().call(frame, context, params);
        return frame.enter(context.at(node).keeping(params.toJson().propertyNames()), params, inside -> {
            inside.run(new Block(List.of(context.node(node))));
            return Arguments.NOTHING;
        });
    }
}
