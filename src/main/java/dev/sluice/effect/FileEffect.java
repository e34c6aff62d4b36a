package dev.sluice.effect;

import static java.util.stream.Collectors.joining;

import dev.sluice.access.TimeZones;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.FileContent;
import dev.sluice.data.Query;
import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.data.sheet.SheetFile;
import dev.sluice.data.sheet.SheetObjects;
import dev.sluice.data.text.Markdown;
import dev.sluice.data.text.PdfWriter;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import dev.sluice.value.shape.ShapeWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.function.IOBiFunction;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * Reads or makes a file. A file's bytes are in no journal, and those of a workbook or a PDF differ each time, so a replay compares what
 * was asked for and takes the recorded result.
 *
 * @param file its name
 * @param request all else that the result depends on
 */
public record FileEffect<A>(String name, String file, JsonNode request, Work<A> work)
        implements BuiltInEffect<A>, Effect.ReadOnly<A> {
    @FunctionalInterface
    interface Work<A> {
        A with(ServerContext server) throws IOException;
    }

    @FunctionalInterface
    public interface Reading<A> {
        /** @param zone the caller's or the installation's, if either has been chosen */
        A of(FileContent file, Optional<ZoneId> zone) throws IOException;
    }

    public static <A> FileEffect<A> reading(
            DataClass files, TrackedObject file, JsonNode settings, Reading<A> reading) {
        return of(
                file,
                settings,
                server -> reading.of(
                        file.streamedContent(files, server.data()),
                        server.service(TimeZones.class).chosenFor(server.caller())));
    }

    /** @param firstId see {@link SheetObjects} */
    public record Import(DataClass files, DataClass into, ImportHints hints, UUID firstId) {
        public FileEffect<List<SheetObjects.NewObject>> all(TrackedObject file) {
            return reading(file, 0, (sheet, content) -> sheet.all(content, DataSourceAccess.MAX_OBJECTS));
        }

        public FileEffect<List<Bytes>> batches(TrackedObject file, int size) {
            return reading(file, size, (sheet, content) -> sheet.batches(content, size));
        }

        public FileEffect<List<SheetObjects.NewObject>> ofBatch(TrackedObject batch) {
            return reading(batch, 0, (sheet, content) -> sheet.ofBatch(content.content()));
        }

        private <A> FileEffect<A> reading(
                TrackedObject file, int batch, IOBiFunction<SheetObjects, FileContent, A> work) {
            return of(
                    file,
                    Json.object().put("class", into.name()).put("batch", batch).set("hints", ShapeWriter.write(hints)),
                    server -> work.apply(
                            new SheetObjects(objects(into, server), hints, ValueReader.of(server.data()), firstId),
                            file.streamedContent(files, server.data())));
        }
    }

    private static <A> FileEffect<A> of(TrackedObject file, JsonNode settings, Work<A> work) {
        return new FileEffect<>(
                "file reading",
                file.object().path("name").stringValue(),
                Json.object().put("id", file.id()).set("settings", settings),
                work);
    }

    public static FileEffect<FileContent> sheet(String name, SheetFile sheet, boolean withByteOrderMark) {
        return making(name, List.of(sheet.source(), withByteOrderMark), _ -> sheet.write(name, withByteOrderMark));
    }

    /** @param personal the properties that were left out as nobody has named them */
    public record Exported(FileContent file, long rows, List<String> personal) {}

    /** See {@link SheetExport}. */
    public static FileEffect<Exported> export(
            String name, Query query, List<String> columns, Map<String, String> matchBy, boolean withByteOrderMark) {
        ObjectClass.requireFileName(name);
        SheetExport.Format format = SheetExport.Format.ofFile(name);
        JsonNode request = EffectDescriptions.objects(query)
                .put("byteOrderMark", withByteOrderMark)
                .set("columns", Json.of(columns))
                .set("matchBy", Json.of(matchBy));
        return new FileEffect<>("export", name, request, server -> {
            Spool content = FileContent.spool();
            DirectObjects objects = objects(query.from(), server);
            // A file may go on to an agent, so personal data is in it only where the builder has asked for it.
            List<Property> unasked = columns.isEmpty() ? SheetExport.readableColumns(objects) : List.of();
            List<String> personal = Named.names(
                    unasked.stream().filter(column -> column.gdpr() != null).toList());
            List<String> others = Named.names(
                    unasked.stream().filter(column -> column.gdpr() == null).toList());
            long rows = new SheetExport(
                            objects,
                            columns.isEmpty() ? others : columns,
                            matchBy,
                            reader -> server.bulkData().forEachPage(query, reader))
                    .write(content, format, withByteOrderMark);
            return new Exported(new FileContent(name, format.mediaType.split(";", 2)[0], content), rows, personal);
        });
    }

    private static DirectObjects objects(DataClass of, ServerContext server) {
        return server.service(DataGate.class)
                .forFlow(server.caller(), server.flow().catalog().schema(), of);
    }

    public static FileEffect<FileContent> pdf(String name, Markdown markdown) {
        return making(
                name,
                markdown,
                server -> PdfWriter.write(
                        name, markdown, server.service(Settings.class).pdfFont()));
    }

    private static FileEffect<FileContent> making(String name, Object from, Work<FileContent> work) {
        ObjectClass.requireFileName(name);
        return new FileEffect<>(
                "file making", name, Json.object().put("content", EffectDescriptions.digestOfJson(from)), work);
    }

    @Override
    public JsonNode describe() {
        return Json.object().put("file", file).setAll(request.asObject());
    }

    @Override
    public A perform(ServerContext server) {
        try {
            return work.with(server);
        } catch (Failure failure) {
            if (!Set.of(Failure.VALIDATION, Failure.LIMIT, Failure.TOO_LARGE).contains(failure.code())) throw failure;
            // A flow has one code for what is too large, and its errors have no paths.
            List<Problem> problems =
                    failure.asProblems().stream().map(Problem::withApiAdvice).toList();
            throw new Failure(new Failure.Info(
                    failure.code().equals(Failure.VALIDATION) ? Failure.VALIDATION : Failure.LIMIT,
                    file + ": "
                            + problems.stream().limit(5).map(Problem::message).collect(joining(" ")),
                    null,
                    Json.object()
                            .set(
                                    "problems",
                                    Json.of(problems.stream()
                                            .map(FileEffect::detail)
                                            .toList())),
                    null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @param problem its path is its row and its column, where it has them */
    private static JsonNode detail(Problem problem) {
        JsonPointer path = JsonPointer.compile(problem.path());
        return path.mayMatchElement()
                ? Json.object()
                        .put("row", path.getMatchingIndex())
                        .put(
                                "column",
                                path.tail().matches() ? null : path.tail().getMatchingProperty())
                        .put("message", problem.message())
                : Json.object().putNull("row").putNull("column").put("message", problem.message());
    }
}
