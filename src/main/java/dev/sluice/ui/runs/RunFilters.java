package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.router.BeforeEnterEvent;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.TerminationReason;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.Overview;
import dev.sluice.run.log.RunFilter;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The controls that narrow a list or an overview of runs. Their values are kept in the URL. */
final class RunFilters {
    private static final Map<String, String> PERIODS =
            Map.of("hour", "Last hour", "day", "Last 24 hours", "week", "Last 7 days", "month", "Last 30 days");

    private final Map<String, String> query = new HashMap<>();
    private final String path;
    private final Runnable changed;

    RunFilters(BeforeEnterEvent event, Runnable changed) {
        this.changed = changed;
        path = event.getLocation().getPath();
        event.getLocation()
                .getQueryParameters()
                .getParameters()
                .keySet()
                .forEach(name -> query.put(name, Components.queryParameter(event, name)));
    }

    RunFilter wanted() {
        return RunFilter.of(query::get);
    }

    String get(String name) {
        return query.getOrDefault(name, "");
    }

    void remember(String name, String value) {
        query.put(name, value);
        Components.rememberInUrl(path, query);
    }

    void change(String name, String value) {
        remember(name, value);
        changed.run();
    }

    Component search() {
        return Components.search(
                "Search runs", "Search by id, user or tool", get("search"), text -> change("search", text));
    }

    Component flow(List<StoredFlow> flows) {
        return choice("flow", "All flows", Named.names(flows), name -> name);
    }

    Component model(Collection<String> models) {
        return choice("model", "All models", models, name -> name);
    }

    Component status() {
        return choice(
                "status",
                "Any status",
                Stream.of(Run.Status.values()).map(Object::toString).toList(),
                Texts::label);
    }

    /** The filters that only a link sets, each as a chip that clears it. */
    Component fromLinks() {
        Div chips = div("row");
        Map.of("parent", "Children of one run", "automation", "Of one automation", "object", "That changed one object")
                .forEach((name, words) -> {
                    if (!get(name).isEmpty())
                        chips.add(Components.pressable(
                                "chip accent",
                                () -> {
                                    chips.setVisible(false);
                                    change(name, "");
                                },
                                new Span(words),
                                new Icon("x")));
                });
        chips.setVisible(chips.getComponentCount() > 0);
        return chips;
    }

    Component reason() {
        return choice(
                "terminationReason",
                "Any termination reason",
                Stream.of(TerminationReason.values()).map(Object::toString).toList(),
                TerminationReason::labelOf);
    }

    Component rehearsals() {
        return choice(
                "rehearsal",
                "All runs",
                List.of("false", "true"),
                only -> only.equals("true") ? "Rehearsals" : "Real runs");
    }

    /** @param standard the period that holds when none is chosen, if any */
    Component period(Overview.@Nullable Period standard) {
        UnaryOperator<String> words = period -> PERIODS.getOrDefault(period, "Any time");
        return choice(
                "period",
                words.apply(String.valueOf(standard)),
                Stream.of(Overview.Period.values())
                        .filter(one -> one != standard)
                        .map(Object::toString)
                        .toList(),
                words);
    }

    private Select<String> choice(String name, String any, Collection<String> options, UnaryOperator<String> words) {
        List<String> items = Stream.of(List.of(""), options, List.of(get(name)))
                .flatMap(Collection::stream)
                .distinct()
                .toList();
        Select<String> select = Components.select(Texts.label(name), items, get(name), value -> change(name, value));
        select.setItemLabelGenerator(value -> value.isEmpty() ? any : words.apply(value));
        select.setClassName("set", !get(name).isEmpty());
        select.addValueChangeListener(change -> select.setClassName("set", !"".equals(change.getValue())));
        return select;
    }
}
