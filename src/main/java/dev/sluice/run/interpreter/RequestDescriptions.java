package dev.sluice.run.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.ObjectKey;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.effect.EffectDescriptions;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** How the journal spells requests for data, which a replay compares. This is a stored format. */
public final class RequestDescriptions {
    private RequestDescriptions() {}

    static JsonNode figure(Query query, String function) {
        return EffectDescriptions.objects(query.from().name(), query.filter()).put("function", function);
    }

    static JsonNode sql(SqlQuery query) {
        ObjectNode request = Json.object().put("sql", query.text()).set("params", query.params());
        for (SqlQuery.Table table : query.tables())
            request.withArrayProperty("tables")
                    .add(EffectDescriptions.objects(table.dataClass().name(), table.filter())
                            .set("properties", Json.of(Named.names(table.properties()))));
        return request;
    }

    /** @param made tell what the objects were before. A value that an update leaves as it was is no change */
    public static JsonNode writes(List<Write> writes, List<Change> made) {
        Map<ObjectKey, JsonNode> stored = new HashMap<>();
        made.forEach(change -> stored.put(change.key(), change.shown().before()));
        return changes(writes.stream()
                .map(write -> {
                    JsonNode before = stored.getOrDefault(write.key(), Json.object());
                    String objectClass = write.dataClass().name();
                    return switch (write) {
                        case Write.Create create ->
                            new Change(objectClass, write.id(), "create", Json.NULL, create.object());
                        case Write.Update update ->
                            new Change(
                                    objectClass,
                                    write.id(),
                                    "update",
                                    before,
                                    update.values().on(before));
                        case Write.Delete _ -> new Change(objectClass, write.id(), "delete", before, Json.NULL);
                    };
                })
                .toList());
    }

    public static JsonNode changes(List<Change> changes) {
        ArrayNode all = Json.array();
        changes.stream()
                .sorted(Comparator.comparing(Change::id).thenComparing(Change::objectClass))
                .forEach(change -> {
                    ObjectNode one = all.addObject()
                            .put("op", change.op())
                            .put("class", change.objectClass())
                            .put("id", change.id());
                    if (change.after().isNull()) return;
                    ObjectNode values = Json.copy(change.after()).retain(change.changed());
                    one.set("values", change.before().isNull() ? values.removeNulls() : values);
                });
        return all;
    }

    public static JsonNode file(JsonNode object) {
        return Json.object().set("id", object.path("id")).set("name", object.path("name"));
    }

    static JsonNode newFile(FileContent file) {
        return file.facts().put("digest", EffectDescriptions.digest(file.content()));
    }

    static JsonNode code(String job) {
        return Json.of(EffectDescriptions.digest(job.getBytes(UTF_8)));
    }
}
