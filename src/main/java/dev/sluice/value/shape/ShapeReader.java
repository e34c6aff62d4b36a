package dev.sluice.value.shape;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads JSON into records. It never gives up: what is missing or wrong is noted with its place and a blank stands in,
 * so that one reading finds every problem and a half-filled draft still opens.
 */
public final class ShapeReader {
    private final Problems problems = new Problems();
    private final IdentityHashMap<Object, String> places = new IdentityHashMap<>();

    /** The other way round, made when it is first asked for. A node and its type, say, have the same place. */
    private final Map<String, List<Object>> parts = new HashMap<>();

    private @Nullable Problem pluginProblem;

    public Problems problems() {
        return problems;
    }

    /** The first part that could not be read because a plug-in is missing or broken. */
    public Optional<Problem> pluginProblem() {
        return Optional.ofNullable(pluginProblem);
    }

    /** Where in the document a record or binding was read. */
    public String placeOf(Object part) {
        return requireNonNull(places.get(part), () -> part + " is not part of this document");
    }

    public <T> Optional<T> partAt(String place, Class<T> type) {
        if (parts.isEmpty())
            places.forEach((part, at) ->
                    parts.computeIfAbsent(at, _ -> new ArrayList<>(2)).add(part));
        return parts.getOrDefault(place, List.of()).stream()
                .filter(type::isInstance)
                .findAny()
                .map(type::cast);
    }

    public <T> T read(Class<T> type, JsonNode document) {
        return type.cast(read(new Shape.Group(type), document, ""));
    }

    Object read(Shape shape, JsonNode json, String place) {
        return switch (shape) {
            case Shape.Anything _ -> json.isMissingNode() ? Json.NULL : json;
            case Shape.Flag _ -> expect(json.isBoolean(), "true or false", json, place) && json.booleanValue();
            case Shape.Text text -> text(text, json, place);
            case Shape.Numeric number -> number(number, json, place);
            case Shape.Choice(var options) -> {
                Object chosen = options.get(json.stringValue(""));
                expect(chosen != null, "one of " + String.join(", ", options.keySet()), json, place);
                yield requireNonNullElse(chosen, options.firstEntry().getValue());
            }
            case Shape.ListOf(Shape item) -> list(item, json, place);
            case Shape.MapOf(Shape value) -> map(value, json, place);
            case Shape.Bound bound -> binding(bound, json, place, bound.setting());
            case Shape.Group group
            when json.isString() && !group.briefs().isEmpty() -> {
                boolean known = expect(
                        group.briefs().contains(json.stringValue()),
                        String.join(", ", group.briefs()) + " or an object",
                        json,
                        place);
                String brief = known ? json.stringValue() : group.briefs().getFirst();
                yield group(group, Json.object().put(group.settings().getFirst().key(), brief), place, false);
            }
            case Shape.Group group -> group(group, json, place, false);
            case Shape.OneOf family -> oneOf(family, json, place);
        };
    }

    private String text(Shape.Text shape, JsonNode json, String place) {
        if (!expect(json.isString(), "text", json, place)) return "";
        if (shape.isName()) problems.catching(place, () -> Names.require(json.stringValue()));
        return json.stringValue();
    }

    private Object number(Shape.Numeric shape, JsonNode json, String place) {
        Range range = shape.range();
        BigDecimal min = BigDecimal.valueOf(range == null ? Integer.MIN_VALUE : range.min())
                .stripTrailingZeros();
        BigDecimal max = BigDecimal.valueOf(range == null ? Integer.MAX_VALUE : range.max())
                .stripTrailingZeros();
        boolean above = range != null && range.aboveMin();
        BigDecimal number = json.isNumber() ? json.decimalValue() : min;
        boolean right = expect(json.isNumber() && Math.abs(number.scale()) < 100, "a number", json, place)
                && expect(!shape.whole() || number.stripTrailingZeros().scale() <= 0, "a whole number", json, place)
                && expect(
                        number.compareTo(min) >= (above ? 1 : 0),
                        (above ? "above " : "at least ") + min.toPlainString(),
                        json,
                        place)
                && expect(number.compareTo(max) <= 0, "at most " + max.toPlainString(), json, place);
        BigDecimal value = right ? number : min;
        return shape.whole() ? (Object) value.intValue() : value;
    }

    private List<Object> list(Shape item, JsonNode json, String place) {
        if (!expect(json.isArray(), "a list", json, place)) return List.of();
        List<Object> items = new ArrayList<>();
        for (int i = 0; i < json.size(); i++) {
            String at = Json.pointer(place, i);
            // An item that has no kind is left out: a blank of some other kind would only add false problems.
            Shape typed = item instanceof Shape.Group group
                    ? group.flat().map(Setting::shape).orElse(item)
                    : item;
            if (typed instanceof Shape.OneOf family
                    && unknownOf(family, json.get(i)) == null
                    && kind(family, json.get(i), at) == null) continue;
            items.add(read(item, json.get(i), at));
        }
        return Collections.unmodifiableList(items);
    }

    private Map<String, Object> map(Shape value, JsonNode json, String place) {
        if (!expect(json.isObject(), "an object", json, place)) return Map.of();
        Map<String, Object> entries = new LinkedHashMap<>();
        json.forEachEntry((key, entry) -> entries.put(key, read(value, entry, Json.pointer(place, key))));
        return Collections.unmodifiableMap(entries);
    }

    private Binding<?> binding(Shape.Bound shape, JsonNode json, String place, String setting) {
        if (!Binding.isBound(json)) read(shape.resolved(), json, place);
        Binding<?> binding = new Binding<>(json.isMissingNode() ? Json.NULL : json, shape.resolved(), setting);
        places.put(binding, place);
        return binding;
    }

