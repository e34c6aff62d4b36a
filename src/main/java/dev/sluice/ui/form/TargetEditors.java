package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.CheckboxGroup;
import com.vaadin.flow.component.html.Div;
import dev.sluice.connect.McpFunction;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.provenance.InferredTargets;
import dev.sluice.flow.provenance.Scalars;
import dev.sluice.flow.provenance.Target;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Editors for a tool's targets, and for what it allows in them. */
final class TargetEditors {
    private static final int SHOWN = 200;

    private TargetEditors() {}

    /** Whether the tool that the setting is in can have targets at all. */
    static boolean hasTargets(FieldContext context) {
        return context.edited()
                .checkAt(context.place())
                .flatMap(check -> check.enclosing(ListedTool.class).map(tool -> tool.isWayOut(check.context())))
                .orElse(true);
    }

    static Component allowed(FieldContext context) {
        List<Target> targets = context.edited()
                .checkAt(context.place())
                .flatMap(check -> check.enclosing(ListedTool.class)
                        .map(tool -> tool.type().exposure(check.context()).targets()))
                .orElse(List.of());
        Div chips = div("row wrap");
        targets.forEach(target -> chips.add(chip(
                "way-out",
                "crosshair",
                "%s: %s".formatted(target.name(), target.kind().noun()))));
        if (targets.isEmpty()
                && context.edited()
                        .checkAt(context.place())
                        .flatMap(check -> check.enclosing(MayCallActions.class))
                        .isPresent())
            chips.add(
                    Components.caption(
                            "It has no target, so only the links in its calls are checked. If a param says where something goes, tick Target on it."));
        return div("field", chips, TextEditors.plain(context, TextConversion.LINES));
    }

    /** A tick for each argument of each of the server's tools. Those that the builder hasn't touched show what Sluice would take. */
    static Component ofMcpTools(FieldContext context) {
        Div marked = div("field");
        context.given()
                .forEachEntry((tool, arguments) -> marked.add(div(
                        "row wrap",
                        Components.code(tool),
                        span(
                                "caption grow",
                                arguments.isEmpty()
                                        ? "no targets"
                                        : Scalars.in(arguments).collect(joining(", "))),
                        Components.iconButton(
                                "Tell the targets of %s from its schema".formatted(tool),
                                "x",
                                () -> context.under(tool, tool).restructure(null)))));
        return McpEditors.asking(context, marked, tools -> {
            JsonNode only = context.sibling("only");
            List<McpFunction> offered = tools.stream()
                    .filter(tool -> !tool.input().path("properties").isEmpty())
                    .filter(tool -> !only.isArray() || only.values().contains(Json.of(tool.name())))
                    .toList();
            Div rows = div("field");
            Consumer<String> show = typed -> {
                rows.removeAll();
                offered.stream()
                        .filter(tool -> Texts.fold(tool.name()).contains(Texts.fold(typed)))
                        .limit(SHOWN)
                        .forEach(tool -> rows.add(ticks(context, tool, offered)));
            };
            show.accept("");
            return div(
                    "field",
                    Components.search(
                            "Search the tools for their targets",
                            "Search " + Texts.count(offered.size(), "tool"),
                            "",
                            show),
                    rows);
        });
    }

    private static List<String> targetsOf(McpFunction tool, JsonNode marked) {
        return marked.has(tool.name())
                ? Scalars.in(marked.get(tool.name())).toList()
                : InferredTargets.of(tool).targets(marked.isEmpty()).stream()
                        .map(Target::name)
                        .toList();
    }

    private static Component ticks(FieldContext context, McpFunction tool, List<McpFunction> offered) {
        List<String> chosen = targetsOf(tool, context.given());
        List<String> all = Stream.concat(tool.input().path("properties").propertyNames().stream(), chosen.stream())
                .distinct()
                .toList();
        var ticks = new CheckboxGroup<String>(tool.name());
        ticks.setItems(all);
        ticks.select(chosen);
        ticks.addValueChangeListener(change -> {
            ObjectNode targets = Json.object();
            context.given().forEachEntry(targets::set);
            // The first mark changes what is taken for the other tools, so they keep the ticks that they show.
            if (targets.isEmpty())
                for (McpFunction other : offered) {
                    List<String> shown = targetsOf(other, context.given());
                    if (!shown.isEmpty()) targets.set(other.name(), Json.of(shown));
                }
            context.set(targets.set(
                    tool.name(),
                    Json.of(all.stream().filter(change.getValue()::contains).toList())));
        });
        return ticks;
    }
}
