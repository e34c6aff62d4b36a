package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds the writes that would overwrite what someone else has saved since their writer read the object. */
public final class Conflicts {
    private static final int MAX_LISTED = 100;

    private Conflicts() {}

    /**
     * The present values of the properties that are no longer as they were read. One that is already what would be written is no
     * conflict, unless it is a number: two callers who each take 1 from 100 both write 99.
     */
    public static ObjectNode between(JsonNode read, JsonNode written, JsonNode stored) {
        ObjectNode present = Json.object();
        read.forEachEntry((name, was) -> {
            JsonNode now = stored.path(name);
            if (!Json.same(now, was) && (now.isNumber() || !Json.same(now, written.path(name)))) present.set(name, now);
        });
        return present;
    }

    /** @param stored as the writer has just read it */
    public static Stream<AppliedChanges.Conflict> of(Write write, JsonNode stored) {
        List<String> hidden = Named.names(write.dataClass().allProperties().stream()
                .filter(property -> !stored.has(property.name()))
                .toList());
        return of(write, stored, true, hidden);
    }

    /**
     * @param mayRead without that, the writer isn't told the present values
     * @param hidden properties that the writer can't have read. A conflict over one would tell something of its value
     */
    static Stream<AppliedChanges.Conflict> of(
            Write write, JsonNode stored, boolean mayRead, Collection<String> hidden) {
        ObjectNode present = switch (write) {
            case Write.Update update -> between(update.read(), update.values().set(), stored);
            case Write.Delete delete -> between(delete.read(), Json.object(), stored);
            case Write.Create _ -> Json.object();
        };
        if (present.remove(hidden).isEmpty()) return Stream.empty();
        return Stream.of(new AppliedChanges.Conflict(
                write.dataClass().name(),
                write.id(),
                "Someone has changed its %s since it was read.".formatted(String.join(", ", present.propertyNames())),
                mayRead ? present : Json.object()));
    }

    /** Throws if there are any. The values go only in the failure's details, as its message reaches callers who may not see them. */
    public static void refuse(List<AppliedChanges.Conflict> conflicts, Function<String, DataClass> classes) {
        if (conflicts.isEmpty()) return;
        AppliedChanges.Conflict first = conflicts.getFirst();
        throw new Failure(new Failure.Info(
                Failure.CONFLICT,
                "Nothing was saved, because of %s%s. %s"
                        .formatted(
                                classes.apply(first.objectClass()).definition().inWords(first.id()),
                                conflicts.size() == 1 ? "" : " and %,d more".formatted(conflicts.size() - 1),
                                first.reason()),
                null,
                Json.of(conflicts.stream().limit(MAX_LISTED).toList()),
                null));
    }

    /** The conflicts that {@link #refuse} threw this for. Empty for any other failure. */
    public static List<AppliedChanges.Conflict> in(Failure failure) {
        JsonNode details = Json.of(failure.info().details());
        return failure.code().equals(Failure.CONFLICT) && details.isArray()
                ? List.of(Json.MAPPER.treeToValue(details, AppliedChanges.Conflict[].class))
                : List.of();
    }
}
