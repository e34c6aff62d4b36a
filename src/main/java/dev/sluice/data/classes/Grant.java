package dev.sluice.data.classes;

import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** What one role may do with a class's objects. */
public record Grant(
        String role,
        List<Operation> operations,

        @Help("Extends the grant from flows to the object routes and the data screens.")
        boolean direct,

        @Help("Only objects that match. Bindings see $user and $now.") @Default("[]")
        JsonNode where) {

    public enum Operation {
        READ,
        CREATE,
        UPDATE,
        DELETE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
