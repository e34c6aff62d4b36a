package dev.sluice.data.external;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Inserts, updates and deletes one class's rows, in a transaction. Statements of the same form go to the database together. */
record TableWriter(DatabaseSession session, MappedTable table) {
    private static final int AT_A_TIME = 1_000;

    private boolean isPostgres() {
        return table.dialect() == Dialect.POSTGRESQL;
    }

    /** Throws for a value that no statement of ours could set. */
    void requireSettable(JsonNode values, boolean isNew) {
        for (MappedColumn column : table.columns()) {
            String name = column.property().name();
            if (column.property().readOnly() || (isNew ? !values.hasNonNull(name) : !values.has(name))) continue;
            if (!isNew && table.info().key().contains(column.column().name()))
                throw Failure.validationAt(
                        Json.pointer("", name),
                        "%s is part of the key of a %s, so it can't be changed."
                                .formatted(name, table.dataClass().name()));
            if (!column.isWritable()
                    && !table.info().key().contains(column.column().name()))
                throw Failure.validationAt(
                        Json.pointer("", name),
                        "%s can't be written, as its column is %s."
                                .formatted(
                                        name,
                                        column.column().isComputed()
                                                ? "computed"
                                                : column.column().type()));
            var _ = column.stored(values.get(name));
        }
    }

    /** Gives their ids. */
    List<String> insert(List<JsonNode> objects, boolean restores) {
        List<List<JsonNode>> keys =
                objects.stream().map(object -> keyOf(object, restores)).toList();
        List<Sql> inserts = IntStream.range(0, objects.size())
                .mapToObj(i -> insert(objects.get(i), keys.get(i), restores))
                .toList();
        List<String> ids = new ArrayList<>();
        inBatches(inserts, true, (statement, count) -> {
            try (ResultSet made = statement.getGeneratedKeys()) {
                for (int i = 0; i < count; i++) ids.add(idOf(keys.get(ids.size()), made));
            }
        });
        return ids;
    }

    /** Null for each column that the database fills. */
    private List<JsonNode> keyOf(JsonNode object, boolean restores) {
        String id = ObjectClass.idOf(object);
        if (restores)
            return table.keyOf(id)
                    .orElseThrow(() -> Failure.conflict("The key of the table %s has changed."
                            .formatted(table.info().name())));
        requireSettable(object, true);
        List<JsonNode> key = new ArrayList<>(table.givenKey(object));
        for (int i = 0; i < key.size(); i++) {
            ColumnInfo column = table.key().get(i).column();
            if (!key.get(i).isNull() || column.isCounted() || (isPostgres() && column.fillsItself())) continue;
            // MySQL doesn't tell what a default has made, so we make the UUID that it would.
            if (!String.valueOf(column.initial()).contains("uuid")) throw needsKey(table, column);
            key.set(i, uuidFor(column, UUID.randomUUID()));
        }
        return key;
    }

    static JsonNode uuidFor(ColumnInfo column, UUID id) {
        return Json.of(
                column.kind() == ColumnInfo.Kind.BINARY
                        ? id.toString().replace("-", "").toUpperCase(Locale.ROOT)
                        : id.toString());
    }

    static Failure needsKey(MappedTable table, ColumnInfo column) {
        return table.propertyOf(column.name())
                .map(property -> Failure.validationAt(
                        Json.pointer("", property.name()),
                        "%s is required, as it is part of the key.".formatted(property.name())))
                .orElseGet(() -> Failure.configuration(
                        "The database doesn't make the keys of %s. Add a property for its column %s to the class."
                                .formatted(table.dataClass().name(), column.name())));
    }

    private Sql insert(JsonNode object, List<JsonNode> key, boolean restores) {
        Map<String, Sql> values = new LinkedHashMap<>();
        for (int i = 0; i < key.size(); i++) {
            MappedColumn part = table.key().get(i);
            if (!key.get(i).isNull()) values.put(part.column().name(), part.written(key.get(i)));
        }
        for (MappedColumn column : table.columns()) {
            JsonNode value = object.path(column.property().name());
            // Where the property has a default of its own, an unset value is meant.
            boolean isLeftToDatabase = column.column().isComputed()
                    || (!restores
                            && Json.isAbsent(value)
                            && column.column().fillsItself()
                            && column.property().defaultValue() == null);
            if (!isLeftToDatabase
                    && !table.info().key().contains(column.column().name()))
                values.put(column.column().name(), column.writtenFrom(object));
        }
        if (values.isEmpty())
            return Sql.format(
                    isPostgres() ? "insert into {} default values" : "insert into {} () values ()", table.name());
        return Sql.format(
                restores && isPostgres()
                        ? "insert into {} ({}) overriding system value values ({})"
                        : "insert into {} ({}) values ({})",
                table.name(),
                Sql.of(values.keySet().stream().map(table.dialect()::quoted).collect(joining(", "))),
                Sql.join(", ", List.copyOf(values.values())));
    }

