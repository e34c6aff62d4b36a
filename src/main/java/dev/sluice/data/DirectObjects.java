package dev.sluice.data;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.Sort;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One class's objects, as one caller reaches them from outside any flow. */
public final class DirectObjects {
    private final Database database;
    private final Supplier<Grants> grants;
    private final ClassTable table;

    DirectObjects(Database database, Supplier<Grants> grants, ClassTable table) {
        this.database = database;
        this.grants = grants;
        this.table = table;
    }

    public ClassTable table() {
        return table;
    }

    /** In creation order the cursor names the last object, so a page costs the same however far in it is. */
    public Page<JsonNode> list(JsonNode filter, JsonNode sort, @Nullable String after, int limit) {
        if (!sort.isEmpty()) {
            int offset = Page.position(after);
            return Page.of(range(filter, sort, offset, limit + 1), limit, _ -> String.valueOf(offset + limit));
        }
        Query all = query(filter, sort, 0, limit + 1);
        var query = new Query(table, all.filter(), Sort.NONE, 0, limit + 1, after == null ? null : cursor(after));
        return Page.of(
                reads().find(query),
                limit,
                last -> last.path("createdAt").stringValue() + "_"
                        + last.path("id").stringValue());
    }

    private static JsonNode cursor(String after) {
        String[] parts = after.split("_", -1);
        try {
            if (parts.length != 2) throw Page.badCursor();
            return Json.object()
                    .set("createdAt", ObjectClass.CREATED_AT.accept(Json.of(parts[0]), ValueType.Spelling.EXACT))
                    .set("id", ObjectClass.ID.accept(Json.of(parts[1]), ValueType.Spelling.EXACT));
        } catch (Failure _) {
            throw Page.badCursor();
        }
    }

    public List<JsonNode> range(JsonNode filter, JsonNode sort, int offset, int limit) {
        return reads().find(query(filter, sort, offset, limit));
    }

    private Query query(JsonNode filter, JsonNode sort, int offset, int limit) {
        FilterReader reader = FilterReader.of(grants.get().schema().vocabulary(table.definition()));
        return new Query(table, reader.filter(filter, "/filter"), reader.sort(sort, "/sort"), offset, limit, null);
    }

    public JsonNode get(String id) {
        return find(id(id)).orElseThrow(() -> missing(id));
    }

    public JsonNode create(JsonNode values, ValueType.Spelling spelling) {
        Instant now = Ids.now();
        return save(new Write.Create(
                        table,
                        table.newObject(
                                values, spelling, Ids.at(now), now, grants.get().user())))
                .after();
    }

    public JsonNode update(String id, JsonNode values) {
        Change change = save(new Write.Update(table, id(id), table.accept(values, ValueType.Spelling.EXACT)));
        // Being allowed to update an object is not being allowed to read it.
        return find(change.id()).orElse(Json.object().put("id", change.id()));
    }

    public void delete(String id) {
        save(new Write.Delete(table, id(id)));
    }

    private Change save(Write write) {
        return database.transaction(sql ->
                new Access(sql, grants.get()).save(List.of(write), Ids.now()).getFirst());
    }

    private Optional<JsonNode> find(String id) {
        return reads().find(Query.byIds(table, List.of(id))).stream().findFirst();
    }

    private Reads reads() {
        return new Access(database.sql(), grants.get());
    }

    private String id(String text) {
        return ValueType.id(text).orElseThrow(() -> missing(text)).toString();
    }

    private Failure missing(String id) {
        return Failure.notFound(table.name() + " with the id", id);
    }
}
