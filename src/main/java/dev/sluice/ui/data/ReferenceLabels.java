package dev.sluice.ui.data;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.TimeZones;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Criteria;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.ui.form.ValueField;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Shapes;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Labels for the objects that references point to: the first text property of each, if the caller may read it. */
public final class ReferenceLabels {
    private static final int OFFERED = 50;

    private final Factory services;
    private final Optional<ZoneId> zone;
    private final Cache<String, String> byId =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    private ReferenceLabels(Factory services) {
        this.services = services;
        zone = services.zones().chosenFor(services.caller());
    }

    /** One query for each reference property, however many objects there are. */
    public void load(DataClass dataClass, List<JsonNode> objects) {
        for (Property property : dataClass.definition().properties())
            load(property, objects.stream().map(object -> object.path(property.name())));
    }

    /** Does nothing for a property that is no reference. */
    void load(Typed property, Stream<JsonNode> values) {
        // A past run's classes may have been renamed or deleted since.
        if (services.catalog().snapshot().schema().find(property.objectClass()).isEmpty()) return;
        List<String> ids = values.flatMap(HttpFields::texts)
                .filter(text -> ValueType.id(text).isPresent())
                .distinct()
                .toList();
        if (!ids.isEmpty()) find(property, _ -> condition("id", "in", Json.of(ids)), ids.size());
    }

    public Schema schema() {
        return services.catalog().snapshot().schema();
    }

    /** Looks up the labels of those objects, as far as the caller may read them. */
    public void loadOwn(DataClass dataClass, List<String> ids) {
        if (!ids.isEmpty()) find(dataClass, _ -> condition("id", "in", Json.of(ids)), ids.size());
    }

    /** For text that may be the id of an object of any class that the flow works with, such as: the Order "A2". */
    public Optional<String> inFlow(String flow, String text) {
        CatalogSnapshot.FlowVersion live = services.catalog().snapshot().flows().get(flow);
        if (live == null || ValueType.id(text).isEmpty()) return Optional.empty();
        Schema schema = services.catalog().snapshot().schema();
        Stream<Typed> properties = Shapes.all(ClassRef.class, live.flow())
                .flatMap(used -> schema.find(used.name()).stream())
                .flatMap(dataClass -> dataClass.definition().properties().stream());
        return Stream.concat(
                        Shapes.all(ClassRef.class, live.flow()).map(ClassRef::name),
                        Stream.concat(Shapes.all(Typed.class, live.flow()), properties)
                                .map(Typed::objectClass))
                .distinct()
                .flatMap(name -> schema.find(name).stream())
                .filter(dataClass -> !dataClass.isBuiltIn()
                        && !find(dataClass, _ -> condition("id", "eq", Json.of(text)), 1)
                                .isEmpty())
                .findFirst()
                .map(dataClass -> "the %s %s".formatted(dataClass.name(), Json.quoted(of(text))));
    }

    public ValueField.References references() {
        return new ValueField.References(this::search, this::of);
    }

    /** The ids of the objects whose label has this text in it. */
    private List<String> search(Typed reference, String text) {
        return find(
                reference,
                label -> label.equals("id") || text.isEmpty()
                        ? Json.array()
                        : condition(label, "contains", Json.of(text)),
                OFFERED);
    }

    private List<String> find(Typed reference, Function<String, JsonNode> filter, int limit) {
        return find(services.catalog().snapshot().schema().target(reference), filter, limit);
    }

    private List<String> find(DataClass target, Function<String, JsonNode> filter, int limit) {
        if (!DataGate.isKnownTo(services.caller(), target)) return List.of();
        String label = target.definition().labelProperty().name();
        DirectObjects objects = services.data()
                .directly(services.caller(), services.catalog().snapshot().schema(), target.name());
        if (!objects.may(Grant.Operation.READ)) return List.of();
        List<JsonNode> found = objects.range(new Criteria(filter.apply(label), Json.array(), ""), 0, limit);
        found.forEach(object -> remember(target, object));
        return found.stream().map(object -> object.path("id").stringValue()).toList();
    }

    /** Caches the object's label. The object need not be stored. */
    public void remember(DataClass dataClass, JsonNode object) {
        String id = object.path("id").stringValue();
        byId.put(id, object.path(dataClass.definition().labelProperty().name()).stringValue(id));
    }

    private static JsonNode condition(String property, String op, JsonNode value) {
        return Json.array()
                .add(Json.object().put("property", property).put("op", op).set("value", value));
    }

    /** With its offset, so that it can be typed in as it is shown. */
    private String inZone(String moment) {
        return zone.flatMap(chosen ->
                        read(moment).map(time -> DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(chosen))))
                .orElse(moment);
    }

    /** A past run's value may be from when the property had another type. */
    private static Optional<Instant> read(String moment) {
        try {
            return Optional.of(Instant.parse(moment));
        } catch (DateTimeException _) {
            return Optional.empty();
        }
    }

    /** The id itself, if no label is known. */
    public String of(String id) {
        return requireNonNullElse(byId.getIfPresent(id), id);
    }

    public String shown(Typed property, JsonNode value) {
        if (property.type() == Type.JSON) return Json.spliced(value);
        return HttpFields.texts(value)
                .map(text -> property.type() == Type.REFERENCE
                        ? of(text)
                        : property.type() == Type.DATETIME ? inZone(text) : text)
                .collect(joining(", "));
    }

    @SpringComponent
    public record Factory(CurrentUser currentUser, TimeZones zones, Catalog catalog, DataGate data)
            implements ScreenServices {
        public ReferenceLabels create() {
            return new ReferenceLabels(this);
        }
    }
}
