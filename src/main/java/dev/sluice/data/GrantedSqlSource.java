package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;

/** Refuses a query on a class that the caller has no grant to read, as an empty table would be misleading. */
record GrantedSqlSource(SqlSource source, Grants grants) implements SqlSource {
    @Override
    public Rows rows(DataClass dataClass, List<Property> properties, Filter filter) {
        var _ = grants.readFilters(
                Query.of(dataClass, filter, 0), properties.stream().map(PropertyPath::of));
        return source.rows(dataClass, properties, filter);
    }

    /** With no grant on the class at all, {@link #rows} says so. */
    @Override
    public boolean shows(DataClass dataClass, Property property) {
        return !grants.mayRead(dataClass) || grants.may(dataClass, Grant.Operation.READ, property);
    }

    @Override
    public Dialect dialect() {
        return source.dialect();
    }

    @Override
    public ZoneId zone() {
        return source.zone();
    }

    @Override
    public <T> T read(Sql statement, RowsReader<T> reader) throws SQLException {
        return source.read(statement, reader);
    }
}
