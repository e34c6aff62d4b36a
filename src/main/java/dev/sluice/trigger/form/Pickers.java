package dev.sluice.trigger.form;

import dev.sluice.access.User;
import dev.sluice.data.Criteria;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Gatherers;
import tools.jackson.databind.JsonNode;

/** The objects that a person can choose among for a flow, which are those that they may read inside one. */
public record Pickers(DataGate data, User caller, Schema schema, boolean isStranger) {
    Pickers(DataGate data, FormVisit visit) {
        this(data, visit.caller(), visit.schema(), visit.trigger().isPublic());
    }

    static final int OFFERED = 100;
    static final int MAX_CHOSEN = 1_000;
    private static final int MAX_SEARCH = 200;

    public record Choice(String id, String label) {}

    /** One more than is offered, if there are more. */
    public List<Choice> search(Typed reference, String text) {
        return find(
                reference,
                OFFERED + 1,
                label -> text.isBlank()
                        ? Criteria.ALL.filter()
                        : Json.array()
                                .add(Json.object()
                                        .put("property", label.name())
                                        .put("op", label.isId() ? "eq" : "contains")
                                        .put("value", Texts.storable(Texts.head(text.strip(), MAX_SEARCH)))));
    }

    /** Without those that the caller may not read, or that are past the most that can be chosen. */
    public List<Choice> among(Typed reference, Collection<String> ids) {
        DataClass target = schema.target(reference);
        return ids.stream()
                .limit(MAX_CHOSEN)
                .filter(id -> target.idIn(Json.of(id)).isPresent())
                .distinct()
                .gather(Gatherers.windowFixed(OFFERED))
                .flatMap(some -> find(
                        reference, some.size(), _ -> Criteria.ALL.among(some).filter())
                        .stream())
                .toList();
    }

    private List<Choice> find(Typed reference, int limit, Function<Property, JsonNode> filter) {
        DataClass target = schema.target(reference);
        DirectObjects objects = data.forFlow(caller, schema, target);
        if (!objects.may(Grant.Operation.READ)) return List.of();
        // A stranger is never offered a list of personal data.
        if (isStranger && !target.definition().personalKey().isEmpty()) return List.of();
        Property label = target.definition()
                .labelAmong(objects.properties(target, Grant.Operation.READ).stream()
                        .filter(property -> property.gdpr() == null || !isStranger)
                        .toList());
        JsonNode sort = Json.array().add(Json.object().put("property", label.name()));
        return objects.range(new Criteria(filter.apply(label), sort, ""), 0, limit).stream()
                .map(object -> new Choice(
                        ObjectClass.idOf(object), object.path(label.name()).stringValue(ObjectClass.idOf(object))))
                .toList();
    }
}
