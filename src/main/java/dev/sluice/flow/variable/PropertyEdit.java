package dev.sluice.flow.variable;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.data.NewValues;
import dev.sluice.value.Json;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Pending changes to one property of one object, made one after another by the same author. This is a stored format.
 *
 * @param id the same in each copy of the object, so that it is saved once whichever copy is saved
 * @param count how many changes it stands for
 * @param read the value before the first of them
 * @param value the value after the last
 * @param added their sum, if all of them only add
 * @param author null for a node
 * @param inherited it was copied with the object. Later changes are merged only into the original
 * @param stale its agent has been told that someone else has changed the property, and has not set it again
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PropertyEdit(
        String id,
        int count,
        String property,
        JsonNode read,
        JsonNode value,
        @Nullable JsonNode added,
        @Nullable ChangeAuthor author,
        boolean inherited,
        boolean stale) {
    static PropertyEdit first(
            String id,
            String property,
            JsonNode read,
            JsonNode value,
            @Nullable JsonNode added,
            @Nullable ChangeAuthor author) {
        return new PropertyEdit(id, 1, property, read.missingAs(Json.NULL), value, added, author, false, false);
    }

    boolean canMergeWith(PropertyEdit next) {
        return !inherited && Objects.equals(author, next.author);
    }

    PropertyEdit mergedWith(PropertyEdit next) {
        JsonNode sum = added == null || next.added == null ? null : NewValues.sum(added, next.added);
        return new PropertyEdit(id, count + next.count, property, read, next.value, sum, author, false, stale);
    }

    boolean isSameAs(PropertyEdit other) {
        return id.equals(other.id) && property.equals(other.property);
    }

    /** What is left of it once an earlier or the same state of it has been saved. */
    Optional<PropertyEdit> minusSaved(PropertyEdit saved) {
        if (saved.count >= count) return Optional.empty();
        JsonNode rest = added == null || saved.added == null ? null : NewValues.difference(added, saved.added);
        return Optional.of(new PropertyEdit(
                id + "+" + saved.count,
                count - saved.count,
                property,
                saved.value,
                value,
                rest,
                author,
                inherited,
                stale));
    }

    /** With another value to start from. */
    PropertyEdit rebasedOn(JsonNode before) {
        return new PropertyEdit(
                id,
                count,
                property,
                before,
                added == null ? value : NewValues.sum(before, added),
                added,
                author,
                inherited,
                stale);
    }

    PropertyEdit withAuthor(@Nullable ChangeAuthor other) {
        return new PropertyEdit(id, count, property, read, value, added, other, inherited, stale);
    }

    PropertyEdit inCopy() {
        return new PropertyEdit(id, count, property, read, value, added, author, true, stale);
    }

    PropertyEdit asStale() {
        return new PropertyEdit(id, count, property, read, value, added, author, inherited, true);
    }
}
