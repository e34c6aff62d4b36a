package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.connect.McpFunction;
import dev.sluice.connect.McpTarget;
import dev.sluice.ui.kit.Background;
import dev.sluice.ui.kit.Kit;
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

    static Component name(Spot spot) {
        if (spot.sibling("url").isString()) return TextEditors.plain(spot, Typing.NAME);
        List<String> servers = spot.edited().mcpServers();
        return servers.isEmpty() && spot.given().isMissingNode()
                ? div(
                        "field",
                        TextEditors.plain(spot, Typing.NAME),
                        caption(
                                "An admin connects servers under Settings, Connections. Or give a name and a url here."))
                : Editors.choice(spot, servers);
    }

    static Component account(Spot spot) {
        String own = "@" + spot.edited().author();
        Select<String> select = Editors.choice(spot, List.of(McpTarget.CALLER, McpTarget.TEAM, own));
        select.setItemLabelGenerator(account -> switch (account) {
            case McpTarget.CALLER -> "Each caller's own";
            case McpTarget.TEAM -> "The team's";
            default -> account.equals(own) ? "Mine, for every caller" : account;
        });
        return select;
    }

    /** Only a press asks the server, or merely opening a flow would send requests with its author's secrets. */
    private static Div asking(Spot spot, Component meanwhile, Function<List<McpFunction>, Component> draw) {
        Div place = div("field");
        place.add(meanwhile, div("", Kit.linkButton("Show the server's tools", "list-checks", () -> {
            Background.Finding<List<McpFunction>> finding = spot.edited().mcpToolsAt(spot.place());
            Div found = div("field");
            place.getChildren().skip(2).toList().forEach(Component::removeFromParent);
            place.add(found);
            Background.into(found, "Asking the server", finding, tools -> {
                place.getChildren().limit(2).forEach(child -> child.setVisible(false));
                return draw.apply(tools);
            });
        })));
        return place;
    }

    static Component tool(Spot spot) {
        return asking(spot, TextEditors.plain(spot, Typing.TEXT), tools -> {
            Div about = div("field");
            Consumer<String> describe = name -> {
                about.removeAll();
                Named.find(tools, name)
                        .ifPresent(tool -> about.add(
                                caption(tool.description()),
                                Kit.value(
                                        "Takes",
                                        "",
                                        tool.input().path("properties").missingAs(Json.object()))));
            };
            describe.accept(spot.given().stringValue(""));
            return div(
                    "field",
                    Editors.choice(spot, Named.names(tools), chosen -> {
                        spot.set(Json.of(chosen));
                        describe.accept(chosen);
                    }),
                    about);
        });
    }

    static Component tools(Spot spot) {
        return asking(spot, TextEditors.plain(spot, Typing.LINES), tools -> {
            boolean isAll = spot.setting().optional() && spot.given().isMissingNode();
            Set<String> chosen = new LinkedHashSet<>(
                    isAll
                            ? spot.edited().allowedMcpToolsAt(spot.place(), Named.names(tools))
                            : spot.given().valueStream().map(Json::spliced).toList());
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
                                spot.set(Json.of(chosen));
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
                            Kit.search("Search its tools", "Search " + Texts.count(tools.size(), "tool"), "", typed -> {
                                search.set(typed);
                                show.accept(typed);
                            }),
                            Kit.linkButton("Untick all", "", () -> {
                                chosen.clear();
                                spot.set(Json.array());
                                show.accept(requireNonNull(search.get()));
                            })),
                    ticks);
        });
    }
}
