package dev.sluice.ui.data;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Change;
import dev.sluice.data.Criteria;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.ObjectKey;
import dev.sluice.data.StandInIds;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.ui.form.ValueField;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Shapes;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Labels for the objects that references point to: the first text property of each, if the caller may read it. */
public final class ReferenceLabels {
    private static final int OFFERED = 50;
    private static final int IDS_AT_ONCE = 500;
    /** How long a screen stands still for a connected database, and how long it then does without. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(5);

    private final Factory services;
    private final Optional<ZoneId> zone;
    private final Supplier<User> caller;
    /** By the stand-in for a new object's key, what it is called. */
    private final Map<String, String> standIns = new HashMap<>();

    private volatile Instant pausedUntil = Instant.MIN;
    private final Cache<ObjectKey, String> byKey =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    private ReferenceLabels(Factory services) {
        this.services = services;
        caller = services.currentUser().lookup();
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
        schema().find(property.objectClass())
                .ifPresent(target -> loadOwn(
                        target, values.flatMap(HttpFields::texts).distinct().toList()));
    }

    public Schema schema() {
        return services.catalog().snapshot().schema();
    }

    /** Looks up the labels of those objects, as far as the caller may read them. */
    public void loadOwn(DataClass dataClass, List<String> ids) {
        ids.stream()
                .filter(id -> dataClass.idIn(Json.of(id)).isPresent() && !standIns.containsKey(id))
                .gather(Gatherers.windowFixed(IDS_AT_ONCE))
                .forEach(some -> find(dataClass, _ -> condition("id", "in", Json.of(some)), some.size()));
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
                .map(dataClass -> "the %s %s"
                        .formatted(dataClass.name(), Json.quoted(of(new ObjectKey(dataClass.name(), text)))));
    }

    public ValueField.References references() {
        return new ValueField.References(this::search, this::of);
    }

    /** The ids of the objects whose label has this text in it. People also know a row of a connected database by its key. */
    private List<String> search(Typed reference, String text) {
        DataClass target = schema().target(reference);
        List<String> byKey = target.isExternal() && target.idIn(Json.of(text)).isPresent()
                ? find(target, _ -> condition("id", "eq", Json.of(text)), 1)
                : List.of();
        List<String> byLabel = find(
                target,
                label -> label.equals("id") || text.isEmpty()
                        ? Json.array()
                        : condition(label, "contains", Json.of(text)),
                OFFERED);
        if (target.isExternal() && isPaused())
            Components.toast("The database is slow or out of reach, so its objects can't be offered right now.");
        return Stream.concat(byKey.stream(), byLabel.stream()).distinct().toList();
    }

    private boolean isPaused() {
        return Instant.now().isBefore(pausedUntil);
    }

    private List<String> find(DataClass target, Function<String, JsonNode> filter, int limit) {
        User reader = caller.get().requireActive();
        if (!DataGate.isKnownTo(reader, target)) return List.of();
        DirectObjects objects = services.data().directly(reader, schema(), target.name());
        if (!objects.may(Grant.Operation.READ)) return List.of();
        var criteria =
                new Criteria(filter.apply(objects.labelOf(objects.dataClass()).name()), Json.array(), "");
        Supplier<List<JsonNode>> read = () -> objects.range(criteria, 0, limit);
        List<JsonNode> found = target.isExternal() ? unlessSlowOrLost(read) : read.get();
        found.forEach(object -> remember(target, object));
        return found.stream().map(ObjectClass::idOf).toList();
    }

    /** Without labels a screen still has the ids, so it neither fails nor waits long for them. */
    private List<JsonNode> unlessSlowOrLost(Supplier<List<JsonNode>> read) {
        Supplier<Optional<List<JsonNode>>> attempt = () -> Failure.attempt(read);
        if (UI.getCurrent() == null) return attempt.get().orElse(List.of());
        if (isPaused()) return List.of();
        Optional<List<JsonNode>> found = CompletableFuture.supplyAsync(attempt, Thread::startVirtualThread)
                .completeOnTimeout(Optional.empty(), LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (found.isEmpty()) pausedUntil = Instant.now().plus(PAUSE_AFTER_FAILURE);
        return found.orElse(List.of());
    }

    /** Caches the object's label: the first text that it has. The object need not be stored. */
    public void remember(DataClass dataClass, JsonNode object) {
        ObjectClass definition = dataClass.definition();
        Property label = definition.labelAmong(definition.properties().stream()
                .filter(property -> object.has(property.name()))
                .toList());
        var key = new ObjectKey(dataClass.name(), ObjectClass.idOf(object));
        // People know a row of a connected database by its key, and its labels need not differ.
        boolean showsKey = dataClass.isExternal() && !standIns.containsKey(key.id());
        object.path(label.name())
                .stringValueOpt()
                .filter(_ -> !label.isId())
                .map(text -> showsKey && !text.equals(key.id()) ? key.id() + " · " + text : text)
                .ifPresentOrElse(text -> byKey.put(key, text), () -> byKey.invalidate(key));
    }

    /** For changes that are not saved yet. A key that a connected database will make is a stand-in until then, and nobody should take it for real. */
    public void markNew(Schema schema, List<Change> changes) {
        for (Change change : changes) {
            boolean isExternal = schema.find(change.objectClass())
                    .filter(DataClass::isExternal)
                    .isPresent();
            if (isExternal
                    && change.before().isNull()
                    && change.properties().stream()
                            .noneMatch(name ->
                                    Json.spliced(change.after().path(name)).equals(change.id())))
                standIns.put(change.id(), "new " + change.objectClass());
        }
    }

    /** The id, or that it is a new object's. */
    public String idOf(ObjectKey key) {
        return standIns.getOrDefault(key.id(), key.id());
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
    public String of(ObjectKey key) {
        return requireNonNullElse(byKey.getIfPresent(key), idOf(key));
    }

    private String of(Typed reference, String id) {
        return of(new ObjectKey(requireNonNullElse(reference.objectClass(), ""), id));
    }

    public String withoutStandIns(String text) {
        return standIns.isEmpty()
                ? text
                : StandInIds.NUMBER
                        .matcher(text)
                        .replaceAll(found -> standIns.containsKey(found.group())
                                ? "(%s)".formatted(standIns.get(found.group()))
                                : found.group());
    }

    public String shown(Typed property, JsonNode value) {
        if (property.type() == Type.JSON) return Json.spliced(value);
        return HttpFields.texts(value)
                .map(text -> property.type() == Type.REFERENCE
                        ? of(property, text)
                        : property.type() == Type.DATETIME ? inZone(text) : withoutStandIns(text))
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
