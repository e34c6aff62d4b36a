package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Json;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A change that someone wants made. Its values have already been accepted by their class. */
public sealed interface Write {
    DataClass dataClass();

    String id();

    default ObjectKey key() {
        return new ObjectKey(dataClass().name(), id());
    }

    static List<String> ids(List<? extends Write> writes) {
        return writes.stream().map(Write::id).toList();
    }

    /** Classes are always taken in the same order, so that two saves don't wait for each other's locks. */
    static <W extends Write> void byClass(
            Class<W> kind, List<? extends Write> writes, BiConsumer<DataClass, List<W>> action) {
        writes.stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .collect(Collectors.groupingBy(write -> write.dataClass().id(), TreeMap::new, Collectors.toList()))
                .values()
                .forEach(ofClass -> action.accept(ofClass.getFirst().dataClass(), ofClass));
    }

    /** For a file, the staged bytes that it gets. */
    @Nullable
    UUID content();

    record Create(
            DataClass dataClass, JsonNode object, @Nullable UUID content) implements Write {
        @Override
        public String id() {
            return ObjectClass.idOf(object);
        }
    }

    /**
     * Only these properties are written, so another writer's change to the others stays.
     *
     * @param read values as the writer read them. It is a conflict if one has changed since
     */
    record Update(
            DataClass dataClass,
            String id,
            NewValues values,
            JsonNode read,
            @Nullable UUID content) implements Write {
        /** Overwrites whatever is stored. */
        public Update(DataClass dataClass, String id, JsonNode values, @Nullable UUID content) {
            this(dataClass, id, NewValues.setting(values), Json.object(), content);
        }
    }

    /** @param read as for an update */
    record Delete(DataClass dataClass, String id, JsonNode read) implements Write {
        public Delete(DataClass dataClass, String id) {
            this(dataClass, id, Json.object());
        }

        @Override
        public @Nullable UUID content() {
            return null;
        }
    }
}
