package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.access.SecretRef;
import dev.sluice.catalog.web.HttpTool;
import dev.sluice.flow.Action;
import dev.sluice.flow.Block;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.setting.CallsAction;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.McpAccount;
import dev.sluice.flow.setting.McpName;
import dev.sluice.flow.setting.McpToolName;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.OnMcpServer;
import dev.sluice.flow.setting.Order;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.Ref;
import dev.sluice.flow.setting.Script;
import dev.sluice.flow.setting.Selected;
import dev.sluice.flow.setting.Sent;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.trigger.Cron;
import dev.sluice.flow.trigger.HighRisk;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.trigger.Zone;
import dev.sluice.ui.kit.Kit;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Picks the control for a setting by its shape. A type that needs its own editor gets one line here. */
final class Editors {
    private static final Map<Class<?>, Function<Spot, Component>> BY_TYPE = Map.ofEntries(
            Map.entry(
                    Prompt.class,
                    spot -> TextEditors.bound(spot, Typing.TEXT, BindingField.Mode.LINES, "Type {{ to insert a value")),
            Map.entry(Conditions.class, ClauseEditors::filter),
            Map.entry(Order.class, ClauseEditors::sort),
            Map.entry(PropertyValues.class, ClauseEditors::values),
            Map.entry(Selected.class, SelectionEditor::of),
            Map.entry(Script.class, spot -> TextEditors.bound(spot, Typing.TEXT, BindingField.Mode.CODE, "return …")),
            Map.entry(Sent.class, spot -> ClauseEditors.entries(spot, List.of(), SentEditor::of)),
            Map.entry(
                    Params.class,
                    spot -> ClauseEditors.entries(
                            spot,
                            called(spot).map(Arguments::names).orElse(List.of()),
                            entry -> TextEditors.bound(entry, paramTyping(spot, entry.label()), ""))),
            Map.entry(SecretRef.class, spot -> choice(spot, spot.edited().secrets())),
            Map.entry(RunAs.class, Editors::account),
            Map.entry(McpName.class, McpEditors::name),
            Map.entry(McpAccount.class, McpEditors::account),
            Map.entry(McpToolName.class, McpEditors::tool),
            Map.entry(Cron.class, ScheduleEditors::cron),
            Map.entry(Zone.class, ScheduleEditors::zone));

    private Editors() {}

    /** Whether the setting has a place in the form as things stand. Nodes inside a node are edited on the canvas. */
    static boolean applies(Spot spot) {
        Setting setting = spot.setting();
        if (setting.isFlat()
                || setting.shape().equals(new Shape.Group(Block.class))
                || setting.key().equals("renamedFrom")) return false;
        // Changing a trigger's id makes it another trigger, so it is shown only where it has to be changed.
        if (Trigger.class.isAssignableFrom(setting.component().getDeclaringRecord())
                && setting.key().equals("id")) return spot.edited().hasProblemAt(spot.place());
        if (setting.component().getDeclaringRecord() == Schedule.class
                && setting.key().equals("at")) return ScheduleEditors.isOnce(spot);
        if (setting.shape().equals(new Shape.Group(RunAs.class))
                && spot.sibling("auth").path("type").equals(Json.of("key")))
            return !spot.given().isMissingNode();
        if (OnMcpServer.class.isAssignableFrom(setting.component().getDeclaringRecord())
                && spot.given().isMissingNode()
                && setting.key().equals("account")) return !spot.sibling("url").isString();
        if (setting.component().getDeclaringRecord() == HttpTool.Input.class
                && setting.key().matches("values|schema"))
            return spot.sibling("type").stringValue("").equals(setting.key().equals("values") ? "enum" : "json");
        if (setting.key().startsWith("review"))
            return spot.sibling("approval").equals(Json.of("review"))
                    || !spot.given().isMissingNode();
        if (setting.key().equals("allowHighRisk"))
            return !spot.given().isMissingNode()
                    || !RefEditor.choices(HighRisk.class, spot).isEmpty();
        if (!Typed.class.isAssignableFrom(setting.component().getDeclaringRecord())
                || !spot.given().isMissingNode()) return true;
        String type = spot.sibling("type").stringValue("");
        return switch (setting.key()) {
            case "values" -> type.equals("enum");
            case "class" -> type.equals("reference");
            case "scale" -> type.equals("decimal");
            case "schema" -> type.equals("json");
            case "searchable" -> type.equals("string");
            default -> true;
        };
    }

