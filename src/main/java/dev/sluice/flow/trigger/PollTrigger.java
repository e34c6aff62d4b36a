package dev.sluice.flow.trigger;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.setting.ActionRef;
import dev.sluice.flow.setting.ArgumentRef;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.Param;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Env;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "poll",
        icon = "refresh-cw",
        help = "Asks another action for a list every so often, and runs once for each item that is new.")
public record PollTrigger(
        @Help(Trigger.ID) @EditedAs(Control.ONLY_IF_WRONG) @Nullable
        String id,

        @Help("Returns the items, as one list or data source. If it has a param called cursor, that gets the cursor.")
        ActionRef action,

        @Help("What tells items apart. With {{ $item.id }} {{ $item.updatedAt }}, each change counts as new.")
        @Default("\"{{ $item.id }}\"")
        Binding<JsonNode> key,

        @Help(
                "A number or a time, such as {{ $item.id }}. The greatest so far is the cursor. Left out, it is the nextCursor that the action returns.")
        @Nullable
        Binding<JsonNode> cursor,

        @Help(ListsItems.PARAM) @Nullable ArgumentRef param,

        @Help("Also runs for the items that are there when it begins.")
        boolean includeExisting,

        @Help(Polled.RUN_AS) RunAs runAs,

        @Help(Polled.EVERY) @Range(min = Polled.MIN_SECONDS, max = Polled.MAX_SECONDS) @Default("60")
        int everySeconds,

        @Help(Trigger.RETRIES) @Range(max = 10) @Default("4")
        int retries,

        @Help(HighRisk.HELP) List<HighRisk> allowHighRisk)
        implements ListsItems, MayCallActions, Checked {
    private static final String ITEM = "$item";
    private static final String CURSOR = "cursor";
    private static final String NEXT_CURSOR = "nextCursor";

    @Override
    public String title() {
        return ("Poll " + action.name()).strip();
    }

    /** Not its action's name, so that a rename loses nothing. */
    @Override
    public Object source() {
        return List.of(key.toString(), String.valueOf(cursor));
    }

    @Override
    public Listing list(Frame frame, JsonNode last) {
        FlowContext context = frame.context();
        Action asked = action.in(context).orElseThrow();
        Arguments given = frame.step(
                CURSOR,
                Arguments.class,
                _ -> Named.find(asked.params(), CURSOR)
                        .filter(_ -> !last.isNull())
                        .map(taker -> Arguments.of(CURSOR, taker.accept(last, ValueType.Spelling.TEXT_TOO)))
                        .orElse(Arguments.NOTHING));
        Arguments returned = asked.call(frame.at("action"), context.calling(context.version(), asked), given);
        return frame.step("items", Listing.class, scope -> {
            BiFunction<Binding<JsonNode>, JsonNode, JsonNode> of =
                    (binding, item) -> scope.resolve(binding, name -> name.equals(ITEM) ? item : scope.get(name));
            List<Item> items = ListsItems.items(returned.valueOf(lists(asked).getFirst()), item -> of.apply(key, item));
            if (cursor == null)
                return new Listing(
                        items, returned.valueOf(NEXT_CURSOR).isNull() ? last : returned.valueOf(NEXT_CURSOR));
            JsonNode greatest = last;
            for (Item item : items) {
                JsonNode own = of.apply(cursor, item.value());
                if (!own.isNumber() && !own.isString())
                    throw Failure.validation("The cursor of the item %s must be a number or text, not %s."
                            .formatted(Json.quoted(item.key()), Json.quoted(own)));
                if (greatest.isNull() || compare(own, greatest) > 0) greatest = own;
            }
            return new Listing(items, greatest);
        });
    }

    /** A key in another database is a number in text, and times differ in their digits and offsets. So neither can be compared as text. */
    private static int compare(JsonNode a, JsonNode b) {
        for (Type type : List.of(Type.DECIMAL, Type.DATETIME)) {
            Optional<Integer> order = Failure.attempt(() -> {
                JsonNode first = ValueType.of(type).accept(a, ValueType.Spelling.TEXT_TOO);
                JsonNode second = ValueType.of(type).accept(b, ValueType.Spelling.TEXT_TOO);
                return type == Type.DECIMAL
                        ? first.decimalValue().compareTo(second.decimalValue())
                        : Instant.parse(first.stringValue()).compareTo(Instant.parse(second.stringValue()));
            });
            if (order.isPresent()) return order.get();
        }
        return a.asString().compareTo(b.asString());
    }

    private static List<String> lists(Action asked) {
        return Named.names(asked.returns()).stream()
                .filter(name -> !name.equals(NEXT_CURSOR))
                .toList();
    }

    /** An API that filters may give a short or empty page in the middle of a list. */
    @Override
    public int thinPagesAtTheEnd() {
        return 5;
    }

    @Override
    public boolean onlyReads(FlowContext context) {
        return reached(context)
                .allMatch(asked -> ActionAnalysis.of(asked).exposure(List.of()).access() == Exposure.Access.READS);
    }

    @Override
    public Stream<FlowContext> reached(FlowContext from) {
        return action.in(from).stream().map(asked -> FlowContext.of(from.catalog(), from.version(), asked));
    }

    @Override
    public List<String> namesInSettings(Action own) {
        return BindingClock.after(ITEM, "$user", Env.NAME);
    }

    @Override
    public void check(Check check) {
        checkCommonSettings(check);
        if (!Binding.isIn(key.template()))
            check.problem(key, "This must be a binding that reads $item, such as {{ $item.id }}.");
        action.in(check.context()).ifPresent(asked -> {
            if (asked.name().equals(check.context().action().name()))
                check.problem(action, "This is the action that runs for each item. Choose another, which lists them.");
            else if (lists(asked).size() != 1)
                check.problem(
                        action,
                        "%s must return one list or data source, and may also return nextCursor."
                                .formatted(asked.name()));
            asked.params().stream()
                    .filter(Param::isNeeded)
                    .forEach(needed -> check.problem(
                            action,
                            "The first poll gives %s no %s. Give that param a default, or don't require it."
                                    .formatted(asked.name(), needed.name())));
            boolean keepsOne =
                    cursor != null || Named.find(asked.returns(), NEXT_CURSOR).isPresent();
            if (keepsOne != Named.find(asked.params(), CURSOR).isPresent())
                check.problem(
                        this,
                        CURSOR,
                        keepsOne
                                ? "%s needs a param called cursor, to get this.".formatted(asked.name())
                                : "%s has a param called cursor. Say here what it is, such as {{ $item.id }}, or have it return nextCursor."
                                        .formatted(asked.name()));
        });
    }
}
