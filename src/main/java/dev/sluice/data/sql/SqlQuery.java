package dev.sluice.data.sql;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.filter.Filter;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One SELECT as a builder or a model wrote it.
 *
 * @param tables all that it may read, which are in one database
 * @param params the values of its {@code :name} parameters
 */
public record SqlQuery(String text, List<Table> tables, JsonNode params, int maxRows) {
    public static final int MAX_LENGTH = 20_000;

    /** A class, with these properties and only the objects that match. */
    public record Table(DataClass dataClass, List<Property> properties, Filter filter) {
        public static Table whole(DataClass dataClass) {
            return new Table(dataClass, dataClass.allProperties(), Filter.everything());
        }

        /** Unless it is marked gdpr, the id need not be among the properties. */
        boolean hasId() {
            Property id = dataClass.definition().id();
            return id.gdpr() == null || properties.contains(id);
        }

        /** With id first. */
        public List<Property> columns() {
            return Stream.concat(hasId() ? Stream.of(dataClass.definition().id()) : Stream.empty(), properties.stream())
                    .distinct()
                    .toList();
        }
    }

    public DataClass anyClass() {
        return tables.getFirst().dataClass();
    }
}
