package dev.sluice.flow.local;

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
 * @param inherited it came with a copy, and only the original goes on counting under its id
 * @param stale its agent has been told that someone else has changed the property, and has not set it again
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Edit(
        String id,
        int count,
        String property,
        JsonNode read,
        JsonNode value,
        @Nullable JsonNode added,
        @Nullable Author author,
        boolean inherited,
        boolean stale) {
    static Edit first(
            String id,
            String property,
            JsonNode read,
            JsonNode value,
            @Nullable JsonNode added,
            @Nullable Author author) {
        return new Edit(id, 1, property, read.missingAs(Json.NULL), value, added, author, false, false);
    }

    boolean goesOnWith(Edit next) {
        return !inherited && Objects.equals(author, next.author);
    }

    Edit then(Edit next) {
        JsonNode sum = added == null || next.added == null ? null : NewValues.sum(added, next.added);
        return new Edit(id, count + next.count, property, read, next.value, sum, author, false, stale);
    }

    boolean isSameAs(Edit other) {
        return id.equals(other.id) && property.equals(other.property);
    }

    /** What is left of it once an earlier or the same state of it has been saved. */
    Optional<Edit> after(Edit saved) {
        if (saved.count >= count) return Optional.empty();
        JsonNode rest = added == null || saved.added == null ? null : NewValues.difference(added, saved.added);
        return Optional.of(new Edit(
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

    /** As if the edits before it had left that value. */
    Edit from(JsonNode before) {
        return new Edit(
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

    Edit by(@Nullable Author other) {
        return new Edit(id, count, property, read, value, added, other, inherited, stale);
    }

    Edit inCopy() {
        return new Edit(id, count, property, read, value, added, author, true, stale);
    }

    Edit asStale() {
        return new Edit(id, count, property, read, value, added, author, inherited, true);
    }
}
