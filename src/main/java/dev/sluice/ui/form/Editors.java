package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.access.SecretRef;
import dev.sluice.catalog.web.HttpTool;
import dev.sluice.flow.Action;
import dev.sluice.flow.Block;
import dev.sluice.flow.local.ArgumentReader;
import dev.sluice.flow.setting.CallsAction;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.HttpFields;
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
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.trigger.Cron;
import dev.sluice.flow.trigger.HighRisk;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.trigger.Zone;
import dev.sluice.ui.kit.Components;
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
    private static final Map<Class<?>, Function<FieldContext, Component>> BY_TYPE = Map.ofEntries(
            Map.entry(
                    Prompt.class,
                    context -> TextEditors.bound(
                            context, TextConversion.TEXT, BindingField.Mode.LINES, "Type {{ to insert a value")),
            Map.entry(Conditions.class, ClauseEditors::filter),
            Map.entry(Order.class, ClauseEditors::sort),
            Map.entry(PropertyValues.class, ClauseEditors::values),
            Map.entry(SelectedProperties.class, SelectionEditor::of),
            Map.entry(
                    Script.class,
                    context -> TextEditors.bound(context, TextConversion.TEXT, BindingField.Mode.CODE, "return …")),
            Map.entry(HttpFields.class, context -> ClauseEditors.entries(context, List.of(), HttpFieldEditor::of)),
            Map.entry(
                    Params.class,
                    context -> ClauseEditors.entries(
                            context,
                            called(context).map(ArgumentReader::names).orElse(List.of()),
                            entry -> TextEditors.bound(entry, paramTyping(context, entry.label()), ""))),
            Map.entry(
                    SecretRef.class, context -> choice(context, context.edited().secrets())),
            Map.entry(RunAs.class, Editors::account),
            Map.entry(McpName.class, McpEditors::name),
            Map.entry(McpAccount.class, McpEditors::account),
            Map.entry(McpToolName.class, McpEditors::tool),
            Map.entry(Cron.class, ScheduleEditors::cron),
            Map.entry(Zone.class, ScheduleEditors::zone));

    private Editors() {}

    /** Whether the setting has a place in the form as things stand. Nodes inside a node are edited on the canvas. */
    static boolean applies(FieldContext context) {
        Setting setting = context.setting();
        if (setting.isFlat()
                || setting.shape().equals(new Shape.Group(Block.class))
                || setting.key().equals("renamedFrom")) return false;
        // Changing a trigger's id makes it another trigger, so it is shown only where it has to be changed.
        if (Trigger.class.isAssignableFrom(setting.component().getDeclaringRecord())
                && setting.key().equals("id")) return context.edited().hasProblemAt(context.place());
        if (setting.component().getDeclaringRecord() == Schedule.class
                && setting.key().equals("at")) return ScheduleEditors.isOnce(context);
        if (setting.shape().equals(new Shape.Group(RunAs.class))
                && context.sibling("auth").path("type").equals(Json.of("key")))
            return !context.given().isMissingNode();
        if (OnMcpServer.class.isAssignableFrom(setting.component().getDeclaringRecord())
                && context.given().isMissingNode()
                && setting.key().equals("account"))
            return !context.sibling("url").isString();
        if (setting.component().getDeclaringRecord() == HttpTool.Input.class
                && setting.key().matches("values|schema"))
            return context.sibling("type").stringValue("").equals(setting.key().equals("values") ? "enum" : "json");
        if (setting.key().startsWith("review"))
            return context.sibling("approval").equals(Json.of("review"))
                    || !context.given().isMissingNode();
        if (setting.key().equals("allowHighRisk"))
            return !context.given().isMissingNode()
                    || !RefEditor.choices(HighRisk.class, context).isEmpty();
        if (!Typed.class.isAssignableFrom(setting.component().getDeclaringRecord())
                || !context.given().isMissingNode()) return true;
        String type = context.sibling("type").stringValue("");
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
    static boolean hidesBinding(FieldContext context) {
        return switch (context.setting().shape()) {
            case Shape.Bound bound -> bound.resolved() instanceof Shape.Choice || isTick(context);
            case Shape.Group group ->
                Set.of(Conditions.class, Order.class, PropertyValues.class, HttpFields.class, Params.class)
                        .contains(group.type());
            case Shape.Anything _ -> context.setting().key().equals("where");
            default -> false;
        };
    }

    static Component of(Shape shape, FieldContext context) {
        return switch (shape) {
            case Shape.Flag _ -> context.setting().optional() ? optionalFlag(context) : flag(context);
            case Shape.Text _
            when context.setting().key().equals("class") ->
                choice(context, Named.names(context.edited().schema().classes()));
            case Shape.Text text ->
                TextEditors.plain(context, text.isName() ? TextConversion.NAME : TextConversion.TEXT);
            case Shape.Numeric _ -> TextEditors.plain(context, TextConversion.ANY);
            case Shape.Anything _ when context.setting().key().equals("where") -> ClauseEditors.filter(context);
            case Shape.Anything _ ->
                !context.setting().key().equals("default")
                        ? TextEditors.plain(context, TextConversion.ANY)
                        : context.edited().checkAt(context.place()).isPresent()
                                ? TextEditors.bound(context, declaredTyping(context), "")
                                : TextEditors.plain(context, declaredTyping(context));
            case Shape.Choice choice ->
                few(context, List.copyOf(choice.options().keySet()));
            case Shape.Bound(Shape.Flag _, String _)
            when isTick(context) && context.value().isBoolean() -> flag(context);
            case Shape.Bound(Shape.Choice choice, String _) ->
                choice(context, List.copyOf(choice.options().keySet()));
            case Shape.Bound(Shape.Text _, String _) -> TextEditors.bound(context, TextConversion.TEXT, "");
            case Shape.Bound bound ->
                TextEditors.bound(
                        context,
                        TextConversion.ANY,
                        bound.resolved() instanceof Shape.Numeric ? "" : "A value, or {{ an expression }}");
            case Shape.ListOf list -> ListEditors.of(list.item(), context);
            case Shape.MapOf map ->
                ClauseEditors.entries(
                        context,
                        called(context)
                                .map(action -> Named.names(action.returns()))
                                .orElse(List.of()),
                        entry -> of(map.value(), entry));
            case Shape.OneOf family -> oneOf(family, context);
            case Shape.Group group
            when BY_TYPE.containsKey(group.type()) ->
                requireNonNull(BY_TYPE.get(group.type())).apply(context);
            case Shape.Group group when Ref.class.isAssignableFrom(group.type()) -> RefEditor.of(group.type(), context);
            case Shape.Group group
            when group.isInline() -> of(group.settings().getFirst().shape(), context);
            case Shape.Group group -> context.form().fields(group.settings(), context.place());
        };
    }

    /** The action that the node or tool calls, if it calls one and names it. */
    private static Optional<Action> called(FieldContext context) {
        return context.edited()
                .checkAt(context.place())
                .flatMap(check -> check.enclosing(CallsAction.class).flatMap(caller -> caller.called(check.context())));
    }

    private static TextConversion paramTyping(FieldContext context, String name) {
        return called(context)
                .flatMap(action -> Named.find(action.params(), name))
                .map(param -> TextConversion.of(param.valueType()))
                .orElse(TextConversion.ANY);
    }

    /** A condition has to be given, and is nearly always a binding. */
    private static boolean isTick(FieldContext context) {
        return context.setting().shape() instanceof Shape.Bound(Shape.Flag _, String _)
                && context.setting().fallback() != null;
    }

    private static TextConversion declaredTyping(FieldContext context) {
        Type type = Stream.of(Type.values())
                .filter(one -> one.toString().equals(context.sibling("type").stringValue("")))
                .findFirst()
                .orElse(Type.JSON);
        return context.sibling("list").booleanValue(false) ? TextConversion.ANY : TextConversion.of(ValueType.of(type));
    }

    private static Component account(FieldContext context) {
        List<String> accounts = context.edited().accounts();
        Div field = div("field", choice(context, accounts));
        context.edited()
                .accountMaker(context.place())
                .ifPresentOrElse(
                        make -> field.add(
                                div("", Components.linkButton("Make an account for this flow", "plus", make))),
                        () -> {
                            if (accounts.isEmpty())
                                field.add(caption(
                                        "An admin adds service accounts under Settings, Users, and shares them."));
                        });
        return field;
    }

    private static Checkbox flag(FieldContext context) {
        return new Checkbox(
                context.label(),
                context.value().booleanValue(false),
                change -> context.set(Json.of(change.getValue())));
    }

    /** For one where left out means something else than no. */
    private static Select<String> optionalFlag(FieldContext context) {
        String chosen =
                !context.given().isBoolean() ? "Default" : context.given().booleanValue() ? "Yes" : "No";
        return Components.select(
                context.label(),
                List.of("Default", "Yes", "No"),
                chosen,
                answer -> context.set(answer.equals("Default") ? null : Json.of(answer.equals("Yes"))));
    }

    private static Component few(FieldContext context, List<String> options) {
        if (options.size() > 2 || context.setting().optional()) return choice(context, options);
        return Components.segments(
                context.label(),
                options,
                context.value().stringValue(""),
                Texts::label,
                chosen -> context.restructure(Json.of(chosen)));
    }

    static Select<String> choice(FieldContext context, List<String> options) {
        return choice(context, options, chosen -> context.restructure(chosen.isEmpty() ? null : Json.of(chosen)));
    }

    /** The empty string stands for none. A value that is not among the options still shows, beside its problem. */
    static Select<String> choice(FieldContext context, List<String> options, Consumer<String> choose) {
        String chosen = context.value().stringValue("");
        Set<String> items = new LinkedHashSet<>(context.setting().optional() ? List.of("") : List.of());
        items.addAll(options);
        if (!chosen.isEmpty()) items.add(chosen);
        Select<String> select =
                Components.select(context.label(), items, items.contains(chosen) ? chosen : null, choose);
        select.setItemLabelGenerator(item -> item.isEmpty() ? "None" : item);
        select.setPlaceholder(options.isEmpty() ? "There are none yet" : "Choose…");
        return select;
    }

    private static Component oneOf(Shape.OneOf family, FieldContext context) {
        Class<?> chosen = family.kinds().get(context.given().path("type").stringValue(""));
        Select<Class<?>> select = Components.select(
                context.label(),
                family.kinds().values(),
                chosen,
                kind -> context.restructure(InitialValues.of(kind, context.edited(), context.place())));
        select.setItemLabelGenerator(kind -> Kinds.label(Kinds.kind(kind)));
        Div field = div("field", select);
        if (chosen != null)
            field.add(
                    caption(Kinds.kind(chosen).help()),
                    context.form().fields(Shapes.settings(chosen), context.place()));
        return field;
    }
}