    private Object oneOf(Shape.OneOf family, JsonNode json, String place) {
        Shape.Group unknown = unknownOf(family, json);
        if (unknown == null) {
            Class<?> kind = kind(family, json, place);
            return kind != null ? group(family.recordOf(kind), json, place, true) : blank(family, place);
        }
        String name = json.path("type").stringValue();
        Class<?> kind = family.kinds().get(name);
        String why;
        if (kind == null) {
            why = Kinds.registry().whyMissing(name);
            problems.add(
                    place + "/type",
                    "%s This must be one of %s."
                            .formatted(why, String.join(", ", family.kinds().keySet())));
        } else {
            try {
                return group(family.recordOf(kind), json, place, true);
            } catch (Failure inConstructor) {
                why = inConstructor.getMessage();
                problems.add(place + "/type", why);
            }
        }
        if (pluginProblem == null) pluginProblem = new Problem(place + "/type", why);
        return group(unknown, json, place, true);
    }

    /** What stands in for it if its kind is missing. Null unless it names a type that a plug-in could add. */
    private static Shape.@Nullable Group unknownOf(Shape.OneOf family, JsonNode json) {
        Extensible extensible = family.family().getAnnotation(Extensible.class);
        return extensible == null || json.path("type").stringValue("").isEmpty()
                ? null
                : new Shape.Group(extensible.unknown());
    }

    private @Nullable Class<?> kind(Shape.OneOf family, JsonNode json, String place) {
        if (!expect(json.isObject(), "an object", json, place)) return null;
        Class<?> kind = family.kinds().get(json.path("type").stringValue(""));
        expect(
                kind != null,
                "one of " + String.join(", ", family.kinds().keySet()),
                json.path("type"),
                place + "/type");
        return kind;
    }

    /** The kind with the fewest settings, as each of those could add false problems. What is inside it has a place too, for the checks. */
    private Object blank(Shape.OneOf family, String place) {
        Shape.Group kind = Collections.min(
                family.records(), Comparator.comparingInt(one -> one.settings().size()));
        var quiet = new ShapeReader();
        Object blank = quiet.group(kind, Json.object(), place, true);
        places.putAll(quiet.places);
        return blank;
    }

    private Object group(Shape.Group group, JsonNode json, String place, boolean typed) {
        List<Setting> settings = group.settings();
        @Nullable Object[] values = new Object[settings.size()];
        if (group.isInline()) {
            Shape inner = settings.getFirst().shape();
            String key = place.substring(place.lastIndexOf('/') + 1);
            values[0] =
                    inner instanceof Shape.Bound bound ? binding(bound, json, place, key) : read(inner, json, place);
        } else {
            boolean readable = expect(json.isObject(), "an object", json, place);
            if (group.flat().isEmpty()) refuseUnknownKeys(settings, json, place, typed);
            for (int i = 0; i < values.length; i++) {
                Setting setting = settings.get(i);
                if (setting.isFlat()) {
                    ObjectNode rest = Json.object();
                    json.forEachEntry(rest::set);
                    settings.stream()
                            .filter(own -> !own.isFlat())
                            .map(Setting::key)
                            .forEach(rest::remove);
                    values[i] = read(setting.shape(), rest, place);
                    continue;
                }
                JsonNode given = json.path(setting.key());
                boolean nullIsAValue = setting.required()
                        && setting.shape() instanceof Shape.Bound bound
                        && bound.resolved() instanceof Shape.Anything;
                if (given.isNull() && !nullIsAValue) given = MissingNode.getInstance();
                if (given.isMissingNode() && setting.optional()) continue;
                String at = readable ? Json.pointer(place, setting.key()) : place;
                // So that each of a plug-in's nested settings says for itself that it is missing.
                if (given.isMissingNode()
                        && setting.shape() instanceof Shape.Group inner
                        && PluginFaults.pluginOf(inner.type()).isPresent()
                        && setting.required()) given = Json.object();
                if (given.isMissingNode() && setting.required()) problems.add(at, setting.key() + " is required.");
                values[i] = read(
                        setting.shape(),
                        given.isMissingNode() ? requireNonNullElse(setting.fallback(), given) : given,
                        at);
            }
        }
        Object record = construct(group.type(), values);
        places.put(record, place);
        return record;
    }

    private void refuseUnknownKeys(List<Setting> settings, JsonNode json, String place, boolean typed) {
        List<String> known = settings.stream().map(Setting::key).toList();
        for (String key : json.propertyNames()) {
            if (known.contains(key) || (typed && key.equals("type"))) continue;
            problems.add(
                    Json.pointer(place, key),
                    "There is no setting %s here. %s".formatted(Json.quoted(key), Texts.choices(known)));
        }
    }

    private static Object construct(Class<?> type, @Nullable Object[] values) {
        try {
            Class<?>[] types = Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new);
            Constructor<?> constructor = type.getDeclaredConstructor(types);
            constructor.setAccessible(true);
            Object[] all = Arrays.copyOf(values, types.length);
            Arrays.fill(all, values.length, all.length, false);
            Object record = constructor.newInstance(all);
            // A plug-in may override an accessor. If that throws, it must be now, and not when another flow is
            // published.
            if (PluginFaults.pluginOf(type).isPresent())
                for (Setting setting : Shapes.settings(type))
                    setting.component().getAccessor().invoke(record);
            return record;
        } catch (ReflectiveOperationException e) {
            throw PluginFaults.pluginOf(type)
                    .map(plugin -> PluginFaults.failure(plugin, e))
                    .orElseThrow(() -> new LinkageError("Can't make a " + type, e));
        }
    }

    private boolean expect(boolean holds, String wanted, JsonNode json, String place) {
        if (!holds) problems.add(place, "This must be %s, not %s.".formatted(wanted, Json.quoted(json)));
        return holds;
    }
}
