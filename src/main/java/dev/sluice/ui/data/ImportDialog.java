package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Kit.caption;

import com.vaadin.flow.component.notification.Notification;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sheet.Hints;
import dev.sluice.data.sheet.Import;
import dev.sluice.ui.form.Edited;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Imports a spreadsheet. If the file is refused, it stays chosen, so that a hint can be given and the import tried again. */
final class ImportDialog implements Edited {
    private final ObjectNode hints = Json.object();
    private final Schema schema = new Schema(List.of());

    private ImportDialog() {}

    static void open(Supplier<DirectObjects> objects, Runnable imported) {
        var dialog = new ImportDialog();
        var picker = new FilePicker(Import.MAX_MB);
        var form = new Form(
                dialog,
                made -> List.of(made.section("If the file is ambiguous", Shapes.settings(Hints.class), "", true)));
        form.rebuild();
        ClassTable table = objects.get().table();
        String columns =
                "CSV or xlsx with a header row of these, in any case: %s. If any row is wrong, none is imported."
                        .formatted(
                                String.join(", ", Named.names(table.definition().properties())));
        new Modal("Import into " + table.name(), caption(Texts.shorten(columns, 500)), picker, form)
                .offering("Import", () -> {
                    long rows = picker.read((_, content) ->
                            Import.from(content, objects.get(), Shapes.read(Hints.class, dialog.hints)));
                    Notification.show(
                            "Imported " + Texts.count(rows, "row"), 4_000, Notification.Position.BOTTOM_CENTER);
                    imported.run();
                })
                .open();
    }

    @Override
    public JsonNode document() {
        return hints;
    }

    @Override
    public void put(String place, @Nullable JsonNode value) {
        Json.put(hints, place, value);
    }

    @Override
    public List<Problem> problems() {
        return List.of();
    }

    @Override
    public Schema schema() {
        return schema;
    }
}
