package dev.sluice.ui.form;

import com.vaadin.flow.component.Component;
import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.connect.SecretText;
import dev.sluice.flow.Action;
import dev.sluice.flow.Block;
import dev.sluice.flow.app.AppRef;
import dev.sluice.flow.app.OperationRef;
import dev.sluice.flow.app.UsesApp;
import dev.sluice.flow.provenance.TargetPattern;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.ActionRef.CallsAction;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.McpToolName;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.Order;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.Ref;
import dev.sluice.flow.setting.Script;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.setting.SkillName;
import dev.sluice.flow.setting.UsesMcpServer.McpName;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.trigger.Cron;
import dev.sluice.flow.trigger.HighRisk;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.trigger.Zone;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.model.ModelHeaders;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.VisibleWhen;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** Picks the control for a setting: that of the first {@link Editor} that matches, or else the general one for its shape. */
final class Editors {
    /** @param takesBinding whether the control has no room for a binding that stands for all of it, though the setting does */
    private record Editor(
            BiPredicate<Shape, Setting> matches, Function<FieldContext, Component> control, boolean takesBinding) {
        Editor withBindingSwitch() {
            return new Editor(matches, control, true);
        }
    }

    /** What a setting asks for with {@link EditedAs} comes before what its type gets. */
    private static final List<Editor> EDITORS = List.of(
            asked(Control.FILTER, ClauseEditors::filter).withBindingSwitch(),
            asked(
                    Control.CLASS_PICKER,
                    context -> ChoiceEditors.choice(
                            context, Named.names(context.edited().schema().classes()))),
            asked(Control.DECLARED_VALUE, Editors::declaredValue),
            one(
                    Prompt.class,
                    context -> TextEditors.bound(
                            context, TextConversion.TEXT, BindingField.Mode.LINES, "Type {{ to insert a value")),
            one(
                    Script.class,
                    context -> TextEditors.bound(context, TextConversion.TEXT, BindingField.Mode.CODE, "return …")),
            one(Conditions.class, ClauseEditors::filter).withBindingSwitch(),
            one(Order.class, ClauseEditors::sort).withBindingSwitch(),
            one(PropertyValues.class, ClauseEditors::values).withBindingSwitch(),
            one(HttpFields.class, context -> ClauseEditors.entries(context, List.of(), HttpFieldEditor::of))
                    .withBindingSwitch(),
            one(ModelHeaders.class, context -> ClauseEditors.entries(context, List.of(), HttpFieldEditor::ofTeam)),
            one(
                            Params.class,
                            context -> AppEditors.owner(context)
                                    .map(owner -> AppEditors.params(context, owner))
                                    .orElseGet(() -> params(context)))
                    .withBindingSwitch(),
            one(AppRef.class, AppEditors::app),
            one(OperationRef.class, AppEditors::operation),
            listOf(OperationRef.class, AppEditors::operations),
            one(SelectedProperties.class, SelectionEditor::of),
            one(
                    SecretRef.class,
                    context -> ChoiceEditors.choice(context, context.resources().secrets())),
            one(ConnectionRef.class, ChoiceEditors::connection),
            one(SecretText.class, TextEditors::secret),
            one(RunAs.class, ChoiceEditors::account),
            one(McpName.class, McpEditors::name),
            one(AccountRef.class, McpEditors::account),
            one(McpToolName.class, McpEditors::tool),
            one(Cron.class, ScheduleEditors::cron),
            one(Zone.class, ScheduleEditors::zone),
            listOf(
                    McpName.class,
                    context -> ListEditors.toggles(context, context.resources().mcpServers(), _ -> false)),
            listOf(McpToolName.class, McpEditors::tools),
            new Editor(
                    (shape, setting) -> setting.isEditedAs(Control.MCP_TARGETS) && shape instanceof Shape.MapOf,
                    TargetEditors::ofMcpTools,
                    false),
            new Editor(
                    (_, setting) -> setting.isEditedAs(Control.GRANTED_PROPERTIES), GrantedPropertiesEditor::of, false),
            new Editor((_, setting) -> WordEditor.edits(setting), WordEditor::of, false),
            listOf(TargetPattern.class, TargetEditors::allowed),
            listOf(SkillName.class, SkillEditor::of),
            listOf(Block.class, ListEditors::lanes));

    private Editors() {}

    private static Editor asked(Control asked, Function<FieldContext, Component> control) {
        return new Editor(
                (shape, setting) ->
                        setting.isEditedAs(asked) && (shape instanceof Shape.Text || shape instanceof Shape.Anything),
                control,
                false);
    }

    private static Editor one(Class<?> type, Function<FieldContext, Component> control) {
        return new Editor((shape, _) -> shape.equals(new Shape.Group(type)), control, false);
    }

