package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;
import static dev.sluice.ui.kit.Kit.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import dev.sluice.flow.Block;
import dev.sluice.flow.Tool;
import dev.sluice.flow.setting.McpName;
import dev.sluice.flow.setting.McpToolName;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.Option;
import dev.sluice.flow.setting.Ref;
import dev.sluice.flow.setting.SkillName;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Kit;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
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

    static Component of(Shape item, Spot spot) {
        return switch (item) {
            case Shape.Choice(var options) ->
                toggles(
                        spot,
                        List.copyOf(options.keySet()),
                        name -> options.get(name) instanceof Option option && option.isAlwaysOn());
            case Shape.Group group
            when Ref.class.isAssignableFrom(group.type()) ->
                toggles(spot, RefEditor.choices(group.type(), spot), _ -> false);
            case Shape.Group group
            when group.type() == McpName.class -> toggles(spot, spot.edited().mcpServers(), _ -> false);
            case Shape.Group group when group.type() == McpToolName.class -> McpEditors.tools(spot);
            case Shape.Group group when group.type() == SkillName.class -> SkillEditor.of(spot);
            case Shape.Group group
            when group.flat().isPresent() ->
                kinds((Shape.OneOf) group.flat().get().shape(), group.settings(), spot);
            case Shape.Group group when !group.briefs().isEmpty() -> briefOrWhole(group, spot);
            case Shape.Group group
            when !group.isInline() ->
                rows(spot, _ -> group.settings(), Kit.linkButton("Add", "plus", () -> add(spot, group.type())));
            case Shape.Group group when group.type() == Block.class -> lanes(spot);
            case Shape.OneOf family -> kinds(family, List.of(), spot);
            default -> TextEditors.plain(spot, Typing.LINES);
        };
    }

    /** @param common the settings that every kind has, which follow its own */
    private static Component kinds(Shape.OneOf family, List<Setting> common, Spot spot) {
        NativeButton add = Kit.linkButton(
                "Add " + Texts.label(family.family().getSimpleName()).toLowerCase(Locale.ROOT), "plus", () -> {});
        ContextMenu menu = Kit.menu(add);
        family.kinds().values().forEach(kind -> menu.addItem(Kinds.label(Kinds.kind(kind)), _ -> add(spot, kind)));
        return rows(
                spot,
                json -> Optional.<Class<?>>ofNullable(
                                family.kinds().get(json.path("type").stringValue("")))
                        .stream()
                        .flatMap(kind -> Stream.concat(Shapes.settings(kind).stream(), common.stream()))
                        .toList(),
                add);
    }

    private static Component briefOrWhole(Shape.Group group, Spot spot) {
        Div toggles = div("toggles");
        for (String brief : group.briefs()) {
            int at = spot.given().valueStream().toList().indexOf(Json.of(brief));
            NativeButton toggle = Kit.pressable(
                    "toggle",
                    () -> {
                        if (at < 0) spot.append(Json.of(brief));
                        else spot.under(at, brief).restructure(null);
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
                        spot,
                        _ -> group.settings(),
                        Kit.linkButton("Add another", "plus", () -> add(spot, group.type()))));
    }

    /** What is in them is edited on the canvas. */
    private static Component lanes(Spot spot) {
        Div rows = div("field");
        for (int i = 0; i < spot.given().size(); i++) {
            Spot lane = spot.under(i, "Branch " + (i + 1));
            rows.add(div(
                    "row",
                    new Span(lane.label()),
                    span("caption grow", Texts.count(lane.given().size(), "node")),
                    iconButton("Remove " + lane.label(), "x", () -> lane.restructure(null))));
        }
        rows.add(div("", Kit.linkButton("Add a branch", "plus", () -> spot.append(Json.array()))));
        return rows;
    }

    private static void add(Spot spot, Class<?> type) {
        spot.form().reveal(Json.pointer(spot.place(), spot.given().size()));
        spot.append(Blanks.of(type, spot.edited().checkAt(spot.place())));
    }

    private static Component rows(Spot spot, Function<JsonNode, List<Setting>> settingsOf, NativeButton add) {
        Div rows = div("items");
        for (int i = 0; spot.given().isArray() && i < spot.given().size(); i++) {
            Spot row = spot.under(i, spot.label());
            if (row.given().isString()) continue;
            Supplier<Optional<Tool.Card>> card = () -> spot.edited()
                    .partAt(row.place(), Tool.class)
                    .flatMap(tool -> spot.edited().checkAt(row.place()).map(check -> tool.card(check.context())));
            rows.add(spot.form()
                    .row(
                            row.place(),
                            () -> card.get()
                                    .map(Tool.Card::title)
                                    .or(() -> spot.edited()
                                            .partAt(row.place(), Trigger.class)
                                            .map(Trigger::title))
                                    .orElseGet(() -> title(row.given())),
                            () -> card.get().map(Tool.Card::caption).orElseGet(() -> kindOf(row.given())),
                            () -> {
                                Div fields = spot.form().fields(settingsOf.apply(row.given()), row.place());
                                fields.add(
                                        spot.form().trouble(row.place()),
                                        div("", Kit.linkButton("Remove", "trash", () -> row.restructure(null))));
                                return fields;
                            }));
        }
        return div("field", rows, div("", add));
    }

    private static String title(JsonNode item) {
        return item.propertyStream()
                .filter(entry -> entry.getValue().isValueNode())
                .filter(entry -> !KINDS.contains(entry.getKey()) || item.size() == 1)
                .findFirst()
                .map(entry -> Json.spliced(entry.getValue()))
                .orElse("New");
    }

    private static String kindOf(JsonNode item) {
        return Stream.concat(
                        Stream.concat(KINDS.stream(), Stream.of("class"))
                                .flatMap(key -> item.path(key).stringValueOpt().stream()),
                        Stream.of("list", "required", "unique")
                                .filter(key -> item.path(key).booleanValue(false)))
                .collect(Collectors.joining(" · "));
    }

    private static Component toggles(Spot spot, List<String> choices, Predicate<String> alwaysOn) {
        Set<String> chosen =
                spot.value().valueStream().map(Json::spliced).collect(Collectors.toCollection(LinkedHashSet::new));
        List<String> all =
                Stream.concat(choices.stream(), chosen.stream()).distinct().toList();
        // Models are tried in the order that they were chosen.
        boolean isRanked = spot.setting().shape().equals(new Shape.ListOf(new Shape.Group(ModelRef.class)));
        Div toggles = div("toggles");
        for (String name : all) {
            NativeButton toggle =
                    Kit.pressable("toggle", () -> {}, new Icon(alwaysOn.test(name) ? "lock" : "check"), new Span(name));
            Runnable show = () -> toggle.getElement()
                    .setAttribute("aria-pressed", String.valueOf(chosen.contains(name) || alwaysOn.test(name)));
            toggle.addClickListener(_ -> {
                if (!chosen.remove(name)) chosen.add(name);
                spot.set(Json.of(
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
