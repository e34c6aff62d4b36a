package dev.sluice.nodes.agent.tool.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.KeepsTraces;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides on save which properties a tool has selected, so that a model never sees more than someone has chosen. */
record SelectionCheck(SelectsProperties tool, Check check, DataClass dataClass) {
    void run() {
        SelectedProperties properties = tool.properties();
        if (properties == null) select(keptOrDefault());
        else if (check.renames().unticksMarked()) deselectMarked();
        else warnOfMarked(properties);
    }

    private void select(List<String> names) {
        check.fillIn(tool, "properties", Json.of(names));
    }

    /** Those that this change marks gdpr. */
    private Set<String> marked() {
        return check.renames().markedIn(dataClass);
    }

    private Map<String, String> renamed() {
        return check.renames().of(dataClass);
    }

    /** By their new names. */
    private List<String> selectedIn(SelectsProperties earlier) {
        return earlier.selected().stream()
                .map(name -> renamed().getOrDefault(name, name))
                .toList();
    }

    /** Selecting a property before it was marked gdpr was not a choice to show personal data to a model. */
    private void deselectMarked() {
        List<String> selected = tool.selected();
        // Renames come first, as they revise this list by position.
        Set<String> dropped = new HashSet<>(marked());
        // A column that has gone from another database is no builder's slip, and the tool can't work until it is
        // without it.
        if (dataClass.isExternal()) dropped.addAll(check.renames().removed().getOrDefault(dataClass.name(), Set.of()));
        if (Collections.disjoint(selected, dropped)
                || !Collections.disjoint(selected, renamed().keySet())) return;
        select(selected.stream().filter(name -> !dropped.contains(name)).toList());
    }

    /** A bundle from before a property was marked still lists it. */
    private void warnOfMarked(SelectedProperties properties) {
        List<List<String>> before =
                tool.savedInThisNode(check).map(this::selectedIn).toList();
        dataClass.definition().properties().stream()
                .filter(property -> property.gdpr() != null && tool.selected().contains(property.name()))
                .map(Property::name)
                .filter(name -> marked().contains(name)
                        || (!before.isEmpty() && before.stream().noneMatch(list -> list.contains(name))))
                .forEach(name -> check.warning(
                        properties,
                        "%s is marked gdpr, and the model sees it while it is ticked here.".formatted(name)));
    }

    /** What this tool had selected before, so that a property added since stays hidden. In doubt, the narrowest. */
    private List<String> keptOrDefault() {
        List<List<String>> before =
                tool.forerunners(check).stream().map(this::selectedIn).toList();
        if (before.isEmpty())
            return Named.names(dataClass.definition().properties().stream()
                    .filter(property ->
                            property.gdpr() == null && !KeepsTraces.areIn(property, dataClass, check.context()))
                    .toList());
        return before.getFirst().stream()
                .filter(name -> Named.find(dataClass.allProperties(), name).isPresent()
                        && !marked().contains(name)
                        && before.stream().allMatch(list -> list.contains(name)))
                .toList();
    }
}
