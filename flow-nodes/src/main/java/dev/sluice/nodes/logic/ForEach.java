package dev.sluice.nodes.logic;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Stop;
import dev.sluice.flow.check.BindingTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.Variable;
import dev.sluice.script.StaticType;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Range;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "forEach",
        icon = "repeat",
        group = "Logic",
        order = 3,
        help = "Runs its nodes once for each item of a list.")
record ForEach(
        @Help("A list, such as a data source. It is taken as it is when the loop starts. Null is no items.")
        Binding<JsonNode> items,

        @Help("What the item is called inside the loop.") @Name @Default("item")
        String as,

        @Help("How many rounds run at a time.") @Range(min = 1, max = 1_000) @Default("1")
        Binding<Integer> concurrency,

        @Heading("Collect") @Nullable Collect collect,
        @Heading("Private to each round") List<Variable> variables,
        List<DataSource> dataSources,
        Block nodes)
        implements NodeType, Checked {
    /** Whether one of the concurrent rounds has left the loop. It is a variable, so that it is restored at once after a crash. */
    private static final Variable LEFT = Variable.of("$left", Type.BOOLEAN);

    record Collect(
            @Help("Worked out at the end of each round that gets there.")
            Binding<JsonNode> value,

            @Help("Gets the list of those values, in item order.")
            VariableRef into)
            implements Checked, MovesValues {
        @Override
        public void describe(DataFlow flow) {
            flow.copies(value, into);
        }

        @Override
        public void check(Check check) {
            into.in(check.context())
                    .ifPresent(declared -> check.requireFits(
                            into,
                            new StaticType.ListOf(check.typeOf(value, value.template())),
                            BindingTarget.of(declared, ValueType.Spelling.EXACT)));
        }
    }

    private record Resolved(List<JsonNode> items, int concurrency) {}

    @Override
    public String run(Frame frame) {
        Resolved loop = frame.step("items", Resolved.class, scope -> {
            JsonNode list = scope.resolve(items);
            if (!list.isArray() && !list.isNull())
                throw Failure.validation("items must be a list, not %s.".formatted(Json.quoted(list)));
            return new Resolved(List.copyOf(list.values()), scope.resolve(concurrency));
        });
        var collected =
                new AtomicReferenceArray<@Nullable JsonNode>(loop.items().size());
        if (loop.concurrency() > 1) {
            frame.enter(
                    frame.context().adding(List.of(), List.of(LEFT), List.of()),
                    Arguments.NOTHING,
                    shared -> sideBySide(shared, loop, collected));
        } else {
            for (int i = 0; i < loop.items().size() && round(frame, i, loop, collected); ) i++;
        }
        if (collect != null) {
            JsonNode values = Json.array()
                    .addAll(IntStream.range(0, collected.length())
                            .mapToObj(collected::get)
                            .filter(Objects::nonNull)
                            .toList());
            frame.step("collect", scope -> scope.set(collect.into().name(), values, ValueType.Spelling.EXACT));
        }
        return Texts.count(loop.items().size(), "item");
    }

    /** After a break or a failure, the rounds that have begun finish, and no more begin. */
    private boolean sideBySide(Frame frame, Resolved loop, AtomicReferenceArray<@Nullable JsonNode> collected) {
        frame.fork(
                loop.concurrency(),
                IntStream.range(0, loop.items().size())
                        .<Runnable>mapToObj(i -> () -> {
                            Frame round = frame.at(i + 1);
                            if (round.step(
                                    "left",
                                    Boolean.class,
                                    scope -> requireNonNull(scope.get(LEFT.name()))
                                            .booleanValue(false))) return;
                            Runnable leave = () -> round.step(
                                    "leave", scope -> scope.set(LEFT.name(), Json.of(true), ValueType.Spelling.EXACT));
                            try {
                                if (!round(frame, i, loop, collected)) leave.run();
                            } catch (Failure | Jump | Stop thrown) {
                                leave.run();
                                throw thrown;
                            }
                        })
                        .toList());
        return true;
    }

    /** Gives whether the loop goes on. */
    private boolean round(Frame frame, int index, Resolved loop, AtomicReferenceArray<@Nullable JsonNode> collected) {
        return frame.at(index + 1)
                .enter(
                        contextOf("nodes", frame.context()),
                        Arguments.of(as, loop.items().get(index)),
                        round -> Jump.loopGoesOnAfter(() -> {
                            round.run(nodes);
                            if (collect != null)
                                collected.set(
                                        index,
                                        round.step("collect", JsonNode.class, scope -> scope.resolve(collect.value())));
                        }));
    }

    @Override
    public FlowContext contextOf(String setting, FlowContext outer) {
        return Set.of("nodes", "collect", "variables").contains(setting)
                ? outer.adding(List.of(as), variables, dataSources).looping()
                : outer;
    }

    @Override
    public Map<String, Binding<JsonNode>> itemsOf() {
        return Map.of(as, items);
    }

    @Override
    public void check(Check check) {
        List<Named> own =
                Stream.<Named>concat(variables.stream(), dataSources.stream()).toList();
        List<Named> all = Stream.concat(check.context().locals().all(Locals::declared).stream(), own.stream())
                .toList();
        check.requireFits(items, "", items.template(), BindingTarget.of("items must be a list", JsonNode::isArray));
        check.unique(all, "a param, variable or data source");
        if (Named.find(all, as).isPresent())
            check.problem(this, "as", "There is already a param, variable or data source called %s.".formatted(as));
        if (collect != null && Named.find(own, collect.into().name()).isPresent())
            check.problem(collect.into(), "This variable ends with its round. Collect into one from outside the loop.");
    }

    @Override
    public String summary() {
        return as + " in " + items;
    }
}
