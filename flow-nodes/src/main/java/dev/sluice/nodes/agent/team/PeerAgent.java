package dev.sluice.nodes.agent.team;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.FlowActionRef;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.setting.FlowRef.UsesFlow;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.team.Assignment;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.ShortForm;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An agent that another may start. */
@ShortForm({Assignment.SELF, Assignment.EXPLORE})
record PeerAgent(
        @Help("What the model calls it. self is a copy of this agent, and explore is a copy that can only read.") @Name
        String name,

        @Key("flow") @Nullable FlowRef inFlow,

        @Help("It gets the task in its first text param. With none, its agents get the task in place of their own.")
        @Nullable
        FlowActionRef action,

        @Help("Tells the model when to use it. Left out, it is the action's description.") @Nullable
        String whenToUse)
        implements Named, UsesFlow, MayCallActions, Checked {
    static final PeerAgent SELF = new PeerAgent(Assignment.SELF, null, null, null);
    static final PeerAgent EXPLORER = new PeerAgent(Assignment.EXPLORE, null, null, null);

    boolean isCopy() {
        return name.equals(Assignment.SELF) || name.equals(Assignment.EXPLORE);
    }

    @Override
    public FlowRef flow() {
        return inFlow == null ? new FlowRef("") : inFlow;
    }

    @Override
    public Stream<FlowContext> reached(FlowContext from) {
        return flow().in(from).stream()
                .flatMap(version -> Named.find(version.flow().actions(), action == null ? "" : action.name()).stream()
                        .map(called -> FlowContext.of(from.catalog(), version, called)));
    }

    /** For the model. */
    String describe(FlowContext from) {
        String use = Optional.ofNullable(whenToUse)
                .or(() -> reached(from)
                        .findFirst()
                        .map(to -> requireNonNullElse(
                                to.action().description(), to.action().title())))
                .orElse(
                        name.equals(Assignment.SELF)
                                ? "a copy of you, with your instructions and tools"
                                : "a copy of you that can only read, for looking things up");
        return "%s: %s".formatted(name, use);
    }

    @Override
    public void check(Check check) {
        if (isCopy() && (inFlow != null || action != null))
            check.problem(
                    this, "name", "%s means a copy of this agent, so an action needs another name.".formatted(name));
        if (!isCopy() && (inFlow == null || action == null))
            check.problem(this, inFlow == null ? "flow" : "action", "A named agent needs a flow and an action.");
        reached(check.context())
                .flatMap(to -> to.action().params().stream()
                        .filter(param -> param.isNeeded()
                                && !Assignment.taskParam(to.action()).equals(Optional.of(param))))
                .forEach(param -> check.problem(
                        this,
                        "action",
                        "It is given only its task, but also needs the param %s.".formatted(param.name())));
    }
}
