package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.Span;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.data.ObjectKey;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.ValueView;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** All that a run did or would do: a table for each class, and a card for each outside call, such as an email. */
final class RunChangesPanel extends Div {
    private static final int CALLS_AT_A_TIME = 20;

    private final ChangeReports.Report report;
    private final TimelineSteps steps;

    RunChangesPanel(ReferenceLabels labels, ChangeReports.Report report, TimelineSteps steps) {
        this.report = report;
        this.steps = steps;
        setClassName("stack");
        Map<ObjectKey, AppliedChanges.Conflict> conflicts = new HashMap<>();
        report.preview().conflicts().forEach(conflict -> conflicts.put(conflict.key(), conflict));
        Run.Fate fate = report.run().changes();
        if (report.run().rehearsal() && (fate == null || fate == Run.Fate.DISCARDED))
            labels.markNew(report.schema(), report.changes());

        report.changes().forEach(change -> labels.remember(report.schema().get(change.objectClass()), change.object()));
        report.changes().stream()
                // Conflicts first, where a long table would hide them.
                .sorted(Comparator.comparing(change -> !conflicts.containsKey(change.key())))
                .collect(Collectors.groupingBy(Change::objectClass, LinkedHashMap::new, Collectors.toList()))
                .forEach((name, changes) -> add(new ClassChanges(
                        report.schema().get(name),
                        changes,
                        conflicts,
                        report.files(),
                        labels,
                        by(report.nodes().getOrDefault(name, Set.of())))));
        if (report.preview().unseen() > 0)
            add(Components.notice(
                    "",
                    "eye-off",
                    "There are %d more changes or calls in flows that you may not open."
                            .formatted(report.preview().unseen())));
        showCallsFrom(0);
    }

    /** Completes "would", as in "change 5 objects and send 1 email". */
    static String inWords(ChangeReports.Report report) {
        List<String> parts = new ArrayList<>();
        if (!report.changes().isEmpty())
            parts.add("change " + Texts.count(report.changes().size(), "object"));
        report.preview().calls().stream()
                .collect(Collectors.groupingBy(RunChanges.Call::kind, TreeMap::new, Collectors.counting()))
                .forEach((kind, count) -> parts.add(
                        switch (kind) {
                            case "email" -> "send " + Texts.count(count, "email");
                            case "http" -> "make " + Texts.count(count, "HTTP request");
                            case "attachment" -> "hand over " + Texts.count(count, "file");
                            case "mcp" -> "make " + Texts.count(count, "MCP call");
                            case "run" -> "start " + Texts.count(count, "run");
                            default -> "make " + Texts.count(count, kind);
                        }));
        if (parts.isEmpty())
            return report.preview().unseen() > 0 ? "change nothing that you may see" : "change nothing";
        String last = parts.removeLast();
        return parts.isEmpty() ? last : String.join(", ", parts) + " and " + last;
    }

    private void showCallsFrom(int first) {
        List<RunChanges.Call> calls = report.preview().calls();
        int end = Math.min(calls.size(), first + CALLS_AT_A_TIME);
        calls.subList(first, end).forEach(call -> add(card(call)));
        if (end < calls.size()) add(Components.more(calls.size() - end, () -> showCallsFrom(end)));
    }

    private Div card(RunChanges.Call call) {
        boolean isHeld = report.run().rehearsal();
        String icon = switch (call.kind()) {
            case "email" -> "mail";
            case "run" -> "git-fork";
            case "mcp" -> "plug";
            case "attachment" -> "paperclip";
            case "proposal" -> "gavel";
            default -> "globe";
        };
        Span fate = call.kind().equals("run")
                ? chip("", "", isHeld ? "A rehearsal of its own" : "Undone by itself")
                : chip("warning", isHeld ? "ban" : "send", isHeld ? "Not sent" : "Stays sent");
        Div facts = div("facts");
        call.request().forEachEntry((name, value) -> {
            if (!name.equals("body"))
                facts.add(
                        caption(name.equals("url") ? "URL" : Texts.label(name)),
                        value.isArray() && value.isEmpty()
                                ? span("quiet", "None")
                                : new Span(HttpFields.texts(value).collect(joining(", "))));
        });
        Div body = div("call", facts);
        call.request().path("body").stringValueOpt().ifPresent(text -> body.add(new ValueView(Json.of(text))));
        return div(
                "boxed",
                div(
                        "row boxed-head",
                        new Icon(icon),
                        new H3(Map.of("http", "HTTP request", "mcp", "MCP call")
                                .getOrDefault(call.kind(), Texts.label(call.kind()))),
                        fate,
                        div("grow"),
                        by(Optional.ofNullable(call.node()).stream().toList())),
                body);
    }

    private Span by(Collection<String> nodes) {
        return span(
                "caption",
                nodes.isEmpty()
                        ? ""
                        : "by " + nodes.stream().limit(3).map(steps::titleOf).collect(joining(" and ")));
    }
}