    private String idOf(List<JsonNode> given, ResultSet made) throws SQLException {
        if ((isPostgres() || given.contains(Json.NULL)) && !made.next()) throw skipped();
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < given.size(); i++) {
            MappedColumn part = table.key().get(i);
            JsonNode value =
                    isPostgres() ? part.read(made, i + 1) : given.get(i).isNull() ? part.read(made, 1) : given.get(i);
            parts.add(
                    part.column().baseType().matches("bp?char|char")
                            ? value.stringValue().stripTrailing()
                            : value.stringValue());
        }
        return MappedTable.id(parts);
    }

    /** @param values for each object, its id and the properties to set */
    void update(List<JsonNode> values) {
        List<Sql> updates = new ArrayList<>();
        for (JsonNode one : values) {
            requireSettable(one, false);
            List<Sql> assignments = table.columns().stream()
                    .filter(column -> one.has(column.property().name()))
                    // Only a commit or an undo has a read-only value. It is the database's to set, unless it is just a
                    // type that Sluice lacks.
                    .filter(column -> !column.property().readOnly()
                            || !(column.isWritable() || column.column().isComputed()))
                    .map(column -> Sql.format(
                            "{} = {}",
                            Sql.of(table.dialect().quoted(column.column().name())),
                            column.writtenFrom(one)))
                    .toList();
            if (!assignments.isEmpty())
                updates.add(Sql.format(
                        "update {} t set {} where {}",
                        table.name(),
                        Sql.join(", ", assignments),
                        has(List.of(ObjectClass.idOf(one)))));
        }
        inBatches(updates, false, (_, _) -> {});
    }

    void delete(List<String> ids) {
        for (List<String> some :
                ids.stream().gather(Gatherers.windowFixed(AT_A_TIME)).toList()) {
            Sql delete = Sql.format(
                    isPostgres() ? "delete from {} t where {}" : "delete t from {} t where {}",
                    table.name(),
                    has(some));
            int deleted = session.explained(
                    table,
                    () -> session.with(connection -> {
                        try (PreparedStatement statement = session.prepare(connection, delete)) {
                            return statement.executeUpdate();
                        }
                    }));
            if (deleted < some.size()) throw skipped();
        }
    }

    private Sql has(List<String> ids) {
        return new KeySql(table, new TextSql(session.client().server()), "t").isAmong(ids);
    }

    private Failure skipped() {
        return Failure.conflict("Nothing was saved: a trigger or a policy of the database %s left out a row of %s."
                .formatted(session.client().name(), table.info().name()));
    }

    @FunctionalInterface
    private interface AfterBatch {
        void read(PreparedStatement statement, int count) throws SQLException;
    }

    private void inBatches(List<Sql> statements, boolean givesKeys, AfterBatch after) {
        for (int from = 0, to = 0; from < statements.size(); from = to) {
            while (to < statements.size()
                    && to - from < AT_A_TIME
                    && statements.get(to).text().equals(statements.get(from).text())) to++;
            List<Sql> batch = statements.subList(from, to);
            var _ = session.explained(
                    table, () -> session.with(connection -> run(connection, batch, givesKeys, after)));
        }
    }

    private boolean run(Connection connection, List<Sql> batch, boolean givesKeys, AfterBatch after)
            throws SQLException {
        String text = batch.getFirst().text();
        try (PreparedStatement statement = givesKeys
                ? connection.prepareStatement(text, table.info().key().toArray(String[]::new))
                : connection.prepareStatement(text)) {
            statement.setQueryTimeout(session.seconds());
            for (Sql one : batch) {
                DatabaseSession.bind(statement, one);
                statement.addBatch();
            }
            if (IntStream.of(statement.executeBatch()).anyMatch(count -> count == 0)) throw skipped();
            after.read(statement, batch.size());
            return true;
        }
    }
}
