package dev.sluice.value.shape;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;

/** Describes records as shapes, and reads and walks them by that description. */
public final class Shapes {
    private static final ClassValue<List<Setting>> SETTINGS = new ClassValue<>() {
        @Override
        protected List<Setting> computeValue(Class<?> type) {
            List<Setting> settings = Stream.of(type.getRecordComponents())
                    .filter(component -> !component.isAnnotationPresent(Derived.class))
                    .map(Shapes::describe)
                    .toList();
            settings.forEach(setting -> checkVisibleWhen(setting, settings));
            return settings;
        }
    };

    private Shapes() {}

    public static List<Setting> settings(Class<?> record) {
        return SETTINGS.get(record);
    }

    /** Reads a document that has to be right. */
    public static <T> T read(Class<T> type, JsonNode document) {
        var reader = new ShapeReader();
        T value = reader.read(type, document);
        reader.problems().throwAs(Failure.VALIDATION);
        return value;
    }

    /** What a record, list or map holds directly. */
    public static List<Object> parts(Object value) {
        Stream<?> parts = switch (value) {
            case Binding<?> _ -> Stream.empty();
            case java.lang.Record record ->
                settings(record.getClass()).stream().map(setting -> setting.valueIn(record));
            case List<?> list -> list.stream();
            case Map<?, ?> map -> map.values().stream();
            default -> Stream.empty();
        };
        return parts.filter(Objects::nonNull).map(Object.class::cast).toList();
    }

    /** Everything of that type in a value, at any depth, in the order it is written. */
    public static <T> Stream<T> all(Class<T> type, Object value) {
        Stream<T> inside = parts(value).stream().flatMap(part -> all(type, part));
        return type.isInstance(value) ? Stream.concat(Stream.of(type.cast(value)), inside) : inside;
    }

    private static Setting describe(RecordComponent component) {
        component.getAccessor().setAccessible(true);
        Key renamed = component.getAnnotation(Key.class);
        String key = renamed == null ? component.getName() : renamed.value();
        Shape shape = shape(component.getGenericType(), component, key);
        boolean optional = component.getAnnotatedType().isAnnotationPresent(Nullable.class);
        Default given = component.getAnnotation(Default.class);
        JsonNode fallback = given != null ? literal(shape, given.value()) : optional ? null : empty(shape);
        return new Setting(key, shape, fallback, optional, component);
    }

    /** A misspelt key would hide the setting for good. */
    private static void checkVisibleWhen(Setting setting, List<Setting> all) {
        VisibleWhen when = setting.component().getAnnotation(VisibleWhen.class);
        if (when != null && all.stream().noneMatch(other -> (when.setting() + "/").startsWith(other.key() + "/")))
            throw new IllegalStateException("@VisibleWhen on %s names %s, which is not a setting of %s"
                    .formatted(
                            setting.key(),
                            when.setting(),
                            setting.component().getDeclaringRecord().getSimpleName()));
    }

    private static JsonNode literal(Shape shape, String text) {
        return switch (shape) {
            case Shape.Text _, Shape.Choice _ -> Json.of(text);
            case Shape.Bound bound -> literal(bound.resolved(), text);
            case Shape.Group group
            when group.isInline() -> literal(group.settings().getFirst().shape(), text);
            default -> Json.parse(text);
        };
    }

    private static @Nullable JsonNode empty(Shape shape) {
        return switch (shape) {
            case Shape.Flag _ -> BooleanNode.FALSE;
            case Shape.ListOf _ -> Json.array();
            case Shape.MapOf _ -> Json.object();
            case Shape.Group group
            when group.isInline() -> group.settings().getFirst().fallback();
            default -> null;
        };
    }

    private static Shape shape(Type type, RecordComponent component, String key) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            Shape inner = shape(arguments[arguments.length - 1], component, key);
            if (generic.getRawType() == List.class) return new Shape.ListOf(inner);
            if (generic.getRawType() == Map.class) return new Shape.MapOf(inner);
            if (generic.getRawType() == Binding.class) return new Shape.Bound(inner, key);
        } else if (type instanceof Class<?> plain) {
            if (plain == String.class) return new Shape.Text(component.isAnnotationPresent(Name.class));
            if (plain == boolean.class || plain == Boolean.class) return new Shape.Flag();
            if (plain == int.class || plain == Integer.class || plain == BigDecimal.class) {
                return new Shape.Numeric(plain != BigDecimal.class, component.getAnnotation(Range.class));
            }
            if (plain == JsonNode.class) return new Shape.Anything();
            if (plain.isRecord()) return new Shape.Group(plain);
            if (plain.isInterface()) return new Shape.OneOf(plain);
            if (plain.isEnum()) {
                SequencedMap<String, Object> options = new LinkedHashMap<>();
                for (Object constant : plain.getEnumConstants()) options.put(constant.toString(), constant);
                return new Shape.Choice(options);
            }
        }
        throw new IllegalStateException(
                "The setting %s can't have the type %s. Use String, boolean, int, BigDecimal, JsonNode, an enum, a record, or a List, Map or Binding of those."
                        .formatted(key, type.getTypeName()));
    }
}
