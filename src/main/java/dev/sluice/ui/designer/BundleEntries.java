package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The flows, classes and models that a bundle lists, as the import and export dialogs show them. */
final class BundleEntries {
    static final int MOST_SHOWN = 300;

    /** @param index in its list */
    record Entry(BundlePart kind, int index, String name) {}

    private BundleEntries() {}

    static List<Entry> of(JsonNode bundle) {
        List<Entry> entries = new ArrayList<>();
        for (BundlePart kind : List.of(BundlePart.FLOW, BundlePart.CLASS, BundlePart.MODEL)) {
            JsonNode list = bundle.path(kind.list());
            for (int i = 0; list.isArray() && i < list.size(); i++)
                entries.add(new Entry(
                        kind, i, Texts.shorten(list.path(i).path("name").stringValue(""), 100)));
        }
        return entries;
    }

    static JsonNode without(JsonNode bundle, Set<Entry> leftOut) {
        if (leftOut.isEmpty()) return bundle;
        ObjectNode rest = Json.copy(bundle);
        // As a project, it would retire the flows that are left out.
        if (leftOut.stream().anyMatch(entry -> entry.kind() == BundlePart.FLOW)) rest.remove("project");
        List<Entry> all = of(bundle);
        all.forEach(entry -> rest.putArray(entry.kind().list()));
        for (Entry entry : all) {
            String list = entry.kind().list();
            if (!leftOut.contains(entry))
                rest.withArrayProperty(list).add(bundle.path(list).path(entry.index()));
        }
        return rest;
    }

    static Icon icon(String kind) {
        return new Icon(
                switch (kind) {
                    case "class" -> "table-2";
                    case "model" -> "cpu";
                    default -> "workflow";
                });
    }

    static <T> Div list(List<T> items, Function<T, Component> row) {
        Div list = div("list bundle");
        items.stream().limit(MOST_SHOWN).map(row).forEach(list::add);
        if (items.size() > MOST_SHOWN)
            list.add(div("entry caption", new Span("And %,d more.".formatted(items.size() - MOST_SHOWN))));
        return list;
    }
}
