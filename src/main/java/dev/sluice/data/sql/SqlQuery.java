package dev.sluice.data.sql;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.filter.Filter;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * One SELECT as a builder or a model wrote it.
 *
 * @param tables all that it may read, which are in one database
 * @param params the values of its {@code :name} parameters
 */
public record SqlQuery(String text, List<Table> tables, JsonNode params, int maxRows) {
    /** A class, with its id and these properties, and only the objects that match. */
    public record Table(DataClass dataClass, List<Property> properties, Filter filter) {}

    public DataClass anyClass() {
        return tables.getFirst().dataClass();
    }
}
