package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.progressbar.ProgressBar;
import com.vaadin.flow.component.select.Select;
import dev.sluice.catalog.httptool.HttpTool;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.data.sheet.SheetImport;
import dev.sluice.data.sheet.Upload;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Imports a spreadsheet: it shows how the file would be read, lets its columns be matched, and follows the import. */
final class ImportDialog {
    private static final String LEFT_OUT = "Leave it out";

    private final DataView.Services services;
    private DirectObjects objects;
    private final FilePicker picker = new FilePicker(Upload.MAX_MB);
    private final UnsavedDocument hints = new UnsavedDocument(Json.object(), new Schema(List.of()), this::preview);
    private final Div preview = div("stack");
    private final Div progress = div("stack");
    private final NativeButton start;
    private final Modal modal;
    private @Nullable BackgroundTask previewing;

    /** @param classChanged is given the class's name as this closes, if properties have been added */
    ImportDialog(DataView.Services services, DirectObjects objects, Runnable imported, Consumer<String> classChanged) {
        this.services = services;
        this.objects = objects;
        List<Setting> asked = Shapes.settings(ImportHints.class).stream()
                .filter(Setting::optional)
                .toList();
        var form = new Form(hints, made -> List.of(made.section("If the file is ambiguous", asked, "", true)));
        form.rebuild();
        // The column matches are kept, as the next file is usually a corrected copy of the last.
        picker.onPicked(this::preview);
        modal = new Modal(
                        "Import into " + objects.dataClass().name(),
                        caption("CSV or xlsx with a header row. If any row is wrong, none is imported."),
                        picker,
                        preview,
                        form,
                        progress)
                .wide();
        start = primary("Import", "", () -> modal.attempt(() -> start(imported)));
        modal.getFooter().add(button("Cancel", "", modal::close), start);
        modal.addOpenedChangeListener(change -> {
            if (!change.isOpened() && !this.objects.equals(objects))
                classChanged.accept(this.objects.dataClass().name());
        });
    }

    void open() {
        modal.open();
    }

    /** Copies the hints now, so that the file can be read with them on another thread. */
    private <T> Supplier<T> reading(IOBiFunction<Upload, ImportHints, T> work) {
        JsonNode given = hints.document().deepCopy();
        return () -> picker.read((_, content) -> {
            try (var file = new Upload(content)) {
                return work.apply(file, Shapes.read(ImportHints.class, given));
            }
        });
    }

    private void preview() {
        if (previewing != null) previewing.stop();
        if (!picker.hasFile()) return;
        Supplier<ImportPreview> read = reading((file, given) -> SheetImport.preview(file, objects, given));
        if (preview.getComponentCount() == 0) preview.add(Components.notice("", "loader-circle", "Reading the file…"));
        previewing = BackgroundTask.start(preview, background -> {
            try {
                ImportPreview found = read.get();
                background.show(() -> show(found));
            } catch (Failure refused) {
                background.show(() -> show(
                        new ImportPreview(0, List.of(), 0, List.of(), List.of(new Problem("", refused.getMessage())))));
            }
        });
    }

    private void show(ImportPreview found) {
        modal.attempt(preview::removeAll);
        Div columns = div("list columns");
        found.columns()
                .forEach(column -> columns.add(div(
                        "entry",
                        Components.titled(column.name(), column.sample()),
                        new Icon("arrow-right"),
                        matching(column))));
        preview.add(columns);
        List<ImportPreview.Column> unmatched = found.columns().stream()
                .filter(column -> column.property() == null && !column.ignored())
                .toList();
        if (!unmatched.isEmpty()) {
            preview.add(Components.notice("", "info", "Choose a property for each column, or leave it out."));
            if (objects.dataClass().isEditedBy(services.caller()))
                preview.add(div("", button("Add these to the class", "plus", () -> addToClass(unmatched))));
            return;
        }
        found.problems().stream()
                .limit(3)
                .forEach(problem ->
                        preview.add(Components.notice("danger", "circle-exclamation-point", problem.message())));
        if (!found.problems().isEmpty()) return;
        List<String> names = found.columns().stream()
                .filter(column -> !column.ignored())
                .flatMap(column -> Stream.ofNullable(column.property()))
                .toList();
        preview.add(Components.table(
                Texts.count(found.rows(), "row") + " to import"
                        + (found.rows() > found.first().size() ? ". These are the first:" : ""),
                names,
                found.first().stream()
                        .map(row -> names.stream()
                                .map(name -> Texts.shorten(Json.spliced(row.path(name)), 40))
                                .toList())
                        .toList()));
    }

