package dev.sluice.ui.form;

import dev.sluice.data.classes.Schema;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A document that is only on the screen until a button takes it. */
public class UnsavedDocument implements FormDocument {
    private final JsonNode document;
    private final Schema schema;
    private final Runnable changed;
    private List<Problem> problems = List.of();

    public UnsavedDocument(JsonNode document, Schema schema, Runnable changed) {
        this.document = document;
        this.schema = schema;
        this.changed = changed;
    }

    /** Each stays until its field is changed. */
    public void show(List<Problem> found) {
        problems = found;
    }

    @Override
    public void put(String place, @Nullable JsonNode value) {
        JsonEdits.put(document, place, value);
        problems =
                problems.stream().filter(problem -> !problem.isAtOrUnder(place)).toList();
        changed.run();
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
}
