package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.connect.Accounts;
import dev.sluice.connect.McpFunction;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;

/** Editors for the settings that name MCP servers, their tools and accounts. */
final class McpEditors {
    private static final int SHOWN = 200;

    private McpEditors() {}

    static Component name(FieldContext context) {
        if (context.sibling("url").isString()) return TextEditors.plain(context, TextConversion.NAME);
        List<String> servers = context.resources().mcpServers();
        return servers.isEmpty() && context.given().isMissingNode()
                ? div(
                        "field",
                        TextEditors.plain(context, TextConversion.NAME),
                        caption(
                                "An admin connects servers under Settings, Connections. Or give a name and a url here."))
                : ChoiceEditors.choice(context, servers);
    }

    static Component account(FieldContext context) {
        String own = "@" + context.resources().author();
        Select<String> select = ChoiceEditors.choice(context, List.of(Accounts.CALLER, Accounts.TEAM, own));
        select.setItemLabelGenerator(account -> switch (account) {
            case Accounts.CALLER -> "Each caller's own";
            case Accounts.TEAM -> "The team's";
            default -> account.equals(own) ? "Mine, for every caller" : account;
        });
        return select;
    }

    /** Only a press asks the server, or merely opening a flow would send requests with its author's secrets. */
    static Div asking(FieldContext context, Component meanwhile, Function<List<McpFunction>, Component> draw) {
        Div place = div("field");
        place.add(meanwhile, div("", Components.linkButton("Show the server's tools", "list-checks", () -> {
            BackgroundTask.Loader<List<McpFunction>> finding =
                    context.resources().mcpToolsAt(context.place());
            Div found = div("field");
            place.getChildren().skip(2).toList().forEach(Component::removeFromParent);
            place.add(found);
            BackgroundTask.loadInto(found, "Asking the server", finding, tools -> {
                place.getChildren().limit(2).forEach(child -> child.setVisible(false));
                return draw.apply(tools);
            });
        })));
        return place;
    }

    static Component tool(FieldContext context) {
        return asking(context, TextEditors.plain(context, TextConversion.TEXT), tools -> {
            Div about = div("field");
            Consumer<String> describe = name -> {
                about.removeAll();
                Named.find(tools, name)
                        .ifPresent(tool -> about.add(
                                caption(tool.description()),
                                Components.value(
                                        "Takes",
                                        "",
                                        tool.input().path("properties").missingAs(Json.object()))));
            };
            describe.accept(context.given().stringValue(""));
            return div(
                    "field",
                    ChoiceEditors.choice(context, Named.names(tools), chosen -> {
                        context.set(Json.of(chosen));
                        describe.accept(chosen);
                    }),
                    about);
        });
    }

    static Component tools(FieldContext context) {
        return asking(context, TextEditors.plain(context, TextConversion.LINES), tools -> {
            boolean isAll = context.setting().optional() && context.given().isMissingNode();
            Set<String> chosen = new LinkedHashSet<>(
                    isAll
                            ? context.resources().allowedMcpToolsAt(context.place(), Named.names(tools))
                            : context.given().valueStream().map(Json::spliced).toList());
            Div ticks = div("field");
            Consumer<String> show = typed -> {
                ticks.removeAll();
                tools.stream()
                        .filter(tool -> Texts.fold(tool.name() + " " + tool.description())
                                .contains(Texts.fold(typed)))
                        .limit(SHOWN)
                        .forEach(tool -> {
                            var tick = new Checkbox(tool.name(), chosen.contains(tool.name()), change -> {
                                if (change.getValue()) chosen.add(tool.name());
                                else chosen.remove(tool.name());
                                context.set(Json.of(chosen));
                            });
                            tick.setHelperText(Texts.shorten(tool.description(), 120));
                            ticks.add(tick);
                        });
            };
            show.accept("");
            var search = new AtomicReference<>("");
            return div(
                    "field",
                    div(
                            "row",
                            Components.search(
                                    "Search its tools", "Search " + Texts.count(tools.size(), "tool"), "", typed -> {
                                        search.set(typed);
                                        show.accept(typed);
                                    }),
                            Components.linkButton("Untick all", "", () -> {
                                chosen.clear();
                                context.set(Json.array());
                                show.accept(requireNonNull(search.get()));
                            })),
                    ticks);
        });
    }
}
