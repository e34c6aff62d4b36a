package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.edit.Difference;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Named;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Two versions of a flow: their differences as a list, and marked on a canvas that shows either one. */
final class VersionComparison extends Div {
    /** @param document missing for what there was before the first version */
    record Side(String label, JsonNode document) {}

    private final CatalogSnapshot snapshot;
    private final Side earlier;
    private final Side later;
    private final List<Difference> differences;
    private final Div bar = div("bar run-tabs");
    private final Canvas canvas = new Canvas(this::select);

    VersionComparison(CatalogSnapshot snapshot, Side earlier, Side later) {
        this.snapshot = snapshot;
        this.earlier = earlier;
        this.later = later;
        differences = Difference.between(earlier.document(), later.document());
        Component list = differences.isEmpty()
                ? Components.empty(
                        "git-compare",
                        "No differences",
                        "%s says the same as %s.".formatted(later.label(), earlier.label()))
                : div("scroll", DifferenceList.of(differences, this::reveal));
        setClassName("workspace comparison");
        add(div("middle", bar, canvas), div("inspector", list));
        show(
                true,
                differences.stream()
                        .map(Difference::action)
                        .filter(name -> !name.isEmpty())
                        .findFirst()
                        .orElse(""));
    }

    private void select(Canvas.Gesture gesture) {
        canvas.select(gesture.place());
    }

    private void reveal(Difference one) {
        show(one.after() != null, one.action());
        canvas.select(requireNonNull(one.after() != null ? one.after() : one.before()));
    }

    /** What the action is called in the other version. */
    private String otherName(String action, boolean wantsLater) {
        return differences.stream()
                .filter(one -> one.how() == Difference.How.RENAMED && one.sort().equals("action"))
                .map(one ->
                        List.of(earlier.document().at(one.before() + "/name").stringValue(""), one.action()))
                .filter(names -> names.get(wantsLater ? 0 : 1).equals(action))
                .map(names -> names.get(wantsLater ? 1 : 0))
                .findFirst()
                .orElse(action);
    }

    /** @param actionName as it is in the later version */
    private void show(boolean isLater, String actionName) {
        CheckedFlow flow =
                CheckedFlow.of((isLater ? later : earlier).document(), snapshot, SchemaChanges.NONE, Optional.empty());
        List<Action> actions = flow.flow().actions();
        Optional<Action> action = Named.find(actions, isLater ? actionName : otherName(actionName, false))
                .or(() -> actions.stream().findFirst());
        Map<String, String> marks = new HashMap<>();
        for (Difference one : differences) {
            String place = isLater ? one.after() : one.before();
            if (place != null) marks.put(place, one.how().toString());
        }
        canvas.setVisible(action.isPresent());
        action.ifPresent(shown -> canvas.draw(Scene.of(flow, shown, false, marks)));
        canvas.select("");

        Div tabs = div("tabs");
        actions.forEach(one -> tabs.add(Components.markCurrent(
                Components.pressable(
                        "tab",
                        () -> show(isLater, isLater ? one.name() : otherName(one.name(), true)),
                        new Span(one.name())),
                action.equals(Optional.of(one)))));
        bar.removeAll();
        bar.add(tabs, div("grow"));
        if (!earlier.document().isMissingNode())
            bar.add(Components.segments(
                    "Version on the canvas",
                    List.of(false, true),
                    isLater,
                    side -> (side ? later : earlier).label(),
                    side -> show(side, actionName)));
    }
}
