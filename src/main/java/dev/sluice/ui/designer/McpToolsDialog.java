package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Texts;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A tick for each tool of the MCP servers that a flow uses without listing their tools. */
@SpringComponent
record McpToolsDialog(CurrentUser currentUser, McpToolLists mcpTools) {
    private static final int SHOWN = 200;

    void open(String flow) {
        Modal.edit(() -> Optional.of(mcpTools.of(currentUser.get(), flow)), lists -> editor(flow, lists));
    }

    private Modal editor(String flow, List<McpToolLists.Listed> lists) {
        var modal = new Modal(
                "MCP tools of " + flow,
                caption(
                        "Where the flow doesn't list a server's tools, its agents get those that are ticked here. A change holds at once, also for the live version."));
        if (lists.isEmpty()) {
            modal.body().add(caption("No such server's tools have been listed yet."));
            return modal.closable();
        }
        Map<McpToolLists.Listed, Set<String>> chosen = new LinkedHashMap<>();
        for (McpToolLists.Listed list : lists)
            modal.body().add(ticks(list, chosen.computeIfAbsent(list, _ -> new LinkedHashSet<>(list.allowed()))));
        return modal.withAction(
                "Save",
                () -> chosen.forEach((list, allowed) -> {
                    if (!allowed.equals(Set.copyOf(list.allowed())))
                        mcpTools.choose(
                                currentUser.get(), flow, new McpToolLists.Choice(list.server(), List.copyOf(allowed)));
                }));
    }

    private static Div ticks(McpToolLists.Listed list, Set<String> chosen) {
        Div ticks = div("field");
        Consumer<String> show = typed -> {
            ticks.removeAll();
            Stream.concat(list.withheld().stream(), list.allowed().stream())
                    .filter(tool -> Texts.fold(tool).contains(Texts.fold(typed)))
                    .limit(SHOWN)
                    .forEach(tool -> ticks.add(new Checkbox(tool, chosen.contains(tool), change -> {
                        if (change.getValue()) chosen.add(tool);
                        else chosen.remove(tool);
                    })));
        };
        show.accept("");
        return div(
                "field",
                span("strong clip", list.server()),
                Components.search(
                        "Search the tools of " + list.server(),
                        "Search "
                                + Texts.count(
                                        list.allowed().size() + list.withheld().size(), "tool"),
                        "",
                        show),
                ticks);
    }
}