    static boolean isSmall(Shape shape) {
        return shape instanceof Shape.Numeric
                || shape instanceof Shape.Choice
                || shape instanceof Shape.Flag
                || shape.equals(new Shape.Group(ModelRef.class))
                || shape.equals(new Shape.Group(VariableRef.class))
                || (shape instanceof Shape.Bound bound && bound.resolved() instanceof Shape.Numeric);
    }

    /** Whether the setting's control has no room for a binding that stands for all of it, though the setting does. */
    static boolean hidesBinding(Spot spot) {
        return switch (spot.setting().shape()) {
            case Shape.Bound bound -> bound.resolved() instanceof Shape.Choice || isTick(spot);
            case Shape.Group group ->
                Set.of(Conditions.class, Order.class, PropertyValues.class, Sent.class, Params.class)
                        .contains(group.type());
            case Shape.Anything _ -> spot.setting().key().equals("where");
            default -> false;
        };
    }

    static Component of(Shape shape, Spot spot) {
        return switch (shape) {
            case Shape.Flag _ -> spot.setting().optional() ? optionalFlag(spot) : flag(spot);
            case Shape.Text _
            when spot.setting().key().equals("class") ->
                choice(spot, Named.names(spot.edited().schema().classes()));
            case Shape.Text text -> TextEditors.plain(spot, text.isName() ? Typing.NAME : Typing.TEXT);
            case Shape.Numeric _ -> TextEditors.plain(spot, Typing.ANY);
            case Shape.Anything _ when spot.setting().key().equals("where") -> ClauseEditors.filter(spot);
            case Shape.Anything _ ->
                !spot.setting().key().equals("default")
                        ? TextEditors.plain(spot, Typing.ANY)
                        : spot.edited().checkAt(spot.place()).isPresent()
                                ? TextEditors.bound(spot, declaredTyping(spot), "")
                                : TextEditors.plain(spot, declaredTyping(spot));
            case Shape.Choice choice -> few(spot, List.copyOf(choice.options().keySet()));
            case Shape.Bound(Shape.Flag _, String _)
            when isTick(spot) && spot.value().isBoolean() -> flag(spot);
            case Shape.Bound(Shape.Choice choice, String _) ->
                choice(spot, List.copyOf(choice.options().keySet()));
            case Shape.Bound(Shape.Text _, String _) -> TextEditors.bound(spot, Typing.TEXT, "");
            case Shape.Bound bound ->
                TextEditors.bound(
                        spot,
                        Typing.ANY,
                        bound.resolved() instanceof Shape.Numeric ? "" : "A value, or {{ an expression }}");
            case Shape.ListOf list -> ListEditors.of(list.item(), spot);
            case Shape.MapOf map ->
                ClauseEditors.entries(
                        spot,
                        called(spot)
                                .map(action -> Named.names(action.returns()))
                                .orElse(List.of()),
                        entry -> of(map.value(), entry));
            case Shape.OneOf family -> oneOf(family, spot);
            case Shape.Group group
            when BY_TYPE.containsKey(group.type()) ->
                requireNonNull(BY_TYPE.get(group.type())).apply(spot);
            case Shape.Group group when Ref.class.isAssignableFrom(group.type()) -> RefEditor.of(group.type(), spot);
            case Shape.Group group
            when group.isInline() -> of(group.settings().getFirst().shape(), spot);
            case Shape.Group group -> spot.form().fields(group.settings(), spot.place());
        };
    }

