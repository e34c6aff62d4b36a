package dev.sluice.flow.local;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.access.User;
import dev.sluice.data.FileContent;
import dev.sluice.data.NewValues;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.flow.Scope;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An object in a data source, with what has not been saved of it. This is a stored format.
 *
 * @param given null once it is in the database; until then, the properties that it was created with
 * @param changed the properties that have been set since it was created, read or saved
 * @param content for a file, its bytes that are not saved yet
 * @param edits how the changed properties came by their values, in order
 * @param author for a new object that an agent has made
 * @param isCopy it was passed to the action that has it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Held(
        JsonNode object,
        @Nullable List<String> given,
        List<String> changed,
        @Nullable UUID content,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Edit> edits,
        @Nullable Author author,

        @JsonInclude(JsonInclude.Include.NON_DEFAULT) @JsonProperty("copy")
        boolean isCopy) {
    private static final String SIZE = "size";

    public Held {
        edits = requireNonNullElse(edits, List.of());
    }

    public Held(JsonNode object, @Nullable List<String> given, List<String> changed, @Nullable UUID content) {
        this(object, given, changed, content, List.of(), null, false);
    }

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

    public ObjectNode values(Collection<String> names) {
        ObjectNode values = Json.object();
        names.forEach(name -> values.set(name, object.path(name)));
        return values;
    }

    /** As it would look with these values. */
    public Held with(JsonNode values) {
        return edited(NewValues.setting(values), "", null);
    }

    /**
     * A property that is set to the value it has is not changed, so that saving won't write it.
     *
     * @param step what makes the edit, which is different each time in a run
     */
    Held edited(NewValues values, String step, @Nullable Author by) {
        ObjectNode results = values.on(object);
        List<Edit> all = new ArrayList<>(edits);
        Set<String> names = new LinkedHashSet<>(changed);
        results.forEachEntry((name, value) -> {
            // An agent that has been told the present value starts from that.
            if (by != null
                    && all.removeIf(edit -> edit.stale() && edit.property().equals(name))) names.remove(name);
            if (Json.same(value, object.path(name))) return;
            names.add(name);
            append(
                    all,
                    Edit.first(
                            step, name, object.path(name), value, values.added().get(name), by));
        });
        return new Held(
                Json.object().setAll(object.asObject()).setAll(results),
                given,
                List.copyOf(names),
                content,
                List.copyOf(all),
                author,
                isCopy);
    }

    private static void append(List<Edit> all, Edit next) {
        int last = all.size() - 1;
        while (last >= 0 && !all.get(last).property().equals(next.property())) last--;
        if (last >= 0 && all.get(last).goesOnWith(next))
            all.set(last, all.get(last).then(next));
        else all.add(next);
    }

    /** The same file with other bytes. Its size counts as changed even if it is the same, so that saving writes it. */
    Held withContent(FileContent file, UUID staged, String step, @Nullable Author by) {
        Held renamed = edited(NewValues.setting(file.facts().without(SIZE)), step, by);
        JsonNode size = file.facts().get(SIZE);
        List<Edit> all = new ArrayList<>(renamed.edits);
        append(all, Edit.first(step, SIZE, object.path(SIZE), size, null, by));
        return new Held(
                Json.object().setAll(renamed.object.asObject()).set(SIZE, size),
                given,
                Stream.concat(renamed.changed.stream(), Stream.of(SIZE))
                        .distinct()
                        .toList(),
                staged,
                List.copyOf(all),
                author,
                isCopy);
    }

    /** The database's newer values of this object, with the pending changes kept. */
    Held over(JsonNode stored) {
        return new Held(
                Json.object()
                        .setAll(object.asObject())
                        .setAll(stored.asObject())
                        .setAll(values(changed)),
                null,
                changed,
                content,
                edits,
                null,
                isCopy);
    }

    /** Once all that was pending is in the database. */
    Held saved(JsonNode stamps) {
        return new Held(
                Json.object().setAll(object.asObject()).setAll(stamps.asObject()),
                null,
                List.of(),
                null,
                List.of(),
                null,
                isCopy);
    }

    /** Once that earlier state of it has been saved: with only what has changed since then pending. */
    public Held since(Held saved) {
        Held rest =
                keeping(edits.stream()
                        .flatMap(edit -> saved.edits.stream()
                                .filter(edit::isSameAs)
                                .findFirst()
                                .map(edit::after)
                                .orElse(Optional.of(edit))
                                .stream())
                        .toList());
        return new Held(
                object,
                null,
                rest.changed,
                Objects.equals(content, saved.content) ? null : content,
                rest.edits,
                null,
                isCopy);
    }

    /** With its values as they are, and only these edits still pending. */
    Held keeping(List<Edit> left) {
        List<String> names = changed.stream()
                .filter(name -> editsOf(name).isEmpty()
                        || left.stream().anyMatch(edit -> edit.property().equals(name)))
                .toList();
        return new Held(object, given, names, unsaved() || names.contains(SIZE) ? content : null, left, author, isCopy);
    }

    List<Edit> editsOf(String property) {
        return edits.stream().filter(edit -> edit.property().equals(property)).toList();
    }

    /** For another action's data source. */
    Held copy() {
        return new Held(
                object,
                given,
                changed,
                content,
                edits.stream().map(Edit::inCopy).toList(),
                author,
                true);
    }

    /** After a conflict: it shows these values, and its changes to them can't be saved until they are made again. */
    public Held told(JsonNode present) {
        return new Held(
                Json.object().setAll(object.asObject()).setAll(present.asObject()),
                given,
                changed,
                content,
                edits.stream()
                        .map(edit -> present.has(edit.property()) ? edit.asStale() : edit)
                        .toList(),
                author,
                isCopy);
    }

    /** The agents' tools that have a part in what is pending. */
    public Stream<Author> authors() {
        return Stream.concat(Stream.of(author), edits.stream().map(Edit::author))
                .filter(Objects::nonNull)
                .distinct();
    }

    /** A new object as this agent's, unless it is already another's. */
    public Held createdBy(Author maker) {
        return new Held(object, given, changed, content, edits, requireNonNullElse(author, maker), isCopy);
    }

    /** With another author for each pending change. Null stands for a node. */
    public Held attributed(Function<@Nullable Author, @Nullable Author> change) {
        return new Held(
                object,
                given,
                changed,
                content,
                edits.stream().map(edit -> edit.by(change.apply(edit.author()))).toList(),
                unsaved() ? change.apply(author) : null,
                isCopy);
    }

    /** With the changes that were shown in that earlier state of it marked as this author's. */
    public Held attributed(Held shown, Author other) {
        return new Held(
                object,
                given,
                changed,
                content,
                edits.stream()
                        .map(edit -> shown.edits.stream().anyMatch(edit::isSameAs) ? edit.by(other) : edit)
                        .toList(),
                unsaved() ? other : null,
                isCopy);
    }

    /** For changes that 0.1.0 stored, which don't say what was read. */
    public Held readAs(JsonNode before) {
        if (!edits.isEmpty()) return this;
        return new Held(
                object,
                given,
                changed,
                content,
                changed.stream()
                        .filter(before::has)
                        .map(name -> Edit.first("", name, before.get(name), object.path(name), null, null))
                        .toList(),
                author,
                isCopy);
    }

    /** As if that author's changes had never been made. Nothing, if it has made the object. */
    public Optional<Held> without(Author dropped) {
        if (dropped.equals(author)) return Optional.empty();
        ObjectNode values = Json.object();
        List<Edit> left = new ArrayList<>();
        for (Edit edit : edits) {
            values.putIfAbsent(edit.property(), edit.read());
            if (dropped.equals(edit.author())) continue;
            left.add(edit.from(values.get(edit.property())));
            values.set(edit.property(), left.getLast().value());
        }
        Held rest = keeping(List.copyOf(left));
        return Optional.of(new Held(
                Json.object().setAll(object.asObject()).setAll(values),
                given,
                rest.changed,
                rest.content,
                rest.edits,
                author,
                isCopy));
    }

    /** What saving it writes. */
    public NewValues newValues() {
        ObjectNode set = Json.object();
        ObjectNode added = Json.object();
        for (String name : changed) {
            List<Edit> own = editsOf(name);
            if (own.isEmpty()) set.set(name, object.path(name));
            else if (own.stream().anyMatch(edit -> edit.added() == null))
                set.set(name, own.getLast().value());
            else own.forEach(edit -> added.set(name, NewValues.sum(added.path(name), requireNonNull(edit.added()))));
        }
        return new NewValues(set, added);
    }

    /** These properties as they were read, without what is pending. A change that 0.1.0 stored doesn't say, and is left out. */
    public ObjectNode read(Collection<String> names) {
        ObjectNode read = Json.object();
        for (String name : names) {
            if (!changed.contains(name)) read.set(name, object.path(name));
            else editsOf(name).stream().findFirst().ifPresent(edit -> read.set(name, edit.read()));
        }
        return read;
    }
}
