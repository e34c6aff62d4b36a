package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.sluice.data.NewValues;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One change to a variable or a data source. The journal stores these, and a resumed run applies them again. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "op")
public sealed interface Delta {
    /** How many items it changes. */
    default int size() {
        return switch (this) {
            case Assign assign -> assign.value().size();
            case Hold hold -> hold.objects().size();
            case Patch patch -> patch.ids().size();
            case Drop drop -> drop.ids().size();
            case Saved saved -> saved.ids().size();
            case Renamed renamed -> renamed.ids().size();
            case Edit _, Clear _, Upserted _ -> 0;
        };
    }

    @JsonTypeName("set")
    record Assign(JsonNode value) implements Delta {}

    /** How the journal has an {@link Assign} that keeps much of the value that the run had last assigned. */
    @JsonTypeName("edit")
    record Edit(ValueEdit change) implements Delta {}

    /** Adds objects, each in the place of any that has its id. */
    @JsonTypeName("hold")
    record Hold(List<TrackedObject> objects) implements Delta {}

    /** @param step identifies the edit */
    @JsonTypeName("patch")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Patch(
            List<String> ids,
            JsonNode values,
            @Nullable JsonNode added,
            @Nullable String step,
            @Nullable ChangeAuthor author)
            implements Delta {
        public TrackedObject on(TrackedObject tracked) {
            return tracked.edited(
                    new NewValues(values, requireNonNullElse(added, Json.object())),
                    requireNonNullElse(step, ""),
                    author);
        }
    }

    @JsonTypeName("drop")
    record Drop(List<String> ids) implements Delta {}

    @JsonTypeName("clear")
    record Clear() implements Delta {}

    /** The run has upserted these, so it doesn't count as having read them. */
    @JsonTypeName("upserted")
    record Upserted(List<String> ids) implements Delta {}

    /** A connected database has given new objects their ids, which are here by those that they had. */
    @JsonTypeName("renamed")
    record Renamed(Map<String, String> ids) implements Delta {}

    /** These are in the database as they stand, with these stamps if they were updated. */
    @JsonTypeName("saved")
    record Saved(
            List<String> ids,
            JsonNode stamps,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Shared> shared) implements Delta {
        /** What other copies of an object need to know: the edits that were saved, and the values that came of them. */
        public record Shared(String id, PropertyEdits edits, JsonNode values) {}

        public Saved {
            shared = requireNonNullElse(shared, List.of());
        }
    }
}