    private static Editor listOf(Class<?> type, Function<FieldContext, Component> control) {
        return new Editor((shape, _) -> shape.equals(new Shape.ListOf(new Shape.Group(type))), control, false);
    }

    private static Optional<Editor> find(Shape shape, Setting setting) {
        return EDITORS.stream()
                .filter(editor -> editor.matches().test(shape, setting))
                .findFirst();
    }

    static Component of(Shape shape, FieldContext context) {
        return find(shape, context.setting())
                .map(editor -> editor.control().apply(context))
                .orElseGet(() -> general(shape, context));
    }

    private static Component general(Shape shape, FieldContext context) {
        return switch (shape) {
            case Shape.Flag _ ->
                context.setting().optional() ? ChoiceEditors.optionalFlag(context) : ChoiceEditors.flag(context);
            case Shape.Text text ->
                TextEditors.plain(context, text.isName() ? TextConversion.NAME : TextConversion.TEXT);
            case Shape.Numeric _, Shape.Anything _ -> TextEditors.plain(context, TextConversion.ANY);
            case Shape.Choice choice -> ChoiceEditors.segmentsOrPicker(context, choice);
            case Shape.Bound(Shape.Flag _, String _)
            when isTick(context) && context.value().isBoolean() -> ChoiceEditors.flag(context);
            case Shape.Bound(Shape.Choice choice, String _) ->
                ChoiceEditors.choice(context, List.copyOf(choice.options().keySet()));
            case Shape.Bound(Shape.Text _, String _) ->
                TextEditors.bound(
                        context,
                        TextConversion.TEXT,
                        context.setting().isEditedAs(Control.TEXT_AREA)
                                ? BindingField.Mode.LINES
                                : BindingField.Mode.LINE,
                        "");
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
            case Shape.OneOf family -> ChoiceEditors.oneOf(family, context);
            case Shape.Group group
            when Ref.class.isAssignableFrom(group.type()) -> ChoiceEditors.ref(group.type(), context);
            case Shape.Group group
            when group.isInline() -> of(group.settings().getFirst().shape(), context);
            case Shape.Group group -> context.form().fields(group.settings(), context.place());
        };
    }

    /** Whether the setting gets a field, which its {@link VisibleWhen} may still hide. Nodes inside a node are edited on the canvas. */
    static boolean hasField(FieldContext context) {
        Setting setting = context.setting();
        if (setting.isFlat()
                || setting.shape().equals(new Shape.Group(Block.class))
                || setting.isEditedAs(Control.NONE)
                || !context.edited().applies(context.place())) return false;
        if (setting.isEditedAs(Control.ONLY_IF_WRONG)) return context.edited().hasProblemAt(context.place());
        if (setting.shape().equals(new Shape.ListOf(new Shape.Group(TargetPattern.class))))
            return !context.given().isMissingNode() || TargetEditors.hasTargets(context);
        if (setting.component().isAnnotationPresent(OfFiles.class)
                && context.given().isMissingNode())
            return AppEditors.owner(context).map(UsesApp::usesFiles).orElse(true);
        if (setting.shape().equals(new Shape.Group(AccountRef.class))
                && context.given().isMissingNode()
                && context.sibling("connection").isString())
            return context.resources().hasAccounts(context.sibling("connection").stringValue());
        // Few flows have a high-risk tool to allow.
        return !setting.shape().equals(new Shape.ListOf(new Shape.Group(HighRisk.class)))
                || !context.given().isMissingNode()
                || !ChoiceEditors.refChoices(HighRisk.class, context).isEmpty();
    }

    static boolean isHalfWidth(Shape shape) {
        return shape instanceof Shape.Numeric
                || shape instanceof Shape.Choice
                || shape instanceof Shape.Flag
                || shape.equals(new Shape.Group(ModelRef.class))
                || shape.equals(new Shape.Group(VariableRef.class))
                || (shape instanceof Shape.Bound bound && bound.resolved() instanceof Shape.Numeric);
    }

    /** Whether its field has a button that swaps the control for a typed binding. */
    static boolean hasBindingSwitch(FieldContext context) {
        if (context.resources().references().isPresent()) return false;
        return context.setting().shape() instanceof Shape.Bound bound
                ? bound.resolved() instanceof Shape.Choice || isTick(context)
                : find(context.setting().shape(), context.setting())
                        .filter(Editor::takesBinding)
                        .isPresent();
    }

    private static Component params(FieldContext context) {
        return ClauseEditors.entries(
                context,
                called(context).map(ArgumentReader::names).orElse(List.of()),
                entry -> TextEditors.bound(entry, paramTyping(context, entry.label()), ""));
    }

    /** Only in a flow can it have bindings. */
    private static Component declaredValue(FieldContext context) {
        return context.edited().checkAt(context.place()).isPresent()
                ? TextEditors.bound(context, declaredTyping(context), "")
                : TextEditors.plain(context, declaredTyping(context));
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
}
