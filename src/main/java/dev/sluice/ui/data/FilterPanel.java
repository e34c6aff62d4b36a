package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.ui.form.Comparisons;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.form.FormResources;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.form.ValueField;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.FilterableProperties;
import dev.sluice.value.filter.PropertyPath;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A filter for the grid. While it is incomplete, the last valid filter stays in force. */
final class FilterPanel extends Div {
    private record Settings(Conditions filter) {}

    private final Supplier<DirectObjects> objects;
    private final FilterableProperties properties;
    private final ReferenceLabels labels;
    private final Consumer<JsonNode> changed;
    private final UnsavedDocument typed;
    private final Form form;
    private final ObjectWork checking;
    private final Div chips = div("row wrap filter-chips");

    /** @param first a valid filter */
    FilterPanel(
            Supplier<DirectObjects> objects,
            Schema schema,
            ReferenceLabels labels,
            JsonNode first,
            Consumer<JsonNode> changed) {
        this.changed = changed;
        this.objects = objects;
        this.labels = labels;
        DataClass dataClass = objects.get().dataClass();
        checking = new ObjectWork(dataClass, this);
        properties = schema.filterable(dataClass.definition());
        Schema readable = ReadableClasses.around(objects.get());
        ObjectClass definition = readable.get(dataClass.name()).definition();
        typed = new UnsavedDocument(Json.object().set("filter", first.deepCopy()), readable, this::read) {
            @Override
            public Optional<ObjectClass> subjectAt(String place) {
                return Optional.of(definition);
            }

            @Override
            public FormResources resources() {
                return new FormResources() {
                    @Override
                    public Optional<ValueField.References> references() {
                        return Optional.of(labels.references());
                    }
                };
            }
        };
        form = new Form(typed, made -> made.sections(Settings.class, "", _ -> true));
        showChips(first);
        form.rebuild();
        setClassName("filter-panel");
        setVisible(false);
        add(form);
    }

    /** The conditions that are in force. They belong where they are seen while this is closed. */
    Div chips() {
        return chips;
    }

    private void read() {
        JsonNode filter =
                typed.document().path("filter").missingAs(Json.array()).deepCopy();
        DirectObjects mine = objects.get();
        checking.run(
                () -> {
                    mine.check(new Criteria(filter, Json.array(), ""));
                    return filter;
                },
                valid -> {
                    showProblems(List.of());
                    showChips(valid);
                    changed.accept(valid);
                },
                // A value that has not been entered yet is no mistake.
                wrong -> showProblems(wrong.asProblems().stream()
                        .map(problem -> problem.path().isEmpty() ? problem.under("/filter") : problem)
                        .filter(problem -> !typed.document().at(problem.path()).isMissingNode())
                        .toList()));
    }

    private void showProblems(List<Problem> problems) {
        typed.show(problems);
        form.refresh();
    }

    private void showChips(JsonNode filter) {
        chips.removeAll();
        for (JsonNode condition : filter) {
            String words = Texts.shorten(describe(condition), 120);
            JsonNode others = Json.array()
                    .addAll(filter.valueStream()
                            .filter(other -> !other.equals(condition))
                            .toList());
            chips.add(div(
                    "filter-chip",
                    new Span(words),
                    iconButton(
                            "Remove " + words,
                            "x",
                            () -> form.setDocument(Json.object().set("filter", others.deepCopy())))));
        }
    }

    private String describe(JsonNode condition) {
        if (condition.has("any"))
            return condition.get("any").isEmpty()
                    ? "nothing"
                    : condition.get("any").valueStream().map(this::describe).collect(joining(" or "));
        PropertyPath path = PropertyPath.read(condition.path("property"), properties);
        String op = condition.path("op").stringValue();
        JsonNode value = op.endsWith("Empty") ? Json.array() : condition.path("value");
        labels.load(path.last(), Stream.of(value));
        String shown = Json.items(value).stream()
                .map(item -> labels.shown(path.last(), item))
                .collect(joining(", "));
        return "%s %s %s".formatted(path, Comparisons.label(op), shown).strip();
    }
}
