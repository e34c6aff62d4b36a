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
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.data.sheet.ImportResult;
import dev.sluice.data.sheet.SheetImport;
import dev.sluice.data.sheet.Upload;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Imports a spreadsheet: it shows how the file would be read, lets its columns be matched, and follows the import. */
final class ImportDialog {
    private final DataView.Services services;
    private DirectObjects objects;
    private final FilePicker picker = new FilePicker(Upload.MAX_MB);
    private final UnsavedDocument hints = new UnsavedDocument(Json.object(), new Schema(List.of()), this::preview);
    private final Div preview = div("stack");
    private final ImportQuestions questions = new ImportQuestions(hints);
    private final Div columns = div("list columns");
    private final Div findings = div("stack");
    private final Div existing = div("stack");
    private final Div progress = div("stack");
    private final NativeButton start;
    private final Modal modal;
    private @Nullable BackgroundTask previewing;

    /** @param classChanged is given the class's name as this closes, if properties have been added */
    ImportDialog(DataView.Services services, DirectObjects objects, Runnable imported, Consumer<String> classChanged) {
        this.services = services;
        this.objects = objects;
        questions.setVisible(false);
        // The column matches are kept, as the next file is usually a corrected copy of the last.
        picker.onPicked(() -> {
            questions.forgetFile();
            preview();
        });
        modal = new Modal(
                        "Import into " + objects.dataClass().name(),
                        caption("CSV or xlsx with a header row. If any row is wrong, none is imported."),
                        picker,
                        columns,
                        existing,
                        findings,
                        questions,
                        preview,
                        progress)
                .wide();
        modal.body().addClassName("importing");
        start = primary("Import", "", () -> modal.attempt(() -> start(imported)));
        modal.getFooter().add(button("Cancel", "", modal::close), start);
        modal.askingBeforeDiscard(() -> start.isEnabled()
                ? "Nothing has been imported yet."
                : "The import is still running. Discard cancels it, and no row is imported.");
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
        Supplier<List<String>> sheets = reading((file, _) -> file.sheetNames());
        if (!questions.isVisible()) findings.add(Components.notice("", "loader-circle", "Reading the file…"));
        previewing = BackgroundTask.start(findings, background -> {
            try {
                ImportPreview found = read.get();
                background.show(() -> show(found));
            } catch (Failure refused) {
                background.show(() -> show(ImportPreview.refused(refused)));
            }
            Failure.attempt(sheets).ifPresent(names -> background.show(() -> questions.offerSheets(names)));
        });
    }

    private void show(ImportPreview found) {
        modal.attempt(() -> Stream.of(columns, existing, findings, preview).forEach(Div::removeAll));
        questions.setVisible(true);
        questions.showFor(found.problems());
        List<String> writable = Named.names(objects.properties(objects.dataClass(), Grant.Operation.CREATE).stream()
                .filter(one -> !one.readOnly())
                .toList());
        found.columns().forEach(column -> columns.add(new ColumnEntry(column, "Property", writable, objects, hints)));
        List<String> names = found.columns().stream()
                .filter(column -> !column.ignored())
                .flatMap(column -> Stream.ofNullable(column.property()).filter(objects.dataClass()::isWritable))
                .toList();
        offerUpdating(names);
        List<ImportPreview.Column> unmatched = found.columns().stream()
                .filter(column -> column.property() == null && !column.ignored())
                .toList();
        if (!unmatched.isEmpty()
                && found.problems().stream().noneMatch(problem -> problem.code() == Problem.Code.NEEDS_ENCODING)) {
            findings.add(Components.notice("", "info", "Choose a property for each column, or leave it out."));
            if (objects.dataClass().isEditedBy(services.caller()))
                findings.add(div("", button("Add these to the class", "plus", () -> addToClass(unmatched))));
            return;
        }
        found.problems().stream()
                .limit(3)
                .forEach(problem ->
                        findings.add(Components.notice("danger", "circle-exclamation-point", problem.message())));
        if (found.problems().isEmpty()) preview.add(firstRows(found, names));
    }