    private void addToClass(List<ImportPreview.Column> columns) {
        List<String> taken = new ArrayList<>(Named.names(objects.dataClass().allProperties()));
        List<JsonNode> proposed = new ArrayList<>();
        for (ImportPreview.Column column : columns) {
            taken.add(HttpTool.nameFor(camelCase(column.name()), taken));
            proposed.add(Json.object()
                    .put("name", taken.getLast())
                    .put("label", column.name())
                    .put("type", likelyType(column.sample()).toString()));
        }
        ClassDialog.open(services, objects.dataClass(), proposed, name -> {
            if (name.isEmpty()) UI.getCurrent().getPage().reload();
            else
                objects = services.data()
                        .directly(
                                services.caller(), services.catalog().snapshot().schema(), name);
            preview();
        });
    }

    private static String camelCase(String words) {
        return StringUtils.uncapitalize(
                Stream.of(words.split("\\s+")).map(StringUtils::capitalize).collect(Collectors.joining()));
    }

    /** From one cell, so it is only a proposal. Digits after a leading zero are a code, and not a number. */
    private static Type likelyType(String cell) {
        if (cell.matches("-?(0|[1-9]\\d{0,8})([.,]\\d+)?")) return Type.DECIMAL;
        if (cell.matches("\\d{4}-\\d\\d-\\d\\d")) return Type.DATE;
        return cell.matches("(?i)true|false") ? Type.BOOLEAN : Type.STRING;
    }

    private Select<String> matching(ImportPreview.Column column) {
        List<String> options = Stream.concat(
                        Named.names(objects.dataClass().definition().properties()).stream(), Stream.of(LEFT_OUT))
                .toList();
        Select<String> select = Components.select(
                "Property for " + column.name(), options, column.ignored() ? LEFT_OUT : column.property(), chosen -> {
                    ObjectNode document = hints.document().asObject();
                    document.withArrayProperty("ignore").removeIf(Json.of(column.name())::equals);
                    if (chosen.equals(LEFT_OUT))
                        document.withArrayProperty("ignore").add(column.name());
                    hints.put(
                            Json.pointer("/columns", column.name()), chosen.equals(LEFT_OUT) ? null : Json.of(chosen));
                });
        select.setPlaceholder("Choose…");
        return select;
    }

    private void start(Runnable imported) {
        if (!picker.hasFile()) throw Failure.validation("Choose a file first, and let it finish uploading.");
        var bar = new ProgressBar();
        Span words = caption("Reading the file…");
        bar.setIndeterminate(true);
        bar.getElement().setAttribute("aria-label", "Import");
        progress.add(bar, words);
        start.setEnabled(false);
        var running = new CompletableFuture<BackgroundTask>();
        Supplier<Long> work = reading((file, given) -> SheetImport.from(file, objects, given, (rows, of) -> {
            if (!running.join().isActive()) throw Failure.conflict("The import was cancelled.");
            running.join().show(() -> {
                bar.setIndeterminate(false);
                bar.setValue((double) rows / of);
                words.setText("%,d of %s. Cancel imports none.".formatted(rows, Texts.count(of, "row")));
            });
        }));
        running.complete(BackgroundTask.start(progress, background -> {
            try {
                long rows = work.get();
                background.show(() -> {
                    Components.toast("Imported " + Texts.count(rows, "row"));
                    modal.close();
                    imported.run();
                });
            } catch (Failure refused) {
                background.show(() -> modal.refuse(refused));
            } finally {
                background.show(() -> {
                    progress.removeAll();
                    start.setEnabled(true);
                });
            }
        }));
    }
}
