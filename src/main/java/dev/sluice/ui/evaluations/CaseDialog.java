package dev.sluice.ui.evaluations;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.flow.Action;
import dev.sluice.rehearsal.Evaluation;
import dev.sluice.rehearsal.Expectation;
import dev.sluice.ui.designer.DraftRunDialog;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One case of an evaluation: its params, and what must hold. */
final class CaseDialog {
    private CaseDialog() {}

    static void open(EvaluationsView.Services services, Action action, JsonNode earlier, Consumer<JsonNode> keep) {
        TextField name = Components.textField("Name", earlier.path("name").stringValue(), "");
        ValueFields params = DraftRunDialog.fields(services.labels().create(), action, earlier.path("params"));
        ObjectNode expect =
                earlier.has("expect") ? earlier.get("expect").deepCopy().asObject() : Json.object();
        // A form can't tell an empty list from none.
        var nothing = new Checkbox(
                "It must change nothing",
                expect.has("changes") && expect.get("changes").isEmpty());
        var form = new Form(
                new UnsavedDocument(expect, services.catalog().snapshot().schema(), () -> {}),
                made -> made.sections(Expectation.class, "", _ -> true));
        form.rebuild();
        Modal modal = new Modal("A case", name, params, new H3("What must hold"), form, nothing).wide();

        modal.withAction("Keep the case", () -> {
                    ObjectNode checks = expect.deepCopy();
                    if (nothing.getValue() && !checks.path("changes").isEmpty())
                        throw Failure.validation("It can't both change nothing and make those changes.");
                    if (nothing.getValue()) checks.putArray("changes");
                    else if (checks.path("changes").isEmpty()) checks.remove("changes");
                    JsonNode edited = Json.object()
                            .put("name", name.getValue().strip())
                            .set("params", params.values().removeNulls())
                            .set("expect", checks);
                    keep.accept(ShapeWriter.write(Shapes.read(Evaluation.Case.class, edited)));
                })
                .open();
    }
}
