package dev.sluice.data.external;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ExternalTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Typed;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A class on its table. */
final class MappedTable {
    private final DataClass dataClass;
    private final TableInfo info;
    private final Dialect dialect;
    private final Map<String, MappedColumn> columns = new LinkedHashMap<>();
    private final List<MappedColumn> key;

    /** By property, why the table has no column for it. Only what uses such a property fails. */
    private final Map<String, String> misfits = new LinkedHashMap<>();

    private MappedTable(DatabaseClient client, DataClass dataClass, TableInfo info) {
        this.dataClass = dataClass;
        this.info = info;
        dialect = client.dialect();
        for (Property property : dataClass.definition().properties()) {
            misfit(property, info, client).ifPresent(why -> misfits.put(property.name(), why));
            if (!misfits.containsKey(property.name()))
                columns.put(
                        property.name(),
                        new MappedColumn(
                                property, info.column(property.columnName()).orElseThrow(), dialect, client.zone()));
        }
        for (String column : info.key())
            undeclaredKey(dataClass.definition(), column).ifPresent(why -> misfits.put(ObjectClass.ID.name(), why));
        key = info.key().stream()
                .map(column -> new MappedColumn(
                        dataClass.definition().id(), info.column(column).orElseThrow(), dialect, client.zone()))
                .toList();
    }

    /** What agents are shown is decided from the class alone, so it must say when its ids are personal data. */
    private Optional<String> undeclaredKey(ObjectClass definition, String column) {
        Property property = definition.propertyOn(column).orElse(null);
        if (property == null)
            return Optional.of(
                            "the column %s may be personal data and is in each id, so it needs a property with primaryKey"
                                    .formatted(column))
                    .filter(_ -> PersonalColumns.mayBePersonalKey(
                            info, info.column(column).orElseThrow()));
        return Optional.of("%s is marked gdpr and is in each id, so it needs primaryKey".formatted(property.name()))
                .filter(_ -> property.gdpr() != null && !property.primaryKey());
    }

    static MappedTable of(DatabaseClient client, DataClass dataClass, Optional<TableInfo> found) {
        ExternalTable table = requireNonNull(dataClass.definition().table());
        return new MappedTable(
                client,
                dataClass,
                found.orElseThrow(() -> Failure.configuration(
                        "The class %s is on the table %s, which the database %s doesn't have, or doesn't let its account read."
                                .formatted(dataClass.name(), table, table.database()))));
    }

    boolean fits() {
        return misfits.isEmpty();
    }

    /** Throws, and names the columns, unless the table has all that the class needs. */
    void requireFits() {
        if (!fits()) throw changed(misfits.values());
    }

    /** Throws if its ids may be personal data and the class doesn't say so. */
    void requireDeclaredKey() {
        if (misfits.containsKey(ObjectClass.ID.name())) throw changed(List.of(misfits.get(ObjectClass.ID.name())));
    }

    private Failure changed(Collection<String> wrong) {
        ExternalTable table = requireNonNull(dataClass.definition().table());
        String message =
                "The class %s no longer fits its table %s in the database %s: %s. Someone who edits the class can follow the table on the Data screen."
                        .formatted(dataClass.name(), table, table.database(), String.join(", and ", wrong));
        return new Failure(Failure.CONFIGURATION, List.of(new Problem("", message, Problem.Code.TABLE_CHANGED)));
    }

    static Optional<String> misfit(Property property, TableInfo info, DatabaseClient client) {
        ColumnInfo column = info.column(property.columnName()).orElse(null);
        if (column == null) return Optional.of("there is no column " + property.columnName());
        return new MappedColumn(property, column, client.dialect(), client.zone()).fits()
                ? Optional.empty()
                : Optional.of(
                        "the column %s is %s, which is no %s".formatted(column.name(), column.type(), property.type()));
    }

    DataClass dataClass() {
        return dataClass;
    }

    TableInfo info() {
        return info;
    }

    Dialect dialect() {
        return dialect;
    }

    Sql name() {
        return Sql.of((info.schema() == null ? "" : dialect.quoted(info.schema()) + ".") + dialect.quoted(info.name()));
    }

    /** One for each property. */
    Collection<MappedColumn> columns() {
        requireFits();
        return columns.values();
    }

    /** The key's columns, each as an id. Empty for a view or a table without one. */
    List<MappedColumn> key() {
        return key;
    }

    /** Empty for an id that is not one column. */
    Optional<MappedColumn> column(Typed property) {
        if (misfits.containsKey(property.name())) throw changed(List.of(misfits.get(property.name())));
        return Optional.ofNullable(columns.get(property.name()))
                .or(() -> key.size() == 1 ? Optional.of(key.getFirst()) : Optional.empty());
    }

    Optional<MappedColumn> on(ColumnInfo column) {
        return columns.values().stream()
                .filter(mapped -> mapped.column().equals(column))
                .findFirst();
    }

    Optional<Property> propertyOf(String column) {
        return info.column(column).flatMap(this::on).map(MappedColumn::property);
    }

    /** The parts of a key of several columns have commas between them. In a part, ~0 stands for ~ and ~1 for a comma. */
    static String id(List<String> parts) {
        return parts.size() == 1
                ? parts.getFirst()
                : parts.stream()
                        .map(part -> part.replace("~", "~0").replace(",", "~1"))
                        .collect(joining(","));
    }

    /** The values of the key's columns, or nothing if no row can have that id. */
    Optional<List<JsonNode>> keyOf(String id) {
        List<JsonNode> parts = key.size() == 1
                ? List.of(Json.of(id))
                : Stream.of(id.split(",", -1))
                        .map(part -> Json.of(part.replace("~1", ",").replace("~0", "~")))
                        .toList();
        return Optional.of(parts)
                .filter(_ -> parts.size() == key.size()
                        && IntStream.range(0, key.size())
                                .allMatch(i -> key.get(i).spelled(parts.get(i)).isPresent()));
    }

    /** For each of the key's columns, what a new object says of it. Null where that is left to the database. */
    List<JsonNode> givenKey(JsonNode object) {
        return key.stream()
                .map(part -> on(part.column())
                        .map(mapped -> object.path(mapped.property().name()))
                        .filter(value -> !Json.isAbsent(value))
                        .map(value -> Json.of(Json.spliced(value)))
                        .orElse(Json.NULL))
                .toList();
    }

    void requireKey() {
        if (key.isEmpty())
            throw Failure.validation("%s is on %s, so an object of it can't be found by its id."
                    .formatted(dataClass.name(), info.view() ? "a view" : "a table without a primary key"));
    }
}
