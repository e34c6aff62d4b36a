package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.batch.Batch;
import dev.sluice.batch.BatchResults;
import dev.sluice.batch.BatchReview;
import dev.sluice.batch.BatchRow;
import dev.sluice.batch.BatchStarter;
import dev.sluice.batch.Batches;
import dev.sluice.batch.NewBatch;
import dev.sluice.batch.ObjectRows;
import dev.sluice.data.Criteria;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.data.sheet.Upload;
import dev.sluice.server.BufferedDownload;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** Rehearsing an action for each row of a sheet or a class, and reviewing, committing and undoing those rows. */
@RestController
@RequestMapping("/api/v1")
record BatchRoutes(BatchStarter starter, Batches batches, BatchReview review, BatchResults results) {
    private static final String START = "/flows/{flow}/actions/{action}/batches";
    private static final String VERSION = "version: draft runs the draft. Without it, the published version runs";
    private static final String PARAMS = "params: Those that are the same for every row, as JSON";
    private static final String AT_ONCE = "atOnce: How many rows are rehearsed at a time";
    private static final String NAME = "name: What the batch calls the sheet";

    record OfObjects(
            @Key("class") String objectClass,

            @Help("Which objects. Without it, all that you may read.") @Default("[]")
            JsonNode filter,

            @Default("[]") JsonNode sort,

            @Help("Words, or their starts, that searchable properties must have.") @Nullable
            String fullText,

            @Help(
                    "Gets the object: a json param, a reference or an input data source. It can be left out where only one fits.")
            @Nullable
            String param,

            @Help("Those that are the same for every row.") @Default("{}")
            JsonNode params,

            @Help("How many rows are rehearsed at a time.")
            @Range(min = 1, max = NewBatch.MAX_AT_ONCE)
            @Default("" + NewBatch.USUAL_AT_ONCE)
            int atOnce) {}

    record Shown(@Help("Which rows.") @Default("all") BatchRow.Selection only) {}

    record Ticks(
            boolean ticked,
            @Help("The rows' numbers. Give this or only.") List<Integer> rows,

            @Help("Which rows. Those that failed or met a conflict are ticked only by failed or conflict.")
            BatchRow.@Nullable Selection only) {}

    record Agreed(
            @Help("If another number of rows is ticked, none is committed.") @Range @Nullable
            Integer expected) {}

    @Doc(value = "Starts rehearsing an action for each object of a class that matches", query = VERSION)
    @PostMapping(START)
    @ResponseStatus(HttpStatus.CREATED)
    Batch ofObjects(
            User caller,
            @PathVariable String flow,
            @PathVariable String action,
            @Body OfObjects wanted,
            HttpServletRequest request) {
        return starter.ofObjects(
                caller,
                new NewBatch(flow, action, RunRoutes.isDraft(request), wanted.params(), wanted.atOnce()),
                new ObjectRows(
                        wanted.objectClass(),
                        new Criteria(wanted.filter(), wanted.sort(), requireNonNullElse(wanted.fullText(), "")),
                        wanted.param()));
    }

    @Doc(
            value = "Starts rehearsing an action for each row of a CSV or xlsx file. If any cell is wrong, none is run",
            body = {"text/csv", "application/octet-stream", "multipart/form-data"},
            query = {VERSION, PARAMS, AT_ONCE, NAME},
            queried = ImportHints.class)
    @PostMapping(START + "/sheet")
    @ResponseStatus(HttpStatus.CREATED)
    Batch ofSheet(User caller, @PathVariable String flow, @PathVariable String action, HttpServletRequest request)
            throws IOException {
        NewBatch wanted = inQuery(caller, flow, action, request);
        ImportHints hints = hints(request);
        try (Upload file = SheetRoutes.upload(request)) {
            return starter.ofSheet(
                    caller, wanted, requireNonNullElse(request.getParameter("name"), "A sheet"), file, hints);
        }
    }

    @Doc(
            value = "Says how a file would be read as an action's params, and runs nothing",
            body = {"text/csv", "application/octet-stream", "multipart/form-data"},
            query = {VERSION, PARAMS, AT_ONCE, NAME},
            queried = ImportHints.class)
    @PostMapping(START + "/sheet/preview")
    ImportPreview preview(
            User caller, @PathVariable String flow, @PathVariable String action, HttpServletRequest request)
            throws IOException {
        NewBatch wanted = inQuery(caller, flow, action, request);
        ImportHints hints = hints(request);
        try (Upload file = SheetRoutes.upload(request)) {
            return starter.preview(caller, wanted, file, hints).withApiAdvice();
        }
    }

