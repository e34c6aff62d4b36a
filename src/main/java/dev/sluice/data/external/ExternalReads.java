package dev.sluice.data.external;

import dev.sluice.data.DataStore;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.Sql;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Spool;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The queries of a store on a connected database. */
record ExternalReads(DatabaseSession session, Schema schema, StagedRows staged) {
    RowSql row(DataClass dataClass, DataStore.ReadFilters readable) {
        requireDeclaredKeys(dataClass);
        return new RowSql(session, schema, staged, dataClass, readable);
    }

    /** A reference is marked gdpr only once its class says that its ids are personal data. */
    private void requireDeclaredKeys(DataClass dataClass) {
        for (Property reference : dataClass.references()) {
            DataClass target = schema.target(reference);
            if (reference.gdpr() == null
                    && target.definition().properties().stream().anyMatch(property -> property.gdpr() != null))
                tableIfAny(target).ifPresent(MappedTable::requireDeclaredKey);
        }
    }

    /** A class doesn't need the tables that it only refers to. */
    private Optional<MappedTable> tableIfAny(DataClass dataClass) {
        try {
            return Optional.of(session.table(dataClass));
        } catch (Failure failure) {
            if (!failure.code().equals(Failure.CONFIGURATION)) throw failure;
            return Optional.empty();
        }
    }

    RowReader reader(RowSql row, List<Filter> tests) {
        return new RowReader(row, tests, session.client().idKey());
    }

    <T> T query(RowSql row, Sql select, boolean isLong, SqlSource.RowsReader<T> reader) {
        return explained(row, () -> session.query(select, isLong, reader));
    }

    <T> T explained(RowSql row, DatabaseSession.Statements<T> statements) {
        return session.explained(row.table(), () -> {
            try {
                return statements.run();
            } catch (SQLException e) {
                // It may be a table that a filter or a grant leads to.
                session.requireUnchanged(e, () -> reachedFrom(row.table().dataClass()));
                throw e;
            } catch (NumberFormatException _) {
                throw new SQLException("A column's type has changed", "42804");
            }
        });
    }

    private List<DataClass> reachedFrom(DataClass start) {
        List<DataClass> reached = new ArrayList<>(List.of(start));
        for (int i = 0; i < reached.size(); i++)
            reached.get(i).references().stream()
                    .map(schema::target)
                    .distinct()
                    .filter(target -> !reached.contains(target))
                    .toList()
                    .forEach(reached::add);
        return reached;
    }

    Stream<JsonNode> objects(Query query, DataStore.ReadFilters readable) {
        RowSql row = row(query.from(), readable);
        RowReader reader = reader(row, row.grantedProperties().tests());
        return spooled(row, query, reader.columns(), reader::readShown);
    }

    Stream<DataStore.Value> values(Query query, Property property, DataStore.ReadFilters readable) {
        RowSql row = row(query.from(), readable);
        row.table().requireKey();
        List<MappedColumn> key = row.table().key();
        Optional<MappedColumn> column = row.table().column(property);
        List<Sql> columns = Stream.concat(
                        key.stream().map(part -> part.value(row.alias())),
                        Stream.of(row.value(PropertyPath.of(property))))
                .toList();
        return spooled(row, query, columns, found -> {
                    List<String> parts = new ArrayList<>();
                    for (MappedColumn part : key)
                        parts.add(part.read(found, parts.size() + 1).stringValue(""));
                    String id = MappedTable.id(parts);
                    return Json.array()
                            .add(id)
                            .add(column.isEmpty() ? Json.of(id) : column.get().read(found, key.size() + 1));
                })
                .map(pair -> new DataStore.Value(pair.get(0).stringValue(), pair.get(1)));
    }

    /** All rows go to the disk first, as MySQL takes no other statement until the last has been read. */
    private Stream<JsonNode> spooled(
            RowSql row, Query query, List<Sql> columns, SqlSource.RowsReader<JsonNode> reader) {
        Sql select = new RowOrder(row, query.sort()).select(columns, row.readableAnd(query.filter()), 0, -1, false);
        Spool lines = query(row, select, true, found -> {
            var spool = new Spool();
            while (found.next())
                try (var _ = Memory.scope()) {
                    spool.addLine(reader.read(found));
                }
            return spool;
        });
        return lines.lines(JsonNode.class);
    }

    long count(Query query, DataStore.ReadFilters readable) {
        RowSql row = row(query.from(), readable);
        return query(row, row.select(Sql.of("count(*)"), row.readableAnd(query.filter())), false, found -> {
            long count = 0;
            while (found.next()) count += found.getLong(1);
            return count;
        });
    }

    /** @param lock what follows the statement */
    List<DataStore.Row> select(DataClass dataClass, Filter filter, List<Filter> tests, String lock) {
        RowSql row = row(dataClass, DataStore.ReadFilters.NONE);
        RowReader reader = reader(row, tests).withExactValues();
        Sql select = new RowOrder(row, Sort.NONE).select(reader.columns(), row.matches(filter), 0, -1, false);
        return query(row, Sql.format("{}" + lock, select), session.transaction() != null, found -> {
            List<DataStore.Row> rows = new ArrayList<>();
            while (found.next()) {
                rows.add(reader.read(found));
                Memory.take(RowReader.bytesOf(rows.getLast().object()));
            }
            return rows;
        });
    }
}
