package dev.sluice.data.classes;

import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import org.jspecify.annotations.Nullable;

/** The table or view that has a class's objects, in a database that an admin has connected. */
public record ExternalTable(
        @Help("As it is called under Settings, Databases.") @Name
        String database,

        @Help("Left out, it is the connection's own.") @Nullable
        String schema,

        String name) {
    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
