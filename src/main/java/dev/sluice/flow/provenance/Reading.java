package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What one prompt, message or result adds to what an agent has read. This is a stored format.
 *
 * @param vouched the parts of it that are vouched for, where the whole is not
 */
public record Reading(
        Label label,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> vouched) {
    public static final Reading NOTHING = Reading.of(Label.NEUTRAL);

    public Reading {
        requireNonNull(label);
        vouched = List.copyOf(requireNonNullElse(vouched, List.of()));
    }

    public static Reading of(Label label) {
        return new Reading(label, List.of());
    }

    /** An empty result has nothing in it to obey or to leak. */
    public static Reading of(Label label, JsonNode content) {
        return Scalars.hasText(content) ? of(label) : NOTHING;
    }

    /**
     * Of objects as a model is shown them. A trusted property is vouched for only as it is stored.
     *
     * @param tracked finds the object that one of them shows
     */
    public static Reading ofObjects(
            Collection<JsonNode> shown, DataClass dataClass, Function<JsonNode, Optional<TrackedObject>> tracked) {
        List<String> vouched = new ArrayList<>();
        Label label = Label.NEUTRAL;
        for (JsonNode object : shown) {
            JsonNode trusted = tracked.apply(object)
                    .map(found -> found.trustedValues(dataClass))
                    .orElseGet(Json::object);
            for (Map.Entry<String, JsonNode> property : object.properties()) {
                if (isMadeId(property) || !Scalars.hasText(property.getValue())) continue;
                boolean isStored = Json.same(trusted.path(property.getKey()), property.getValue());
                if (isStored) Scalars.in(property.getValue()).forEach(vouched::add);
                label = label.and(isStored ? new Label(Label.Trust.NEUTRAL, true) : Label.PRIVATE);
            }
        }
        return new Reading(label, vouched.stream().distinct().toList());
    }

    /** Another database's key may be any text that someone has typed. */
    private static boolean isMadeId(Map.Entry<String, JsonNode> property) {
        String text = property.getValue().stringValue("");
        return property.getKey().equals(ObjectClass.ID.name())
                && (Ids.isNumber(text) || ValueType.id(text).isPresent());
    }

    /** For one that is not vouched for as a whole. */
    public Reading and(Reading other) {
        return new Reading(
                label.and(other.label),
                Stream.concat(vouched.stream(), other.vouched.stream()).toList());
    }
}
