package dev.sluice.data.sheet;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.FileContent;
import dev.sluice.data.classes.Property;
import dev.sluice.data.text.Markdown;
import dev.sluice.data.text.PdfWriter;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** A CSV, TSV or xlsx file that a flow makes of rows, or a PDF's table. */
public final class SheetFile {
    static final String WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

    private static final Pattern NAME = Pattern.compile("(?is).*\\.(csv|tsv|xlsx)");

    private final List<String> names;
    private final List<String> unknown;
    private final JsonNode rows;

    /** For each name, its place in a row that is a list. */
    private final Map<String, Integer> places = new HashMap<>();

    /**
     * @param given a list of objects, or what an SQL query gives
     * @param wanted the keys to write, in order. Without any, all that some row has
     */
    public SheetFile(JsonNode given, List<String> wanted) {
        boolean isQueried = isQueried(given);
        rows = isQueried ? given.get("rows") : given;
        if (!rows.isArray())
            throw Failure.validation("rows must be a list of objects, not %s.".formatted(Json.quoted(given)));
        Set<String> all = new LinkedHashSet<>();
        for (JsonNode column : given.path("columns")) {
            if (!all.add(Json.spliced(column)))
                throw Failure.validation("Two columns are called %s.".formatted(Json.quoted(column)));
            places.put(Json.spliced(column), places.size());
        }
        for (int i = 0; i < rows.size(); i++) {
            JsonNode row = rows.get(i);
            if (isQueried ? !row.isArray() : !row.isObject())
                throw Failure.validation("Item %d of rows must be %s, not %s."
                        .formatted(i + 1, isQueried ? "a list" : "an object", Json.quoted(row)));
            all.addAll(row.propertyNames());
        }
        names = wanted.isEmpty() ? List.copyOf(all) : wanted;
        unknown = all.isEmpty()
                ? List.of()
                : wanted.stream().filter(key -> !all.contains(key)).toList();
        // Objects may lack a key today that they have tomorrow, but a query has all its columns.
        if (isQueried && !unknown.isEmpty())
            throw Failure.validation(
                    "The query has no column %s. %s".formatted(Json.quoted(unknown.getFirst()), Texts.choices(all)));
    }

    private static boolean isQueried(JsonNode value) {
        return value.path("columns").isArray() && value.path("rows").isArray();
    }

    public static boolean isRows(JsonNode value) {
        return isQueried(value) || (value.isArray() && value.valueStream().allMatch(JsonNode::isObject));
    }

    /** @param texts gets the cells, which the table has only {@link Markdown#place}s for */
    public String asMarkdown(List<String> texts) {
        if (names.isEmpty()) return "";
        // Each cell takes a character at least, and rows with keys of their own could make very many.
        PdfWriter.requireLength((rows.size() + 1L) * names.size());
        Function<String, String> place = text -> {
            texts.add(text);
            return Markdown.place(texts.size() - 1);
        };
        var table = new StringBuilder("\n")
                .append(line(place))
                .append(line(key -> hasOnly(key, JsonNode::isNumber) ? "-:" : "-"));
        for (JsonNode row : rows) table.append(line(key -> place.apply(Json.spliced(value(row, key)))));
        return table.toString();
    }

    private String line(Function<String, String> cellByKey) {
        return names.stream().map(cellByKey).collect(joining("|", "|", "|\n"));
    }

    /** The wanted keys that no row has. */
    public List<String> unknownNames() {
        return unknown;
    }

    /** All that its cells depend on. */
    public List<Object> source() {
        return List.of(
                names, names.stream().map(key -> places.getOrDefault(key, -1)).toList(), rows);
    }

    public static boolean canBeCalled(String name) {
        return NAME.matcher(name).matches();
    }

    /** @param name one that it {@link #canBeCalled} */
    public FileContent write(String name, boolean withByteOrderMark) throws IOException {
        Spool content = FileContent.spool();
        String ending = name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
        if (ending.equals("xlsx")) {
            var workbook = new XlsxWriter(
                    content,
                    names.stream()
                            .map(key -> Property.of(key, hasDates(key) ? Type.DATE : Type.STRING))
                            .toList());
            for (JsonNode row : rows)
                workbook.add(names.stream().map(key -> value(row, key)).toList());
            workbook.finish();
            return new FileContent(name, WORKBOOK, content);
        }
        var csv = new CsvWriter(content, ending.equals("tsv") ? '\t' : ',', withByteOrderMark);
        if (!names.isEmpty())
            csv.add(names.stream().map(CellEscape::addBeforeFormula).toList());
        List<Property> columns =
                names.stream().map(key -> Property.of(key, Type.STRING)).toList();
        for (JsonNode row : rows)
            csv.add(columns.stream()
                    .map(column -> cell(value(row, column.name()), column))
                    .toList());
        csv.finish();
        return new FileContent(name, ending.equals("tsv") ? "text/tab-separated-values" : "text/csv", content);
    }

    private JsonNode value(JsonNode row, String key) {
        return row.isArray() ? row.path(places.getOrDefault(key, -1)) : row.path(key);
    }

    private boolean hasDates(String key) {
        return hasOnly(key, value -> XlsxWriter.date(value.stringValue("")).isPresent());
    }

    private boolean hasOnly(String key, Predicate<JsonNode> kind) {
        return rows.valueStream().map(row -> value(row, key)).allMatch(kind.or(Json::isAbsent));
    }

    private static String cell(JsonNode value, Property column) {
        String text = Json.spliced(value);
        return text.startsWith("'") ? CellEscape.add(text, column) : CellEscape.addBeforeFormula(text);
    }
}
