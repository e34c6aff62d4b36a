package dev.sluice.ui.data;

import com.vaadin.flow.component.html.Div;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.ui.form.Edited;
import dev.sluice.ui.form.Form;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.filter.FilterReader;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A filter for the grid. While it is half filled in, the last whole one holds. */
final class FilterPanel extends Div implements Edited {
    private record Settings(Conditions filter) {}

    private final ObjectNode document = Json.object();
    private final ClassTable table;
    private final Schema schema;
    private final Runnable changed;
    private JsonNode conditions = Json.array();
    private List<Problem> problems = List.of();

    FilterPanel(ClassTable table, Schema schema, Runnable changed) {
        this.table = table;
        this.schema = schema;
        this.changed = changed;
        var form = new Form(this, made -> made.sections(Settings.class, "", _ -> true));
        form.rebuild();
        setClassName("filter-panel");
        setVisible(false);
        add(form);
    }

    JsonNode conditions() {
        return conditions;
    }

    @Override
    public void put(String place, @Nullable JsonNode value) {
        Json.put(document, place, value);
        try {
            FilterReader.of(schema.vocabulary(table.definition())).filter(document.path("filter"), "/filter");
            problems = List.of();
            conditions = document.path("filter").deepCopy();
            changed.run();
        } catch (Failure wrong) {
            problems = wrong.problems();
        }
    }

    @Override
    public JsonNode document() {
        return document;
    }

    @Override
    public List<Problem> problems() {
        return problems;
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public Optional<ObjectClass> subjectAt(String place) {
        return Optional.of(table.definition());
    }
}
