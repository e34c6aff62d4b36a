package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.data.NewValues;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Scope;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
 * @param author for a new object that an agent has made, or one whose values only the original of this agent can save
 * @param isCopy it was passed to the action that has it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TrackedObject(
        JsonNode object,
        @Nullable List<String> given,
        List<String> changed,
        @Nullable UUID content,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) PropertyEdits edits,
        @Nullable ChangeAuthor author,

        @JsonInclude(JsonInclude.Include.NON_DEFAULT) @JsonProperty("copy")
        boolean isCopy) {
    private static final String SIZE = "size";

    public TrackedObject {
        edits = requireNonNullElse(edits, PropertyEdits.NONE);
    }

    public TrackedObject(JsonNode object, @Nullable List<String> given, List<String> changed, @Nullable UUID content) {
        this(object, given, changed, content, PropertyEdits.NONE, null, false);
    }

    public static TrackedObject stored(JsonNode object) {
        return new TrackedObject(object, null, List.of(), null);
    }

    public static TrackedObject created(
            DataClass dataClass, JsonNode values, ValueType.Spelling spelling, Scope scope) {
        return created(dataClass.newObject(values, spelling, scope.newId(), scope.now(), scope.caller()), values);
    }

    public static TrackedObject created(JsonNode object, JsonNode values) {
        return new TrackedObject(object, List.copyOf(values.propertyNames()), List.of(), null);
    }

    public static TrackedObject createdFile(
            DataClass dataClass,
            FileContent file,
            JsonNode values,
            ValueType.Spelling spelling,
            Scope scope,
            DataWriter database) {
        ObjectNode object =
                dataClass.newFile(file.facts(), values, spelling, scope.newId(), scope.now(), scope.caller());
        return stagedFile(object, values, file.facts(), database.stage(file));
    }

    public static TrackedObject stagedFile(JsonNode object, JsonNode values, JsonNode facts, UUID content) {
        List<String> given =
                List.copyOf(Json.copy(values).setAll(facts.asObject()).propertyNames());
        return new TrackedObject(object, given, List.of(), content);
    }

    /** In memory. */
    public FileContent content(DataClass dataClass, DataReader database) {
        return streamedContent(dataClass, database).loaded();
    }

    public FileContent streamedContent(DataClass dataClass, DataReader database) {
        return database.content(dataClass, object, content);
    }

    public String id() {
        return ObjectClass.idOf(object);
    }

    public boolean unsaved() {
        return given != null;
    }

    public boolean pending() {
        return unsaved() || !changed.isEmpty();
    }

    /** Its trusted properties, without any whose value is not the stored one. */
    public ObjectNode trustedValues(DataClass dataClass) {
        if (unsaved() || author != null) return Json.object();
        return values(Named.names(dataClass.definition().properties().stream()
                        .filter(Property::trusted)
                        .toList()))
                .without(changed);
    }

    /** For a copy of an agent, which sees what is pending but can't save it. */
    public TrackedObject withNothingToSave() {
        ChangeAuthor original =
                pending() || author != null ? new ChangeAuthor("", ChangeAuthor.Status.UNGUARDED) : null;
        return new TrackedObject(object, null, List.of(), content, PropertyEdits.NONE, original, false);
    }

    public ObjectNode values(Collection<String> names) {
        ObjectNode values = Json.object();
        names.forEach(name -> values.set(name, object.path(name)));
        return values;
    }

    /** As it would look with these values. */
    public TrackedObject with(JsonNode values) {
        return edited(NewValues.setting(values), "", null);
    }

    /**
     * A property that is set to the value it has is not changed, so that saving won't write it.
     *
     * @param step identifies the edit, and is unique in a run
     */
    TrackedObject edited(NewValues values, String step, @Nullable ChangeAuthor by) {
        ObjectNode results = values.on(object);
        // An agent's new edit replaces the one that a conflict made stale.
        TrackedObject tracked = by == null
                ? this
                : withEdits(edits.filterMap(
                        edit -> Optional.of(edit).filter(_ -> !edit.stale() || !results.has(edit.property()))));
        for (String name : results.propertyNames()) {
            JsonNode amount = values.added().get(name);
            if (!Json.same(results.get(name), object.path(name)))
                tracked = tracked.plusEdit(
                        PropertyEdit.first(step, name, object.path(name), results.get(name), amount, by));
        }
        return tracked.withValues(results);
    }

    /** The same file with other bytes. Its size counts as changed even if it is the same, so that saving writes it. */
    TrackedObject withContent(FileContent file, UUID staged, String step, @Nullable ChangeAuthor by) {
        TrackedObject tracked = edited(NewValues.setting(file.facts().without(SIZE)), step, by)
                .plusEdit(PropertyEdit.first(
                        step, SIZE, object.path(SIZE), file.facts().get(SIZE), null, by))
                .withValues(file.facts());
        return new TrackedObject(tracked.object, given, tracked.changed, staged, tracked.edits, author, isCopy);
    }

    private TrackedObject plusEdit(PropertyEdit edit) {
        List<String> names = Stream.concat(changed.stream(), Stream.of(edit.property()))
                .distinct()
                .toList();
        return new TrackedObject(object, given, names, content, edits.plus(edit), author, isCopy);
    }

    TrackedObject withValues(JsonNode values) {
        JsonNode merged = Json.copy(object).setAll(values.asObject());
        return new TrackedObject(merged, given, changed, content, edits, author, isCopy);
    }

    /** With its values as they are, and only these edits still pending. */
    TrackedObject withEdits(PropertyEdits left) {
        List<String> names = changed.stream()
                .filter(name -> edits.of(name).isEmpty() || !left.of(name).isEmpty())
                .toList();
        return new TrackedObject(
                object, given, names, unsaved() || names.contains(SIZE) ? content : null, left, author, isCopy);
    }

    /** The database's newer values of this object, with the pending changes kept. */
    TrackedObject refreshed(JsonNode stored) {
        return new TrackedObject(
                withValues(stored).withValues(values(changed)).object, null, changed, content, edits, null, isCopy);
    }

    /** After a save: nothing is pending. */
    TrackedObject saved(JsonNode stamps) {
        return new TrackedObject(withValues(stamps).object, null, List.of(), null, PropertyEdits.NONE, null, isCopy);
    }

    /** After an earlier state of this object was saved: only what has changed since then stays pending. */
    public TrackedObject minusSaved(TrackedObject saved) {
        TrackedObject rest = withEdits(edits.filterMap(
                edit -> saved.edits.sameAs(edit).map(edit::minusSaved).orElse(Optional.of(edit))));
        UUID unsavedContent = Objects.equals(content, saved.content) ? null : content;
        return new TrackedObject(object, null, rest.changed, unsavedContent, rest.edits, null, isCopy);
    }

    /** For another action's data source. */
    TrackedObject copy() {
        return new TrackedObject(object, given, changed, content, edits.map(PropertyEdit::inCopy), author, true);
    }

    /** For a copy that takes its original's place. */
    TrackedObject replacing(TrackedObject original) {
        return withEdits(edits.mergedInto(original.edits));
    }

    /** After a conflict: it shows these values, and its changes to them can't be saved until they are made again. */
    public TrackedObject afterConflict(JsonNode present) {
        return withValues(present).withEdits(edits.map(edit -> present.has(edit.property()) ? edit.asStale() : edit));
    }

    /** The agents' tools that have a part in what is pending. */
    public Stream<ChangeAuthor> authors() {
        return Stream.concat(Stream.of(author), edits.list().stream().map(PropertyEdit::author))
                .filter(Objects::nonNull)
                .distinct();
    }

    private TrackedObject withAuthors(@Nullable ChangeAuthor maker, PropertyEdits attributed) {
        return new TrackedObject(object, given, changed, content, attributed, unsaved() ? maker : null, isCopy);
    }

    /** A new object as this agent's, unless it is already another's. */
    public TrackedObject createdBy(ChangeAuthor maker) {
        return withAuthors(requireNonNullElse(author, maker), edits);
    }

    /** With another author for each pending change. Null stands for a node. */
    public TrackedObject attributed(Function<@Nullable ChangeAuthor, @Nullable ChangeAuthor> change) {
        return withAuthors(change.apply(author), edits.map(edit -> edit.withAuthor(change.apply(edit.author()))));
    }

    /** With the changes that were shown in that earlier state of it marked as this author's. */
    public TrackedObject attributed(TrackedObject shown, ChangeAuthor other) {
        return withAuthors(
                other, edits.map(edit -> shown.edits.sameAs(edit).isPresent() ? edit.withAuthor(other) : edit));
    }

    /** As if that author's changes had never been made. Empty if that author created the object. */
    public Optional<TrackedObject> without(ChangeAuthor dropped) {
        if (dropped.equals(author)) return Optional.empty();
        PropertyEdits left = edits.without(dropped);
        return Optional.of(withEdits(left).withValues(edits.read().setAll(left.values())));
    }

    /** For changes that 0.1.0 stored, which don't say what was read. */
    public TrackedObject withReadValues(JsonNode before) {
        TrackedObject tracked = this;
        for (String name : changed)
            if (edits.of(name).isEmpty() && before.has(name))
                tracked =
                        tracked.plusEdit(PropertyEdit.first("", name, before.get(name), object.path(name), null, null));
        return tracked;
    }

    /** What saving it writes. */
    public NewValues newValues() {
        ObjectNode added = edits.added();
        return new NewValues(values(changed).setAll(edits.values()).without(added.propertyNames()), added);
    }

    /** These properties as they were read, as far as that is known. */
    public ObjectNode read(Collection<String> names) {
        return values(names).without(changed).setAll(edits.read().retain(names));
    }
}
