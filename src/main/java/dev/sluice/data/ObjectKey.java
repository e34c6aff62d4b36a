package dev.sluice.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Tells an object from all others. An id alone doesn't, as two tables of a connected database may have the same keys. */
public record ObjectKey(String objectClass, String id) {
    /** What the object's reference leads to. */
    static Stream<ObjectKey> behind(Typed reference, JsonNode object) {
        return Json.items(object.path(reference.name())).stream()
                .flatMap(id -> id.stringValueOpt().stream())
                .map(id -> new ObjectKey(requireNonNull(reference.objectClass()), id));
    }

    /** From an id of Sluice's own, or a class and a key such as {@code Customer/17}. */
    public static ObjectKey parse(String text) {
        String[] parts = text.split("/", 2);
        if (parts.length == 2) return new ObjectKey(parts[0], parts[1]);
        if (ValueType.id(text).isEmpty())
            throw Failure.validation(
                    "object must be the id of one or, in a connected database, its class and its id, such as Customer/17.");
        return new ObjectKey("", text);
    }

    /** As {@link #parse} takes it. */
    @Override
    public String toString() {
        return ValueType.id(id).isPresent() ? id : objectClass + "/" + id;
    }

    /** What the index of runs by their objects has for it: its id, if that is a UUID. */
    public UUID indexed() {
        return ValueType.id(id).orElseGet(() -> UUID.nameUUIDFromBytes((objectClass + "/" + id).getBytes(UTF_8)));
    }
}
