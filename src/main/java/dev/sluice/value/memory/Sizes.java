package dev.sluice.value.memory;

import dev.sluice.value.Json;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** How many bytes of heap values take, as HotSpot lays them out with compressed references. */
public final class Sizes {
    /** An ObjectNode with its map and that map's first table. */
    public static final int OBJECT = 152;
    /** A map's entry, with its place in the table. */
    public static final int PROPERTY = 38;
    /** A StringNode and its String, without the characters. */
    public static final int TEXT = 56;

    private static final int LIST = 96;
    private static final int ITEM = 5;
    private static final int INTEGER = 16;
    /** A BigDecimal keeps its text once it has been written. */
    private static final int DECIMAL = 104;

    /** What a request usually comes to for each byte of a document: its values, their entry in a journal, and a copy on its way there. */
    private static final int WORK_PER_BYTE = 5;

    private static final int RECORD = 16;
    /** In a larger object the keys are data, and no other object shares them. */
    private static final int SHARED_KEYS = 500;

    private static final ClassValue<List<Method>> COMPONENTS = new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
            return Stream.of(type.getRecordComponents())
                    .filter(component -> !component.getType().isPrimitive())
                    .map(RecordComponent::getAccessor)
                    .filter(Method::trySetAccessible)
                    .toList();
        }
    };

    private Sizes() {}

    /** With each part that it has several times counted once. */
    public static long of(@Nullable Object value) {
        return new HeldValues().hold(value);
    }

    /** Whether it is a constant, which all its users share. */
    static boolean isFree(@Nullable Object value) {
        return switch (value) {
            case null -> true;
            case Boolean _, Enum<?> _ -> true;
            case JsonNode json -> json.isBoolean() || Json.isAbsent(json);
            case Collection<?> items -> items.isEmpty();
            default -> false;
        };
    }

    /** Without its parts. */
    static long own(Object value) {
        return switch (value) {
            case String text -> TEXT - INTEGER + characters(text);
            case ObjectNode object ->
                OBJECT
                        + (long) PROPERTY * object.size()
                        + (object.size() <= SHARED_KEYS
                                ? 0
                                : object.propertyNames().stream()
                                        .mapToLong(Sizes::own)
                                        .sum());
            case ArrayNode list -> LIST + (long) ITEM * list.size();
            case JsonNode scalar -> scalar.isFloatingPointNumber() || scalar.isBigInteger() ? DECIMAL : INTEGER;
            case byte[] bytes -> RECORD + bytes.length;
            case Object[] items -> RECORD + (long) ITEM * items.length;
            case Collection<?> items -> 2 * RECORD + (long) ITEM * items.size();
            case Map<?, ?> map -> LIST + (long) PROPERTY * map.size();
            default -> 2 * RECORD;
        };
    }

    /** A text takes one byte for each character if all are Latin-1, and only then does it know how many code points it has. */
    public static long characters(String text) {
        boolean isNarrow =
                text.length() <= 16 || text.codePoints().spliterator().hasCharacteristics(Spliterator.SIZED);
        return isNarrow ? text.length() : 2L * text.length();
    }

    static void forEachPart(Object value, Consumer<@Nullable Object> each) {
        switch (value) {
            case tools.jackson.databind.node.POJONode wrapped -> each.accept(wrapped.getPojo());
            case JsonNode json when json.isString() -> each.accept(json.stringValue());
            case JsonNode json -> json.forEach(each);
            case Object[] items -> Arrays.asList(items).forEach(each);
            case Collection<?> items -> items.forEach(each);
            case Map<?, ?> map -> map.values().forEach(each);
            case Record record -> COMPONENTS.get(record.getClass()).forEach(part -> each.accept(read(part, record)));
            default -> {}
        }
    }

    private static @Nullable Object read(Method accessor, Record record) {
        try {
            return accessor.invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Takes what a document will take once it has been parsed. Finding that out builds nothing, and ends as soon as it is too much. A document
     * that is malformed is counted up to its fault, which parsing it will then report.
     *
     * @return how much of that is needed only while it is parsed
     */
    public static long takeForTree(JsonParser document, long length) {
        Memory.account().expect(WORK_PER_BYTE * length);
        try {
            return takeForTree(document);
        } catch (MemoryRefusal refusal) {
            throw refusal.causedBy("In memory, a document's values take many times the size of its text.");
        }
    }

    private static long takeForTree(JsonParser document) {
        long size = 0;
        long longest = 0;
        String[] names = new String[1 << 10];
        try (document) {
            for (long textAt = -1, checkAt = 1 << 20; ; ) {
                JsonToken token = document.nextToken();
                if (textAt >= 0) {
                    long text = document.currentLocation().getByteOffset() - textAt;
                    size += text;
                    longest = Math.max(longest, text);
                }
                if (token == null) break;
                textAt = token == JsonToken.VALUE_STRING
                        ? document.currentLocation().getByteOffset()
                        : -1;
                size += switch (token) {
                    case START_OBJECT -> OBJECT + HeldValues.TRACKING;
                    case START_ARRAY -> LIST + HeldValues.TRACKING;
                    case PROPERTY_NAME -> PROPERTY - ITEM + ofName(document.currentName(), names);
                    case VALUE_STRING -> TEXT - ITEM;
                    case VALUE_NUMBER_FLOAT -> DECIMAL + ITEM;
                    case VALUE_NUMBER_INT -> INTEGER + ITEM;
                    case END_OBJECT, END_ARRAY -> 0;
                    default -> ITEM;
                };
                if (size > checkAt) {
                    Memory.require(size);
                    checkAt = size + (1 << 20);
                }
            }
        } catch (JacksonException _) {
            // see above
        }
        // The parser gathers a text as characters, and copies it twice.
        Memory.take(size + 3 * longest);
        return 3 * longest;
    }

    /** The parser gives objects with the same key the same String. */
    private static long ofName(String name, String[] seen) {
        int slot = name.hashCode() & (seen.length - 1);
        if (name.equals(seen[slot])) return 0;
        seen[slot] = name;
        return own(name);
    }
}