    private NewBatch inQuery(User caller, String flow, String action, HttpServletRequest request) {
        String atOnce = requireNonNullElse(request.getParameter("atOnce"), String.valueOf(NewBatch.USUAL_AT_ONCE));
        var wanted = new NewBatch(
                flow,
                action,
                RunRoutes.isDraft(request),
                ObjectRoutes.inQuery("params", "{}", request),
                atOnce.matches("\\d{1,9}") ? Integer.parseInt(atOnce) : 0);
        starter.action(caller, wanted);
        return wanted;
    }

    private static ImportHints hints(HttpServletRequest request) {
        return SheetRoutes.hints(
                JsonBodies.query(request).without(List.of("version", "params", "atOnce", "name")), request);
    }

    @Doc("The caller's batches, or for an admin all, the newest first")
    @GetMapping("/batches")
    Page<Batch> list(User caller, Paging paging) {
        return batches.list(caller, paging.after(), paging.limit());
    }

    @Doc("A batch's progress, and its cost so far")
    @GetMapping("/batches/{batch}")
    Batch get(User caller, @PathVariable UUID batch) {
        return batches.get(caller, batch);
    }

    @Doc("Deletes a batch that is not under way. Its runs stay, and so does what was committed")
    @DeleteMapping("/batches/{batch}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable UUID batch) {
        batches.delete(caller, batch);
    }

    @Doc(value = "A batch's rows, each with its status, result and changes", queried = Shown.class)
    @GetMapping("/batches/{batch}/rows")
    Page<BatchRow> rows(User caller, @PathVariable UUID batch, Paging paging, HttpServletRequest request) {
        return review.rows(
                caller,
                batch,
                Shapes.read(Shown.class, JsonBodies.query(request).retain("only"))
                        .only(),
                paging.after(),
                paging.limit());
    }

    @Doc("Ticks rows for the next commit, or unticks them")
    @PatchMapping("/batches/{batch}/rows")
    Batch tick(User caller, @PathVariable UUID batch, @Body Ticks wanted) {
        BatchRow.Selection only = wanted.only();
        if (wanted.rows().isEmpty() == (only == null)) throw Failure.validation("Give either rows or only.");
        return only == null
                ? review.tick(caller, batch, wanted.rows(), wanted.ticked())
                : review.tick(caller, batch, only, wanted.ticked());
    }

    @Doc(
            "Begins to commit the ticked rows. A row that conflicts is left out, and says why. It sends no call that was held back")
    @PostMapping("/batches/{batch}/commit")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Batch commit(User caller, @PathVariable UUID batch, @Body Agreed agreed) {
        return review.commit(caller, batch, agreed.expected());
    }

    @Doc("Begins to undo the committed rows, the latest first")
    @PostMapping("/batches/{batch}/undo")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Batch undo(User caller, @PathVariable UUID batch) {
        return review.undo(caller, batch);
    }

    @Doc("Begins to rehearse the rows that failed, were cancelled or could not be committed once more")
    @PostMapping("/batches/{batch}/retry")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Batch retry(User caller, @PathVariable UUID batch) {
        return batches.retry(caller, batch);
    }

    @Doc("Stops the commit or the undo that is under way, or else the rehearsals")
    @PostMapping("/batches/{batch}/cancel")
    Batch cancel(User caller, @PathVariable UUID batch) {
        return batches.cancel(caller, batch);
    }

    @Doc(
            value = "Each row's cells, result, status and error, as CSV or a workbook",
            answer = "text/csv",
            query = "format: csv, which is the default, or xlsx")
    @GetMapping("/batches/{batch}/export")
    void export(User caller, @PathVariable UUID batch, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        SheetExport.Format format = Shapes.read(
                        SheetRoutes.ExportOptions.class,
                        JsonBodies.query(request).retain("format"))
                .format();
        Bytes file = BufferedDownload.of(out -> results.write(caller, batch, format, out));
        JsonBodies.asDownload("results." + format, response);
        JsonBodies.send(200, format.mediaType, file, response);
    }
}