    /** The action that the node or tool calls, if it calls one and names it. */
    private static Optional<Action> called(Spot spot) {
        return spot.edited()
                .checkAt(spot.place())
                .flatMap(check -> check.enclosing(CallsAction.class).flatMap(caller -> caller.called(check.context())));
    }

    private static Typing paramTyping(Spot spot, String name) {
        return called(spot)
                .flatMap(action -> Named.find(action.params(), name))
                .map(param -> Typing.of(param.valueType()))
                .orElse(Typing.ANY);
    }

    /** A condition has to be given, and is nearly always a binding. */
    private static boolean isTick(Spot spot) {
        return spot.setting().shape() instanceof Shape.Bound(Shape.Flag _, String _)
                && spot.setting().fallback() != null;
    }

    private static Typing declaredTyping(Spot spot) {
        Type type = Stream.of(Type.values())
                .filter(one -> one.toString().equals(spot.sibling("type").stringValue("")))
                .findFirst()
                .orElse(Type.JSON);
        return spot.sibling("list").booleanValue(false) ? Typing.ANY : Typing.of(ValueType.of(type));
    }

    private static Component account(Spot spot) {
        List<String> accounts = spot.edited().accounts();
        Div field = div("field", choice(spot, accounts));
        spot.edited()
                .accountMaker(spot.place())
                .ifPresentOrElse(
                        make -> field.add(div("", Kit.linkButton("Make an account for this flow", "plus", make))),
                        () -> {
                            if (accounts.isEmpty())
                                field.add(caption(
                                        "An admin adds service accounts under Settings, Users, and shares them."));
                        });
        return field;
    }

    private static Checkbox flag(Spot spot) {
        return new Checkbox(
                spot.label(), spot.value().booleanValue(false), change -> spot.set(Json.of(change.getValue())));
    }

    /** For one where left out means something else than no. */
    private static Select<String> optionalFlag(Spot spot) {
        String chosen = !spot.given().isBoolean() ? "Default" : spot.given().booleanValue() ? "Yes" : "No";
        return Kit.select(
                spot.label(),
                List.of("Default", "Yes", "No"),
                chosen,
                answer -> spot.set(answer.equals("Default") ? null : Json.of(answer.equals("Yes"))));
    }

    private static Component few(Spot spot, List<String> options) {
        if (options.size() > 2 || spot.setting().optional()) return choice(spot, options);
        return Kit.segments(
                spot.label(),
                options,
                spot.value().stringValue(""),
                Texts::label,
                chosen -> spot.restructure(Json.of(chosen)));
    }

    static Select<String> choice(Spot spot, List<String> options) {
        return choice(spot, options, chosen -> spot.restructure(chosen.isEmpty() ? null : Json.of(chosen)));
    }

    /** The empty string stands for none. A value that is not among the options still shows, beside its problem. */
    static Select<String> choice(Spot spot, List<String> options, Consumer<String> choose) {
        String chosen = spot.value().stringValue("");
        Set<String> items = new LinkedHashSet<>(spot.setting().optional() ? List.of("") : List.of());
        items.addAll(options);
        if (!chosen.isEmpty()) items.add(chosen);
        Select<String> select = Kit.select(spot.label(), items, items.contains(chosen) ? chosen : null, choose);
        select.setItemLabelGenerator(item -> item.isEmpty() ? "None" : item);
        select.setPlaceholder(options.isEmpty() ? "There are none yet" : "Choose…");
        return select;
    }

    private static Component oneOf(Shape.OneOf family, Spot spot) {
        Class<?> chosen = family.kinds().get(spot.given().path("type").stringValue(""));
        Select<Class<?>> select = Kit.select(
                spot.label(),
                family.kinds().values(),
                chosen,
                kind -> spot.restructure(Blanks.of(kind, spot.edited().checkAt(spot.place()))));
        select.setItemLabelGenerator(kind -> Kinds.label(Kinds.kind(kind)));
        Div field = div("field", select);
        if (chosen != null)
            field.add(caption(Kinds.kind(chosen).help()), spot.form().fields(Shapes.settings(chosen), spot.place()));
        return field;
    }
}
