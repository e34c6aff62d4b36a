package dev.sluice.ui.batches;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import dev.sluice.access.User;
import dev.sluice.batch.Batch;
import dev.sluice.batch.NewBatch;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.data.sheet.Upload;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.ui.data.ColumnEntry;
import dev.sluice.ui.data.ImportQuestions;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A sheet as a batch's rows: it shows how the file would be read, and lets its columns be matched to params. */
final class SheetSource implements BatchSource {
    private record Target(NewBatch wanted, DirectObjects columns) {}

    private final BatchDialog.Factory services;
    private final Runnable changed;
    private final FilePicker picker = new FilePicker(Upload.MAX_MB);
    private final UnsavedDocument hints = new UnsavedDocument(Json.object(), new Schema(List.of()), this::preview);
    private final ImportQuestions questions = new ImportQuestions(hints);
    private final Div columns = div("list columns");
    private final Div findings = div("stack");
    private final Div fields = div("stack importing", picker, columns, findings, questions);

    private @Nullable Target target;
    private @Nullable List<String> matched;
    private @Nullable BackgroundTask previewing;

    SheetSource(BatchDialog.Factory services, Runnable changed) {
        this.services = services;
        this.changed = changed;
        picker.onPicked(() -> {
            questions.forgetFile();
            preview();
        });
        picker.onRemoved(this::preview);
        clear();
    }

    @Override
    public Component fields() {
        return fields;
    }

    @Override
    public boolean canFeed(Action action) {
        return !ArgumentReader.names(action).isEmpty();
    }

    @Override
    public void feed(NewBatch wanted, FlowContext context) {
        target = new Target(wanted, services.starter().columns(services.caller(), context));
        hints.document().asObject().remove(List.of("columns", "ignore", "matchBy"));
        matched = null;
        preview();
    }

    @Override
    public Optional<List<String>> params() {
        return Optional.ofNullable(matched);
    }

    @Override
    public Supplier<Batch> starting(User caller, NewBatch wanted) {
        UI ui = UI.getCurrent();
        JsonNode given = hints.document().deepCopy();
        return () -> picker.read((about, content) -> {
            try (var file = new Upload(content)) {
                return services.starter()
                        .ofSheet(caller, wanted, about.fileName(), file, Shapes.read(ImportHints.class, given));
            } catch (Failure refused) {
                // A cell far down the sheet may raise a question that its first rows did not.
                var _ = ui.access(() -> questions.showFor(refused.problems()));
                throw refused;
            }
        });
    }

    private void clear() {
        Stream.of(columns, findings).forEach(Div::removeAll);
        Stream.of(columns, questions).forEach(part -> part.setVisible(false));
    }

    private void preview() {
        if (previewing != null) previewing.stop();
        Target chosen = target;
        if (chosen == null || !picker.hasFile()) {
            clear();
            matched = null;
            changed.run();
            return;
        }

        User caller = services.caller();
        JsonNode given = hints.document().deepCopy();
        findings.removeAll();
        findings.add(Components.notice("", "loader-circle", "Reading the file…"));
        previewing = BackgroundTask.load(
                findings,
                () -> picker.read((_, content) -> read(caller, chosen, content, given)),
                found -> {
                    questions.offerSheets(found.sheets());
                    show(found.preview(), chosen.columns());
                },
                refused -> show(ImportPreview.refused(refused), chosen.columns()));
    }

    private record Found(List<String> sheets, ImportPreview preview) {}

    private Found read(User caller, Target chosen, InputStream content, JsonNode given) throws IOException {
        try (var file = new Upload(content)) {
            ImportPreview preview;
            try {
                preview = services.starter()
                        .preview(caller, chosen.wanted(), file, Shapes.read(ImportHints.class, given));
            } catch (Failure refused) {
                preview = ImportPreview.refused(refused);
            }
            return new Found(
                    Failure.attempt(() -> Uncheck.get(file::sheetNames)).orElse(List.of()), preview);
        }
    }

    private void show(ImportPreview found, DirectObjects params) {
        clear();
        questions.setVisible(true);
        questions.showFor(found.problems());
        List<String> names = Named.names(params.dataClass().definition().properties());
        found.columns().forEach(column -> columns.add(new ColumnEntry(column, "Param", names, params, hints)));
        columns.setVisible(!found.columns().isEmpty());
        matched = found.columns().stream()
                .filter(column -> !column.ignored())
                .flatMap(column -> Stream.ofNullable(column.property()))
                .toList();
        changed.run();

        boolean hasUnmatched =
                found.columns().stream().anyMatch(column -> column.property() == null && !column.ignored());
        if (hasUnmatched
                && found.problems().stream().noneMatch(problem -> problem.code() == Problem.Code.NEEDS_ENCODING))
            findings.add(Components.notice(
                    "", "info", "For each column, choose a param or “Leave it out”. The results have it either way."));
        else if (found.problems().isEmpty())
            findings.add(
                    Components.notice("success", "circle-check", Texts.count(found.rows(), "row") + " to rehearse"));
        else
            found.problems().stream()
                    .limit(3)
                    .forEach(problem ->
                            findings.add(Components.notice("danger", "circle-exclamation-point", problem.message())));
    }
}
