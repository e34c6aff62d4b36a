package dev.sluice.flow.local;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.access.User;
import dev.sluice.data.FileContent;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.flow.Scope;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An object in a data source, with what has not been saved of it.
 *
 * @param given null once it is in the database; until then, the properties that it was created with
 * @param changed the properties that have been set since it was created, read or saved
 * @param content for a file, its bytes that are not saved yet
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Held(
        JsonNode object,
        @Nullable List<String> given,
        List<String> changed,
        @Nullable UUID content) {

    public static Held stored(JsonNode object) {
        return new Held(object, null, List.of(), null);
    }

    public static Held created(
            ClassTable table, JsonNode values, ValueType.Spelling spelling, UUID id, Instant now, User by) {
        return new Held(
                table.newObject(values, spelling, id, now, by), List.copyOf(values.propertyNames()), List.of(), null);
    }

    public static Held createdFile(
            ClassTable table,
            FileContent file,
            JsonNode values,
            ValueType.Spelling spelling,
            Scope scope,
            Writes database) {
        ObjectNode object = table.newFile(file.facts(), values, spelling, scope.newId(), scope.now(), scope.caller());
        return createdFile(object, values, file, database);
    }

    static Held createdFile(JsonNode object, JsonNode values, FileContent file, Writes database) {
        return stagedFile(object, values, file.facts(), database.stage(file));
    }

    public static Held stagedFile(JsonNode object, JsonNode values, JsonNode facts, UUID content) {
        return new Held(
                object,
                Stream.of(values, facts)
                        .flatMap(given -> given.propertyNames().stream())
                        .distinct()
                        .toList(),
                List.of(),
                content);
    }

    /** The same file with other bytes. Its size counts as changed even if it is the same, so that saving writes it. */
    public Held withContent(FileContent file, Writes database) {
        Held resized = with(file.facts());
        return new Held(
                resized.object,
                given,
                Stream.concat(resized.changed.stream(), Stream.of("size"))
                        .distinct()
                        .toList(),
                database.stage(file));
    }

    public FileContent content(ClassTable table, Reads database) {
        return database.content(table, object, content);
    }

    public String id() {
        return object.path("id").stringValue();
    }

    public boolean unsaved() {
        return given != null;
    }

    public boolean pending() {
        return unsaved() || !changed.isEmpty();
    }

    /** A property that is set to the value it has is not changed, so that saving won't write it. */
    public Held with(JsonNode values) {
        Set<String> names = new LinkedHashSet<>(changed);
        values.forEachEntry((name, value) -> {
            if (!Json.same(value, object.path(name))) names.add(name);
        });
        return new Held(
                Json.object().setAll(object.asObject()).setAll(values.asObject()), given, List.copyOf(names), content);
    }

    /** The database's newer copy of this object, with the pending changes kept. */
    Held over(JsonNode stored) {
        return new Held(Json.object().setAll(stored.asObject()).setAll(values(changed)), null, changed, content);
    }

    /** Once that earlier state of it has been saved: with only what has changed since then pending. */
    public Held since(Held saved) {
        return new Held(
                object,
                null,
                changed.stream()
                        .filter(name -> !Json.same(object.path(name), saved.object.path(name))
                                || (name.equals("size") && !Objects.equals(content, saved.content)))
                        .toList(),
                Objects.equals(content, saved.content) ? null : content);
    }

    public ObjectNode values(Collection<String> names) {
        ObjectNode values = Json.object();
        names.forEach(name -> values.set(name, object.path(name)));
        return values;
    }
}
