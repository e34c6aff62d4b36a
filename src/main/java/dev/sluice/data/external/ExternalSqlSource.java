package dev.sluice.data.external;

import dev.sluice.data.DataStore;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A connected database's classes, for a caller's query. */
final class ExternalSqlSource implements SqlSource {
    private final ExternalReads reads;
    private final DatabaseSession session;
    private final DataStore.ReadFilters readable;
    private final List<SqlQuery.Table> used = new ArrayList<>();

    ExternalSqlSource(ExternalReads reads, DataStore.ReadFilters readable) {
        this.reads = reads;
        this.readable = readable;
        session = reads.session();
    }

    @Override
    public Dialect dialect() {
        return session.client().dialect();
    }

    @Override
    public ZoneId zone() {
        return session.client().zone();
    }

    @Override
    public Rows rows(DataClass dataClass, List<Property> properties, Filter filter) {
        used.add(new SqlQuery.Table(dataClass, properties, filter));
        RowSql row = reads.row(dataClass, readable);
        List<Sql> columns = new ArrayList<>();
        for (Property property : properties)
            columns.add(Sql.format("{} as c" + columns.size(), row.value(PropertyPath.of(property))));
        Sql where = row.readableAnd(filter);
        // A view or a row security policy may hide rows as well.
        boolean isNarrowed = !where.equals(RowSql.TRUE)
                || row.table().info().view()
                || !reads.staged().ids(dataClass).isEmpty()
                || properties.stream()
                        .anyMatch(
                                property -> row.grantedProperties().of(property).isPresent());
        return new Rows(row.select(columns.isEmpty() ? Sql.of("1") : Sql.join(", ", columns), where), isNarrowed);
    }

    @Override
    public <T> T read(Sql statement, RowsReader<T> reader) throws SQLException {
        try {
            return session.queryReadOnly(statement, reader);
        } catch (SQLException e) {
            if (DatabaseErrors.Cause.of(e) == DatabaseErrors.Cause.TABLE_CHANGED) {
                // Asked again of the tables as they are now, this names a column that the query needs and that has
                // gone.
                session.client().forgetTables();
                List.copyOf(used).forEach(table -> rows(table.dataClass(), table.properties(), table.filter()));
            }
            Optional<Failure> ofServer = session.client().errors().ofServer(e, session.seconds());
            if (ofServer.isPresent()) throw ofServer.get();
            throw e;
        }
    }
}
