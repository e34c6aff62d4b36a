package dev.sluice.flow;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.LocalRef;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.Param;
import dev.sluice.flow.variable.Variable;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Shapes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What can be run: a tree of nodes, the names that they share, and the triggers that start it. */
public record Action(
        @Name String name,
        @Nullable String label,

        @Help("Agents read this when the action is one of their tools.") @EditedAs(Control.TEXT_AREA) @Nullable
        String description,

        @Help("Roles that may call it. Admins always may.") List<String> runBy,

        @Help("It can be called only from inside this flow.") @Key("private")
        boolean isPrivate,

        @Help("Without logs, only a summary of a run is kept once it has ended.") @Default("true")
        boolean logs,

        @Help(
                "A key, such as {{ orderId }} or stock. Calls with the same key take turns, also between this flow's actions.")
        @Nullable
        Binding<String> oneAtATime,

        List<Trigger> triggers,
        List<Param> params,
        List<Variable> variables,
        List<DataSource> dataSources,
        Block nodes,
        @Help("The names that make up its result.") List<LocalRef> returns)
        implements Named, Checked {

    private static final int MAX_NODES = 5_000;

    public String title() {
        return requireNonNullElse(label, Texts.label(name));
    }

    public Locals locals() {
        return new Locals(params, variables, dataSources, List.of(), null);
    }

    /** All that a caller can give: its params, and its input data sources as lists of references. */
    public List<Param> inputs() {
        return Stream.concat(
                        params.stream(),
                        dataSources.stream().filter(DataSource::input).map(DataSource::asParam))
                .toList();
    }

    public void requireNotPrivate() {
        if (isPrivate)
            throw Failure.permission("%s is private, so it can be called only inside its flow.".formatted(name));
    }

    public boolean mayBeCalledBy(User caller) {
        return !isPrivate && caller.mayAct() && caller.hasAny(runBy);
    }

    /** For calls from outside its flow. */
    public void requireMayBeCalledBy(User caller) {
        requireNotPrivate();
        if (!caller.active())
            throw Failure.permission("%s can't be run: its account has been deactivated.".formatted(name));
        if (!mayBeCalledBy(caller))
            throw Failure.permission("You may not run %s: none of your roles is in its runBy.".formatted(name));
    }

    /** Runs it in a scope of its own, and gives what it returns. */
    public Arguments call(Frame caller, FlowContext context, Arguments arguments) {
        context.outage().ifPresent(why -> {
            throw Failure.configuration(why);
        });
        return caller.enter(
                context,
                arguments,
                frame -> oneAtATime == null ? run(frame) : frame.oneAtATime(oneAtATime, () -> run(frame)));
    }

    private Arguments run(Frame frame) {
        try {
            frame.run(nodes);
        } catch (Jump jump) {
            if (jump.to() != Jump.To.END_OF_ACTION) throw jump;
        }
        return returns.isEmpty()
                ? Arguments.NOTHING
                : frame.step(
                        "result",
                        Arguments.class,
                        scope -> Arguments.of(
                                Named.names(returns), frame.context().locals(), scope));
    }

    @Override
    public void check(Check check) {
        check.unique(locals().declared(), "a param, variable or data source");
        List<Node> all = Shapes.all(Node.class, nodes).toList();
        if (all.size() > MAX_NODES) check.problem(nodes, "An action can have at most %d nodes.".formatted(MAX_NODES));
        Set<String> ids = new HashSet<>();
        for (Node node : all)
            if (!ids.add(node.id()))
                check.problem(node, "id", "Another node in this action has the id %s.".formatted(node.id()));
        if (isPrivate && !triggers.isEmpty()) check.problem(this, "triggers", "A private action can't have triggers.");
    }
}
