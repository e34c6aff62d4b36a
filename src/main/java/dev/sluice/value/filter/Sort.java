package dev.sluice.value.filter;

import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** An order of objects. Unset values come last either way, and ties fall back to creation order, or else to the order of the keys. */
public record Sort(List<By> keys) {
    public static final Sort NONE = new Sort(List.of());

    public record By(PropertyPath property, boolean descending) {}

    public Comparator<JsonNode> comparator(PropertyPath.Referenced referenced) {
        Comparator<JsonNode> order = (_, _) -> 0;
        for (By key : keys) {
            ValueType type = key.property().last().valueType();
            order = order.thenComparing(object -> key.property().comparedIn(object, referenced), (a, b) -> {
                if (Json.isAbsent(a) || Json.isAbsent(b)) return Boolean.compare(Json.isAbsent(a), Json.isAbsent(b));
                return key.descending() ? type.compare(b, a) : type.compare(a, b);
            });
        }
        return order.thenComparing(object -> object.has("createdAt")
                        ? Instant.parse(object.get("createdAt").stringValue())
                        : Instant.EPOCH)
                .thenComparing(object -> object.path("id").stringValue(), Ids::compare);
    }
}
