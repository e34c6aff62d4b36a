package dev.sluice.data.sheet;

import dev.sluice.data.BulkAccess;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.Write;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Reads a CSV or xlsx file into a class, all rows or none. It is read from disk in batches, so its rows are never all in memory.
 */
public final class SheetImport {
    /** Is told how far an import has come. If it throws, nothing is imported. */
    @FunctionalInterface
    public interface Progress {
        void saved(long rows, long of);
    }

    private static final int BATCH_ROWS = 2_000;
    private static final int BATCH_CHARACTERS = 1_000_000;
    private static final int BATCH_VALUES = 40_000;
    /** What such a batch takes while it is saved. */
    private static final int BATCH_BYTES = 24 << 20;

    private final DirectObjects objects;
    private final SheetRows sheet;
    private final List<ReferenceColumn> references;
    private final @Nullable Upsert upsert;
    private final RowProblems problems = new RowProblems();
    private long planned;
    private long updated;

    private SheetImport(List<Sheet> sheets, DirectObjects objects, ImportHints hints) throws IOException {
        this.objects = objects;
        sheet = SheetRows.of(sheets, objects, hints);
        references = ReferenceColumn.allOf(objects, hints.matchBy());
        upsert =
                hints.upsertBy() == null ? null : new Upsert(objects.dataClass(), hints.upsertBy(), sheet.properties());
        // Taken now, as a transaction can't wait for memory, and a refusal half-way would waste the work.
        Memory.take(BATCH_BYTES);
    }

    /** Throws unless the caller may import here, which is best known before a large file is taken in. */
    public static void requirePossible(DirectObjects objects, ImportHints hints) {
        if (objects.dataClass().isFile())
            throw Failure.validation("%s is a file class, whose objects are uploaded one by one."
                    .formatted(objects.dataClass().name()));
        if (hints.upsertBy() == null || !objects.may(Grant.Operation.UPDATE)) objects.requireMayCreate();
    }

    public static ImportResult from(Upload file, DirectObjects objects, ImportHints hints, Progress progress)
            throws IOException {
        requirePossible(objects, hints);
        try (var _ = awaitTurn(objects)) {
            return file.read(hints, sheets -> new SheetImport(sheets, objects, hints).saveAll(progress));
        }
    }

    public static ImportPreview preview(Upload file, DirectObjects objects, ImportHints hints) throws IOException {
        requirePossible(objects, hints);
        try (var _ = awaitTurn(objects)) {
            return file.read(hints, sheets -> new SheetImport(sheets, objects, hints).preview(hints));
        }
    }

    private static LongWork.Turn awaitTurn(DirectObjects objects) {
        // It may wait long for its turn, and should not be sent away after that.
        Memory.account().waitFromNowOn();
        return LongWork.IMPORT.awaitTurnIn(objects.dataClass().database());
    }

    private ImportPreview preview(ImportHints hints) throws IOException {
        List<JsonNode> first = new ArrayList<>();
        List<String> properties = Named.names(objects.dataClass().definition().properties());
        List<Problem> found;
        try {
            sheet.scan(objects.dataClass());
            found = objects.inOneTransaction(data -> {
                ImportPlanner planner = planner(data);
                try (Stream<Line> lines = Uncheck.get(sheet::lines).limit(ImportPreview.CHECKED)) {
                    forEachBatch(
                            lines,
                            planner,
                            batch -> batch.stream()
                                    .limit(ImportPreview.ROWS - first.size())
                                    .forEach(row ->
                                            first.add(Json.copy(row.object()).retain(properties))));
                }
                planner.checkPostponed(() -> Uncheck.get(sheet::lines).map(sheet::readKeys));
                return problems.list();
            });
        } catch (Failure refused) {
            found = refused.asProblems();
        }
        return new ImportPreview(
                sheet.header().line().number(), sheet.header().described(hints), sheet.count(), updated, first, found);
    }

    private ImportResult saveAll(Progress progress) throws IOException {
        sheet.scan(objects.dataClass());
        if (upsert != null) Memory.take(sheet.count() * Upsert.BYTES_PER_ROW);
        try (Stream<Line> lines = sheet.lines()) {
            return objects.inOneTransaction(data -> {
                if (upsert != null) upsert.lock(data);
                ImportPlanner planner = planner(data);
                forEachBatch(lines, planner, batch -> {
                    if (problems.isEmpty()) save(batch, data, planner);
                    progress.saved(planned, sheet.count());
                });
                while (problems.isEmpty() && planner.hasPostponed()) {
                    try (var _ = Memory.scope()) {
                        save(planner.planPostponed(rowsInABatch()), data, planner);
                    }
                    progress.saved(planned, sheet.count());
                }
                problems.throwIfAny();
                return new ImportResult(planned, planned - updated, updated);
            });
        }
    }

    private ImportPlanner planner(BulkAccess data) {
        return new ImportPlanner(objects, data, references, upsert, problems);
    }

    private int rowsInABatch() {
        return Math.min(
                BATCH_ROWS, BATCH_VALUES / objects.dataClass().allProperties().size());
    }

    private void forEachBatch(Stream<Line> all, ImportPlanner planner, Consumer<List<ImportPlanner.Planned>> work) {
        for (Iterator<Line> lines = all.iterator(); lines.hasNext() && !problems.isFull(); ) {
            List<Line> batch = new ArrayList<>();
            long characters = 0;
            while (lines.hasNext() && batch.size() < rowsInABatch() && characters < BATCH_CHARACTERS) {
                batch.add(lines.next());
                characters += batch.getLast().cells().stream()
                        .mapToLong(cell -> cell.text().length())
                        .sum();
            }
            // Only a very long row, or the objects that it updates, can make it larger than what has been taken for it.
            boolean isCovered = upsert == null && characters < 2 * BATCH_CHARACTERS;
            try (var _ = isCovered ? MemoryAccount.NONE.enter() : Memory.scope()) {
                List<ImportPlanner.Planned> rows = planner.plan(batch.stream()
                        .takeWhile(_ -> !problems.isFull())
                        .flatMap(line -> sheet.read(line, problems).stream())
                        .toList());
                planned += batch.size();
                updated += rows.stream().filter(row -> !row.isNew()).count();
                work.accept(rows);
            }
        }
    }

    /** The database refuses a batch as a whole, so halving it finds the row. */
    private static void save(List<ImportPlanner.Planned> rows, BulkAccess data, ImportPlanner planner) {
        List<Write> writes =
                rows.stream().flatMap(row -> Stream.ofNullable(row.write())).toList();
        try {
            if (!writes.isEmpty()) planner.saved(data.save(writes));
        } catch (Failure refused) {
            // A connected database that is away or slow is no row's fault.
            if (refused.info().passingMs() != null
                    || (writes.getFirst().dataClass().isExternal()
                            && refused.code().equals(Failure.LIMIT))) throw refused;
            if (rows.size() == 1)
                throw new Failure(refused.code(), RowProblems.in(rows.getFirst().row(), "", refused));
            save(rows.subList(0, rows.size() / 2), data, planner);
            save(rows.subList(rows.size() / 2, rows.size()), data, planner);
        }
    }
}
