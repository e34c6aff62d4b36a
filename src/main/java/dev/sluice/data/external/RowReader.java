package dev.sluice.data.external;

import dev.sluice.data.Change;
import dev.sluice.data.DataStore;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Sizes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes objects of the rows that a statement gives. */
final class RowReader {
    /** What an object takes besides its properties: itself, its id, and its place in a data source. */
    private static final int ROW_BYTES = Sizes.OBJECT + 200;

    private final RowSql row;
    private final MappedTable table;
    private final int tests;
    private final List<Sql> columns = new ArrayList<>();
    private final @Nullable HmacUtils ids;
    private List<MappedColumn> inexact = List.of();
    private String previous = "";
    private long repeats;

    RowReader(RowSql row, List<Filter> tests, String idKey) {
        this.row = row;
        this.tests = tests.size();
        table = row.table();
        ids = table.key().isEmpty() ? new HmacUtils(HmacAlgorithms.HMAC_SHA_256, idKey) : null;
        table.key().forEach(part -> columns.add(part.value(row.alias())));
        table.columns().forEach(column -> columns.add(column.value(row.alias())));
        tests.forEach(test -> columns.add(Sql.format("case when {} then 1 else 0 end", row.granted(test))));
    }

    /** For objects that are about to be changed: each also gets {@link Change#EXACT}, if it needs that. */
    RowReader withExactValues() {
        inexact = table.columns().stream()
                .filter(column -> new CellReader(column).storedText(row.alias()).isPresent())
                .toList();
        inexact.forEach(column ->
                columns.add(new CellReader(column).storedText(row.alias()).orElseThrow()));
        return this;
    }

    /** What the statement must select first. */
    List<Sql> columns() {
        return columns;
    }

    DataStore.Row read(ResultSet found) throws SQLException {
        int index = 1;
        List<String> key = new ArrayList<>(table.key().size());
        for (MappedColumn part : table.key()) key.add(part.read(found, index++).stringValue(""));
        ObjectNode object = Json.object().put("id", MappedTable.id(key));
        for (MappedColumn column : table.columns()) object.set(column.property().name(), column.read(found, index++));
        List<Boolean> passes = new ArrayList<>(tests);
        for (int i = 0; i < tests; i++) passes.add(found.getInt(index++) == 1);
        for (MappedColumn column : inexact) {
            String name = column.property().name();
            String text = found.getString(index++);
            if (text != null && new CellReader(column).loses(text, object.get(name)))
                object.withObjectProperty(Change.EXACT).put(name, text);
        }
        return new DataStore.Row(object, passes);
    }

    /** The same for the same granted values, and keyed so that it tells nothing of one that an agent is not shown. Equal rows follow each other, and are numbered. */
    private String idWithoutKey(HmacUtils keyed, JsonNode object) {
        String id = keyed.hmacHex(Json.bytes(object)).substring(0, 24);
        repeats = id.equals(previous) ? repeats + 1 : 0;
        previous = id;
        return repeats == 0 ? id : id + "-" + repeats;
    }

    /** For a page that starts among equal rows, whose numbers must differ from those on the pages before. */
    void skip(ResultSet found, long position) throws SQLException {
        var _ = readShown(found);
        repeats = position;
    }

    /** Without the properties that the caller doesn't have of it. Its tests must be theirs. */
    JsonNode readShown(ResultSet found) throws SQLException {
        DataStore.Row read = read(found);
        ObjectNode object =
                read.object().asObject().without(row.grantedProperties().refused(read.passes()));
        return ids == null ? object : object.put("id", idWithoutKey(ids, object));
    }

    /** The memory that the rows will take, as an aggregate over what {@link #textLength} has selected as {@code b}. */
    Sql bytesOfAll() {
        return Sql.of("count(*) * %d + 2 * coalesce(sum(b), 0)"
                .formatted(ROW_BYTES + (table.columns().size() + 1) * (Sizes.PROPERTY + Sizes.TEXT)));
    }

    /** Of a row's texts, in bytes. */
    Sql textLength() {
        return Sql.join(
                " + ",
                Stream.concat(
                                Stream.of(Sql.of("0")),
                                table.columns().stream()
                                        .filter(column -> PropertySql.isTextOrJson(column.property()))
                                        .map(column -> Sql.format(
                                                "coalesce(octet_length({}), 0)",
                                                column.kind() == ColumnInfo.Kind.JSON
                                                        ? column.text(column.value(row.alias()))
                                                        : column.value(row.alias()))))
                        .toList());
    }

    static long bytesOf(JsonNode object) {
        long bytes = ROW_BYTES;
        for (JsonNode value : object)
            bytes += Sizes.PROPERTY
                    + (value.isContainer()
                            ? Sizes.of(value)
                            : Sizes.TEXT + 2L * value.stringValue("").length());
        return bytes;
    }
}