    /** By any unique property that has a column. */
    private void offerUpdating(List<String> names) {
        String chosen = hints.document().path("upsertBy").stringValue("");
        Stream<String> unique =
                names.stream().filter(name -> objects.dataClass().writable(name).unique());
        List<String> options = Stream.of(Stream.of(""), unique, Stream.of(chosen))
                .flatMap(some -> some)
                .distinct()
                .toList();
        if (options.size() == 1 || !objects.may(Grant.Operation.UPDATE) || !objects.may(Grant.Operation.READ)) return;
        Select<String> select = Components.select(
                "Existing objects",
                options,
                chosen,
                key -> hints.put("/upsertBy", key.isEmpty() ? null : Json.of(key)));
        select.setLabel("Existing objects");
        select.setItemLabelGenerator(
                key -> key.isEmpty() ? "Leave them, and add every row" : "Update the one with the same " + key);
        select.setWidthFull();
        existing.add(select);
    }

    private void offerUpdatingBy(Problem taken) {
        if (existing.getComponentCount() == 0 || hints.document().has("upsertBy")) return;
        String key = taken.path().replaceFirst(".*/", "");
        findings.removeAll();
        findings.add(div(
                "", button("Update the existing ones by " + key, "", () -> hints.put("/upsertBy", Json.of(key)))));
    }

    private Div firstRows(ImportPreview found, List<String> names) {
        ReferenceLabels labels = services.labels().create();
        labels.load(objects.dataClass(), found.first());
        String title = Texts.count(found.rows(), "row") + " to import";
        if (hints.document().has("upsertBy"))
            title += found.rows() > ImportPreview.CHECKED
                    ? ". Of the first %,d, %,d update an object".formatted(ImportPreview.CHECKED, found.updates())
                    : ": %,d new, %,d to update".formatted(found.rows() - found.updates(), found.updates());
        return Components.table(
                title + (found.rows() > found.first().size() ? ". These are the first:" : ""),
                names,
                found.first().stream()
                        .map(row -> names.stream()
                                .map(name -> Texts.shorten(
                                        labels.shown(objects.dataClass().writable(name), row.path(name)), 40))
                                .toList())
                        .toList());
    }

    private void addToClass(List<ImportPreview.Column> unmatched) {
        ClassDialog.open(services, objects.dataClass(), ProposedProperties.of(objects.dataClass(), unmatched), name -> {
            if (name.isEmpty()) UI.getCurrent().getPage().reload();
            else
                objects = services.data()
                        .directly(
                                services.caller(), services.catalog().snapshot().schema(), name);
            preview();
        });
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
        Supplier<ImportResult> work = reading((file, given) -> SheetImport.from(file, objects, given, (rows, of) -> {
            if (!running.join().isActive()) throw Failure.conflict("The import was cancelled.");
            running.join().show(() -> {
                bar.setIndeterminate(false);
                bar.setValue((double) rows / of);
                words.setText("%,d of %s. Cancel imports none.".formatted(rows, Texts.count(of, "row")));
            });
        }));
        running.complete(BackgroundTask.start(progress, background -> {
            try {
                ImportResult done = work.get();
                background.show(() -> {
                    Components.toast("Imported " + Texts.count(done.imported(), "row")
                            + (done.updated() == 0
                                    ? ""
                                    : ": %,d new, %,d updated".formatted(done.created(), done.updated())));
                    modal.close();
                    imported.run();
                });
            } catch (Failure refused) {
                background.show(() -> {
                    questions.showFor(refused.problems());
                    refused.problems().stream()
                            .filter(one -> one.code() == Problem.Code.TAKEN)
                            .findFirst()
                            .ifPresent(this::offerUpdatingBy);
                    modal.refuse(refused);
                });
            } finally {
                background.show(() -> {
                    progress.removeAll();
                    start.setEnabled(true);
                });
            }
        }));
    }
}
