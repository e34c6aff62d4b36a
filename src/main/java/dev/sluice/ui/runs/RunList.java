package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import dev.sluice.flow.TerminationReason;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs as rows. A row that has not changed is left alone, so that it keeps the focus while others come and go. */
final class RunList extends Div {
    private record Row(Run run, NativeButton button) {}

    private final Map<UUID, Row> rows = new HashMap<>();
    private final Consumer<UUID> choose;
    private String chosen = "";

    RunList(Consumer<UUID> choose) {
        this.choose = choose;
        setClassName("scroll");
        getElement().setAttribute("data-walk", "select");
    }

    void show(List<Run> runs) {
        Set<UUID> ids = runs.stream().map(Run::id).collect(Collectors.toSet());
        rows.values().stream().filter(row -> !ids.contains(row.run().id())).forEach(row -> remove(row.button()));
        rows.keySet().retainAll(ids);
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            Row known = rows.get(run.id());
            if (known != null && known.run().equals(run)) continue;
            NativeButton button = known != null
                    ? known.button()
                    : Components.pressable("entry run-entry", () -> choose.accept(run.id()));
            if (known == null) addComponentAtIndex(i, button);
            fill(button, run);
            rows.put(run.id(), new Row(run, button));
        }
        mark(chosen);
    }

    void mark(String id) {
        chosen = id;
        rows.forEach((run, row) ->
                Components.markCurrent(row.button(), run.toString().equals(id)));
    }

    private static void fill(NativeButton button, Run run) {
        String status = run.status().toString();
        String why = run.errorTitle()
                .or(() -> run.agents().stream().findFirst().map(RunList::progress))
                .map(words -> " · " + words)
                .orElse("");
        button.removeAll();
        Div words = div(
                "words",
                div(
                        "row",
                        span("strong", run.flow() + " / " + run.action()),
                        new TimeLabel(run.startedAt(), "caption")));
        String input = run.input();
        if (input != null) words.add(span("input clip", input));
        Div chips = div("row wrap chips");
        StatusBadges.changesChip(run).ifPresent(chips::add);
        if (run.parent() != null && !run.rehearsal()) chips.add(Components.chip("", "", "Child"));
        if (run.unsaved() != null) chips.add(Components.chip("warning", "", "Unsaved"));
        else if (run.failedToolCalls() > 0)
            chips.add(Components.chip("warning", "", Texts.count(run.failedToolCalls(), "failed call")));
        if (chips.getComponentCount() > 0) words.add(chips);
        words.add(div(
                "row",
                caption(Texts.label(status) + why),
                caption(run.status().hasEnded() ? Formats.duration(run) : "")));
        button.add(new Icon(StatusBadges.icon(status), status), words);
    }

    private static String progress(Run.Agent agent) {
        String reason = agent.terminationReason();
        return reason == null ? "Iteration " + (agent.iterations() + 1) : TerminationReason.labelOf(reason);
    }
}
