package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.Option;
import dev.sluice.flow.setting.Ref;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Editors for lists: toggles where the items can be chosen, and rows that open where they have settings. */
final class ListEditors {
    /** The settings that say what sort of thing a row is. */
    private static final List<String> KINDS = List.of("type", "effect");

    private ListEditors() {}

    static Component of(Shape item, FieldContext context) {
        return switch (item) {
            case Shape.Choice(var options) ->
                toggles(
                        context,
                        List.copyOf(options.keySet()),
                        name -> options.get(name) instanceof Option option && option.isAlwaysOn());
            case Shape.Group group
            when Ref.class.isAssignableFrom(group.type()) ->
                toggles(context, ChoiceEditors.refChoices(group.type(), context), _ -> false);
            case Shape.Group group
            when group.flat().isPresent() ->
                kinds((Shape.OneOf) group.flat().get().shape(), group.settings(), context);
            case Shape.Group group when !group.briefs().isEmpty() -> shortFormsAndRows(group, context);
            case Shape.Group group
            when !group.isInline() ->
                rows(
                        context,
                        _ -> group.settings(),
                        Components.linkButton("Add", "plus", () -> add(context, group.type())));

            case Shape.OneOf family -> kinds(family, List.of(), context);
            default -> TextEditors.plain(context, TextConversion.LINES);
        };
    }

    /** @param common the settings that every kind has, which follow its own */
    private static Component kinds(Shape.OneOf family, List<Setting> common, FieldContext context) {
        NativeButton add = Components.linkButton(
                "Add " + Texts.label(family.family().getSimpleName()).toLowerCase(Locale.ROOT), "plus", () -> {});
        ContextMenu menu = Components.menu(add);
        family.kinds().values().forEach(kind -> menu.addItem(Kinds.label(Kinds.kind(kind)), _ -> add(context, kind)));
        return rows(
                context,
                json -> Optional.<Class<?>>ofNullable(
                                family.kinds().get(json.path("type").stringValue("")))
                        .stream()
                        .flatMap(kind -> Stream.concat(family.settingsOf(kind).stream(), common.stream()))
                        .toList(),
                add);
    }

    private static Component shortFormsAndRows(Shape.Group group, FieldContext context) {
        Div toggles = div("toggles");
        for (String brief : group.briefs()) {
            int at = context.given().valueStream().toList().indexOf(Json.of(brief));
            NativeButton toggle = Components.pressable(
                    "toggle",
                    () -> {
                        if (at < 0) context.append(Json.of(brief));
                        else context.under(at, brief).restructure(null);
                    },
                    new Icon("check"),
                    new Span(brief));
            toggle.getElement().setAttribute("aria-pressed", String.valueOf(at >= 0));
            toggles.add(toggle);
        }
        return div(
                "field",
                toggles,
                rows(
                        context,
                        _ -> group.settings(),
                        Components.linkButton("Add another", "plus", () -> add(context, group.type()))));
    }

    /** What is in them is edited on the canvas. */
    static Component lanes(FieldContext context) {
        Div rows = div("field");
        for (int i = 0; i < context.given().size(); i++) {
            FieldContext lane = context.under(i, "Branch " + (i + 1));
            rows.add(div(
                    "row",
                    new Span(lane.label()),
                    span("caption grow", Texts.count(lane.given().size(), "node")),
                    iconButton("Remove " + lane.label(), "x", () -> lane.restructure(null))));
        }
        rows.add(div("", Components.linkButton("Add a branch", "plus", () -> context.append(Json.array()))));
        return rows;
    }

    private static void add(FieldContext context, Class<?> type) {
        context.form().reveal(Json.pointer(context.place(), context.given().size()));
        context.append(InitialValues.of(type, context.edited(), context.place()));
    }

    private static Component rows(
            FieldContext context, Function<JsonNode, List<Setting>> settingsOf, NativeButton add) {
        Div rows = div("items");
        for (int i = 0; context.given().isArray() && i < context.given().size(); i++) {
            FieldContext row = context.under(i, context.label());
            if (row.given().isString()) continue;
            Supplier<Optional<Tool.Card>> card = () -> context.edited()
                    .partAt(row.place(), ListedTool.class)
                    .flatMap(tool -> context.edited().checkAt(row.place()).map(check -> tool.card(check.context())));
            rows.add(context.form()
                    .row(
                            row.place(),
                            () -> card.get()
                                    .map(Tool.Card::title)
                                    .or(() -> context.edited()
                                            .partAt(row.place(), Trigger.class)
                                            .map(Trigger::title))
                                    .orElseGet(() -> title(row.given())),
                            () -> card.get().map(Tool.Card::caption).orElseGet(() -> kindOf(row.given())),
                            () -> {
                                Div fields = context.form().fields(settingsOf.apply(row.given()), row.place());
                                fields.add(
                                        context.form().problemLabel(row.place()),
                                        div("", Components.linkButton("Remove", "trash", () -> row.restructure(null))));
                                return fields;
                            }));
        }
        return div("field", rows, div("", add));
    }

    private static String title(JsonNode item) {
        if (item.has("renamedFrom")) return item.path("name").stringValue("New");
        return item.propertyStream()
                .filter(entry -> entry.getValue().isValueNode())
                .filter(entry -> !KINDS.contains(entry.getKey()) || item.size() == 1)
                .findFirst()
                .map(entry -> Json.spliced(entry.getValue()))
                .orElse("New");
    }

    private static String kindOf(JsonNode item) {
        return Stream.concat(
                        Stream.concat(KINDS.stream(), Stream.of("class", "language"))
                                .flatMap(key -> item.path(key).stringValueOpt().stream()),
                        Stream.of("list", "required", "unique", "trusted", "untrusted", "target")
                                .filter(key -> item.path(key).booleanValue(false)))
                .collect(Collectors.joining(" · "));
    }

    static Component toggles(FieldContext context, List<String> choices, Predicate<String> alwaysOn) {
        Set<String> chosen =
                context.value().valueStream().map(Json::spliced).collect(Collectors.toCollection(LinkedHashSet::new));
        List<String> all =
                Stream.concat(choices.stream(), chosen.stream()).distinct().toList();
        // Models are tried in the order that they were chosen.
        boolean isRanked = context.setting().shape().equals(new Shape.ListOf(new Shape.Group(ModelRef.class)));
        Div toggles = div("toggles");
        for (String name : all) {
            PressButton toggle = Components.pressable(
                    "toggle", () -> {}, new Icon(alwaysOn.test(name) ? "lock" : "check"), new Span(name));
            Runnable show = () -> toggle.getElement()
                    .setAttribute("aria-pressed", String.valueOf(chosen.contains(name) || alwaysOn.test(name)));
            toggle.repeating().onPress(() -> {
                if (!chosen.remove(name)) chosen.add(name);
                context.set(Json.of(
                        isRanked
                                ? chosen
                                : all.stream().filter(chosen::contains).toList()));
                show.run();
            });
            toggle.setEnabled(!alwaysOn.test(name));
            show.run();
            toggles.add(toggle);
        }
        return all.isEmpty() ? caption("There are none to choose from yet.") : toggles;
    }
}
