package dev.sluice.data.sql;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.filter.Filter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;

/** A database as one caller may query it. */
public interface SqlSource {
    @FunctionalInterface
    interface RowsReader<T> {
        T read(ResultSet rows) throws SQLException;
    }

    /** @param isNarrowed whether it leaves out or empties anything that is stored, which an error could otherwise quote */
    record Rows(Sql select, boolean isNarrowed) {}

    Dialect dialect();

    /** A SELECT of the objects that match and that the caller may read. Its columns are called c0, c1 and so on, one for each property. */
    Rows rows(DataClass dataClass, List<Property> properties, Filter filter);

    /** Whether the caller has that property of any object. To a query, one that they never have doesn't exist. */
    default boolean shows(DataClass dataClass, Property property) {
        return true;
    }

    /** Where a time that is stored without a zone is meant. */
    ZoneId zone();

    /**
     * Runs a statement read-only and under the database's time limit. Its rows come as they are read.
     *
     * @throws SQLException if the database refuses the statement itself. Any other trouble is a failure
     */
    <T> T read(Sql statement, RowsReader<T> reader) throws SQLException;
}
