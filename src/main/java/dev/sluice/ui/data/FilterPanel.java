package dev.sluice.ui.data;

import com.vaadin.flow.component.html.Div;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** A filter for the grid. While it is incomplete, the last valid filter stays in force. */
final class FilterPanel extends Div {
    private record Settings(Conditions filter) {}

    private final UnsavedDocument typed;
    private final Supplier<DirectObjects> objects;
    private final Runnable changed;
    private JsonNode conditions = Json.array();

    FilterPanel(DataClass dataClass, Schema schema, Supplier<DirectObjects> objects, Runnable changed) {
        this.changed = changed;
        this.objects = objects;
        typed = new UnsavedDocument(Json.object(), schema, this::read) {
            @Override
            public Optional<ObjectClass> subjectAt(String place) {
                return Optional.of(dataClass.definition());
            }
        };
        var form = new Form(typed, made -> made.sections(Settings.class, "", _ -> true));
        form.rebuild();
        setClassName("filter-panel");
        setVisible(false);
        add(form);
    }

    JsonNode conditions() {
        return conditions;
    }

    private void read() {
        JsonNode filter = typed.document().path("filter");
        try {
            objects.get().requireMayRead(filter);
            typed.show(List.of());
            conditions = filter.deepCopy();
            changed.run();
        } catch (Failure wrong) {
            typed.show(
                    wrong.problems().isEmpty()
                            ? List.of(new Problem("/filter", wrong.getMessage()))
                            : wrong.problems());
        }
    }
}
