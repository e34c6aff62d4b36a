package dev.sluice.flow.local;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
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
            case Clear _ -> 0;
        };
    }

    @JsonTypeName("set")
    record Assign(JsonNode value) implements Delta {}

    /** Adds objects, each in the place of any that has its id. */
    @JsonTypeName("hold")
    record Hold(List<Held> objects) implements Delta {}

    @JsonTypeName("patch")
    record Patch(List<String> ids, JsonNode values) implements Delta {}

    @JsonTypeName("drop")
    record Drop(List<String> ids) implements Delta {}

    @JsonTypeName("clear")
    record Clear() implements Delta {}

    /** These are in the database as they stand, with these stamps if they were updated. */
    @JsonTypeName("saved")
    record Saved(List<String> ids, JsonNode stamps) implements Delta {}
}
