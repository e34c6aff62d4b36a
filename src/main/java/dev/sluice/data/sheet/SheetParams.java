package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.DirectObjects;
import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A CSV or xlsx file's rows as an action's params. They are read as an import reads objects. */
public final class SheetParams {
    private static final int LOOKED_UP_AT_A_TIME = 500;

    /**
     * @param number as a spreadsheet program shows it
     * @param cells one for each of the {@link SheetParams#columns}
     * @param params without those of empty cells, and with ids for references
     */
    public record Row(long number, List<JsonNode> cells, ObjectNode params) {}

    private final DirectObjects objects;
    private final Set<String> needed;
    private final ValueReader stored;
    private final ImportHints hints;
    private final SheetRows sheet;
    private final List<Integer> named;
    private final RowProblems problems = new RowProblems();

    private SheetParams(
            List<Sheet> sheets, DirectObjects objects, Set<String> needed, ValueReader stored, ImportHints hints)
            throws IOException {
        this.objects = objects;
        this.needed = needed;
        this.stored = stored;
        this.hints = hints;
        sheet = SheetRows.of(sheets, objects, hints);
        named = IntStream.range(0, sheet.header().columns().size())
                .filter(i -> !sheet.header().line().at(i).text().isBlank()
                        || sheet.header().isIgnored(i, hints))
                .boxed()
                .toList();
    }

    /**
     * @param objects of a class that is named after the action, and has a property for each param
     * @param needed the params whose cells may not be empty
     */
    public static <T> T read(
            Upload file,
            DirectObjects objects,
            Set<String> needed,
            ValueReader stored,
            ImportHints hints,
            IOFunction<SheetParams, T> work)
            throws IOException {
        List<String> known = Named.names(objects.dataClass().definition().properties());
        for (String param : hints.columns().values())
            if (!known.contains(param))
                throw Failure.validationAt(
                        "/columns",
                        "%s has no param %s. %s"
                                .formatted(objects.dataClass().name(), Json.quoted(param), Texts.choices(known)));
        if (hints.upsertBy() != null) throw Failure.validationAt("/upsertBy", "This is only for an import.");
        Memory.account().waitFromNowOn();
        try (var _ = LongWork.IMPORT.awaitTurn()) {
            return file.read(hints, sheets -> work.apply(new SheetParams(sheets, objects, needed, stored, hints)));
        }
    }

    public long headerRow() {
        return sheet.header().line().number();
    }

    public List<ImportPreview.Column> described() {
        return sheet.header().described(hints);
    }

    /** Every column under its own header, also those that go to no param. */
    public List<Property> columns() {
        return named.stream()
                .map(i -> Property.of(
                        HeaderRow.nameOf(sheet.header().line(), i),
                        paramAt(i).map(Property::type).orElse(Type.STRING)))
                .toList();
    }

    /** The params that have a column. */
    public List<String> params() {
        return Named.names(sheet.properties());
    }

    private Optional<Property> paramAt(int column) {
        return sheet.header().columns().get(column).filter(_ -> !sheet.header().isIgnored(column, hints));
    }

    /** Checks the header, and gives the number of rows. Call it before {@link #forEach}. */
    public long scan() throws IOException {
        sheet.header().check(objects.dataClass(), "param", hints);
        sheet.scan();
        return sheet.count();
    }

    /** Throws at the end if any cell is wrong, so the reader must not act on a row before this has returned. */
    public void forEach(long most, Consumer<Row> reader) throws IOException {
        List<ReferenceColumn> references = ReferenceColumn.allOf(objects, hints.matchBy());
        try (Stream<Line> lines = sheet.lines().limit(most)) {
            for (Iterator<Line> left = lines.iterator(); left.hasNext() && !problems.isFull(); )
                try (var _ = Memory.scope()) {
                    readSome(left, references, reader);
                }
        }
        problems.throwIfAny();
    }

    private void readSome(Iterator<Line> lines, List<ReferenceColumn> references, Consumer<Row> reader) {
        Map<Long, List<JsonNode>> cells = new HashMap<>();
        List<SheetRows.Row> rows = new ArrayList<>();
        for (long size = 0;
                lines.hasNext() && rows.size() < LOOKED_UP_AT_A_TIME && size < 1 << 20 && !problems.isFull(); ) {
            Line line = lines.next();
            SheetRows.Row row = sheet.read(line, problems).orElse(null);
            if (row == null) continue;
            List<JsonNode> shown = Memory.kept(
                    named.stream().map(i -> shown(line.at(i), paramAt(i), row)).toList());
            size += Sizes.of(shown);
            cells.put(row.number(), shown);
            rows.add(row);
        }

        for (ReferenceColumn column : references) rows = withIds(column, rows);
        List<Property> params = sheet.properties();
        for (SheetRows.Row row : rows) {
            for (Property param : params)
                problems.attempt(row.number(), param.name(), () -> accept(param, row.values()));
            if (problems.isEmpty())
                reader.accept(new Row(row.number(), requireNonNull(cells.get(row.number())), row.values()));
        }
    }

    /** As it was understood, so that a date reads the same however it was spelled. A reference stays the name that the sheet gave. */
    private static JsonNode shown(Cell cell, Optional<Property> param, SheetRows.Row row) {
        if (param.isPresent()) return row.values().path(param.get().name()).missingAs(Json.NULL);
        return cell.isEmpty() || cell.type() == CellType.BROKEN
                ? Json.NULL
                : CellParser.asItIs(cell.text(), cell.type());
    }

    /** An import leaves an id to the database to check. Nothing would check one here before the model has been paid. */
    private List<SheetRows.Row> withIds(ReferenceColumn column, List<SheetRows.Row> rows) {
        List<SheetRows.Row> found = column.withIds(rows, column.finder().find(stored, column.textsIn(rows)), problems);
        DataClass target = objects.readableTarget(column.property()).orElse(null);
        if (target == null) return found;

        UnaryOperator<String> spelled = text -> target.idIn(Json.of(text)).orElse(text);
        Set<String> ids = column.textsIn(found).stream()
                .flatMap(text -> target.idIn(Json.of(text)).stream())
                .collect(Collectors.toSet());
        Set<String> existing = new HashSet<>();
        if (!ids.isEmpty())
            stored.forEachValue(
                    target,
                    Filter.Test.in(ObjectClass.ID, ids),
                    target.definition().id(),
                    (id, _) -> existing.add(id));
        return column.withReplaced(
                found,
                id -> {
                    if (!existing.contains(spelled.apply(id)))
                        throw Failure.notFound(target.name() + " with the id", id);
                    return id;
                },
                problems);
    }

    private void accept(Property param, ObjectNode values) {
        JsonNode value = values.path(param.name());
        if (!Json.isAbsent(value)) values.set(param.name(), param.accept(value, ValueType.Spelling.EXACT));
        else if (needed.contains(param.name())) throw Failure.validation(param.name() + " is required.");
    }
}
