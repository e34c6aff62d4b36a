package dev.sluice.data;

import dev.sluice.data.classes.ClassTable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A change that someone wants made. Its values have already been accepted by their class. */
public sealed interface Write {
    ClassTable table();

    String id();

    /** For a file, the staged bytes that it gets. */
    @Nullable
    UUID content();

    record Create(
            ClassTable table, JsonNode object, @Nullable UUID content) implements Write {
        @Override
        public String id() {
            return object.path("id").stringValue();
        }
    }

    /** Only these properties are written, so another writer's change to the others stays. */
    record Update(
            ClassTable table,
            String id,
            JsonNode values,
            @Nullable UUID content) implements Write {}

    record Delete(ClassTable table, String id) implements Write {
        @Override
        public @Nullable UUID content() {
            return null;
        }
    }
}
