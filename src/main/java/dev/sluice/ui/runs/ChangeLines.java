package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.dom.Element;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes in little room, as in a cell of a table: each object, and under it only the values that change. */
public final class ChangeLines extends Div {
    private final ReferenceLabels references;

    /** @param references on which {@link #load} has been called with these changes */
    public ChangeLines(List<Change> changes, List<AppliedChanges.Conflict> conflicts, ReferenceLabels references) {
        this.references = references;
        setClassName("change-lines");
        for (Change change : changes)
            add(lines(
                    change,
                    conflicts.stream()
                            .filter(conflict -> conflict.key().equals(change.key()))
                            .findFirst()));
    }

    /** Looks up what they refer to, with a query for each reference property however many changes there are. */
    public static void load(List<Change> changes, ReferenceLabels references) {
        changes.stream()
                .collect(Collectors.groupingBy(Change::objectClass))
                .forEach((name, its) -> references.schema().find(name).ifPresent(dataClass -> {
                    references.load(
                            dataClass,
                            its.stream()
                                    .flatMap(change -> Stream.of(change.before(), change.after()))
                                    .toList());
                    its.forEach(change -> references.remember(dataClass, change.object()));
                }));
    }

    private Div lines(Change change, Optional<AppliedChanges.Conflict> conflict) {
        ChangeLabels labels = ChangeLabels.of(references, references.schema().find(change.objectClass()));
        Div lines = div(
                "",
                span(
                        "caption",
                        "%s %s “%s”".formatted(Texts.label(change.op()), change.objectClass(), labels.nameOf(change))));
        for (String name : change.after().isNull() ? List.<String>of() : change.changed()) {
            if (change.before().isNull() && !change.after().hasNonNull(name)) continue;
            Div line = div("changed-value", span("quiet", name + ": "));
            if (change.before().isObject())
                line.getElement()
                        .appendChild(
                                new Element("del")
                                        .appendChild(labels.value(name, change.before(), change.after())
                                                .getElement()),
                                new Icon("arrow-right").getElement());
            line.getElement()
                    .appendChild(new Element("ins")
                            .appendChild(labels.value(name, change.after(), change.before())
                                    .getElement()));
            if (change.added().contains(name))
                line.add(caption(" (adds %s)".formatted(Json.spliced(change.amount(name)))));
            conflict.map(AppliedChanges.Conflict::current)
                    .filter(now -> now.has(name))
                    .ifPresent(now -> line.add(div("warning", new Span("It is now: "), labels.value(name, now, now))));
            lines.add(line);
        }
        conflict.filter(one -> one.current().isEmpty())
                .ifPresent(one -> lines.add(div("warning", new Span(one.reason()))));
        return lines;
    }
}
