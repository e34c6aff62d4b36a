package dev.sluice.data.knowledge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.access.User;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Objects of a built-in class whose ids are derived from their names, so that no two can have the same name. */
record NameBasedIds(DataClass dataClass) {
    UUID id(String... names) {
        return UUID.nameUUIDFromBytes((dataClass.name() + Json.text(names)).getBytes(UTF_8));
    }

    Optional<JsonNode> find(UUID id, DataReader database) {
        return database.find(Query.byIds(dataClass, List.of(id.toString()))).stream()
                .findFirst();
    }

    Write delete(String... names) {
        return new Write.Delete(dataClass, id(names).toString());
    }

    /** Otherwise two who add the same one would both find it missing. */
    void lock(DataWriter database) {
        database.lockValuesOf(dataClass, ObjectClass.ID);
    }

    Write put(UUID id, boolean exists, ObjectNode values, Instant now, User by) {
        return exists
                ? new Write.Update(dataClass, id.toString(), dataClass.accept(values, ValueType.Spelling.EXACT), null)
                : new Write.Create(dataClass, dataClass.newObject(values, ValueType.Spelling.EXACT, id, now, by), null);
    }
}
