package dev.sluice.data.postgres;

import dev.sluice.data.DataStore;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.value.filter.Filter;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jooq.DSLContext;

/** Sluice's own classes, for a caller's query. */
record PostgresSqlSource(DSLContext sql, Schema schema, DataStore.ReadFilters readable) implements SqlSource {
    @Override
    public Dialect dialect() {
        return Dialect.POSTGRESQL;
    }

    @Override
    public ZoneId zone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Rows rows(DataClass dataClass, List<Property> properties, Filter filter) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <T> T read(Sql statement, RowsReader<T> reader) throws SQLException {
        throw new UnsupportedOperationException();
    }
}
