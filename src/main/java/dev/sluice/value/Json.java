package dev.sluice.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** JSON with every digit kept. A tree is never changed once it has been handed on, so it can be shared freely. */
@PluginApi(partly = true)
public final class Json {
    /** How deep a document from outside may nest. */
    public static final int MAX_DEPTH = 200;

    /** Has looser limits than {@link #parse}, since our own documents wrap those from outside. */
    public static final JsonMapper MAPPER = mapper(
                    StreamReadConstraints.builder()
                            .maxNameLength(Integer.MAX_VALUE)
                            .maxNumberLength(10_000),
                    MAX_DEPTH * 2)
            .build();

    /** JSON's null. */
    @PluginApi
    public static final JsonNode NULL = NullNode.getInstance();

    private static final JsonMapper STRICT = mapper(StreamReadConstraints.builder(), MAX_DEPTH)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private static final Comparator<JsonNode> BY_VALUE =
            (a, b) -> a.isNumber() && b.isNumber() ? a.decimalValue().compareTo(b.decimalValue()) : a.equals(b) ? 0 : 1;

    private Json() {}

    private static JsonMapper.Builder mapper(StreamReadConstraints.Builder reading, int depth) {
        var limits = reading.maxNestingDepth(depth)
                .maxStringLength(Integer.MAX_VALUE)
                .build();
        // Whatever is written can be read again, even inside a few more levels.
        var writing =
                StreamWriteConstraints.builder().maxNestingDepth(depth - 10).build();
        return JsonMapper.builder(JsonFactory.builder()
                        .streamReadConstraints(limits)
                        .streamWriteConstraints(writing)
                        .build())
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);
    }

    /** Reads what a user, a model or another server sent. */
    public static JsonNode parse(byte[] document) {
        try {
            JsonNode value = STRICT.readTree(document);
            if (value.isMissingNode()) throw new Failure(Failure.MALFORMED, "This is not JSON: it is empty.");
            return value;
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            String place = at == null || at.getLineNr() < 1
                    ? ""
                    : " (line %d, column %d)".formatted(at.getLineNr(), at.getColumnNr());
            // Jackson's messages end with advice about its own settings, which is of no use to the sender.
            String cause = e.getOriginalMessage()
                    .replaceAll("(?s)(, from `[^`]*`| \\((for \\w+ starting|start marker) at .*|: enable `.*)", "");
            String advice = cause.contains("UTF-8")
                    ? ". Save the file as UTF-8, or say what it is, such as encoding=windows-1252."
                    : "";
            throw new Failure(Failure.MALFORMED, "This is not JSON%s: %s%s".formatted(place, cause, advice));
        }
    }

    /** Throws a {@link Failure} if the text is not JSON. */
    @PluginApi
    public static JsonNode parse(String document) {
        return parse(document.getBytes(UTF_8));
    }

    /** Empty if it is not JSON. */
    public static Optional<JsonNode> tryParse(String text) {
        return Failure.attempt(() -> parse(text));
    }

    /** A copy in which each key, and each value other than a list or an object, has been replaced. */
    public static JsonNode map(JsonNode json, UnaryOperator<String> keys, UnaryOperator<JsonNode> values) {
        if (json.isArray()) {
            ArrayNode list = array();
            for (JsonNode item : json) list.add(map(item, keys, values));
            return list;
        }
        if (!json.isObject()) return values.apply(json);
        ObjectNode object = object();
        json.forEachEntry((key, value) -> object.set(keys.apply(key), map(value, keys, values)));
        return object;
    }

    /** Any text, number, list, map or record as JSON. */
    @PluginApi
    public static JsonNode of(@Nullable Object value) {
        return switch (value) {
            case null -> NULL;
            case JsonNode node -> node;
            case String text -> StringNode.valueOf(text);
            default -> MAPPER.valueToTree(value);
        };
    }

    /** A new, empty object. */
    @PluginApi
    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    /** A new object with the same values, which are not copied themselves. */
    public static ObjectNode copy(JsonNode object) {
        return object().setAll(object.asObject());
    }

    /** A new, empty list. */
    @PluginApi
    public static ArrayNode array() {
        return MAPPER.createArrayNode();
    }

    public static byte[] bytes(Object value) {
        return MAPPER.writeValueAsBytes(value);
    }

    /** Goes through bytes, which writes half a surrogate pair as an escape, so that the text is always valid. */
    public static String text(Object value) {
        return new String(bytes(value), UTF_8);
    }

    /** Two spaces and Unix line ends on every system, so that an export reads well in a diff. */
    public static String pretty(JsonNode value) {
        var indent = new DefaultIndenter("  ", "\n");
        var separators = Separators.createDefaultInstance()
                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        var printer =
                new DefaultPrettyPrinter(separators).withObjectIndenter(indent).withArrayIndenter(indent);
        return new String(MAPPER.writer().with(printer).writeValueAsBytes(value), UTF_8);
    }

    public static boolean isAbsent(JsonNode value) {
        return value.isNull() || value.isMissingNode();
    }

    /** Equality that compares numbers by value: 1 is the same as 1.0. */
    @PluginApi
    public static boolean same(JsonNode a, JsonNode b) {
        return a.equals(BY_VALUE, b);
    }

    /** A value as it is spliced into text: lists and objects as JSON, null as nothing. */
    @PluginApi
    public static String spliced(JsonNode value) {
        if (value.isString()) return value.stringValue();
        if (value.isBigDecimal() && Math.abs(value.decimalValue().scale()) <= ValueType.MAX_DIGITS) {
            return value.decimalValue().toPlainString();
        }
        return isAbsent(value) ? "" : text(value);
    }

    /** A value as an error message quotes it. */
    public static String quoted(JsonNode value) {
        return isAbsent(value) ? "null" : Texts.shorten(text(value), 60);
    }

    public static String quoted(@Nullable String text) {
        return quoted(of(text));
    }

    /** A list's items, or a single value as the only one. */
    public static Collection<JsonNode> items(JsonNode value) {
        return value.isArray() ? value.values() : List.of(value);
    }

    /** The JSON Pointer to a key or index under another. */
    public static String pointer(String parent, Object key) {
        return parent + "/" + key.toString().replace("~", "~0").replace("/", "~1");
    }

    /** The JSON Pointer to the object or list that contains this one's target. */
    public static String parent(String pointer) {
        return pointer.substring(0, pointer.lastIndexOf('/'));
    }

    /** A JSON Pointer and its ancestors, from the innermost outwards, without the root. */
    public static Stream<String> outwards(String pointer) {
        return Stream.iterate(pointer, at -> !at.isEmpty(), Json::parent);
    }

    /** Changes a document in place. A null value removes what is there. */
    public static void put(JsonNode document, String pointer, @Nullable JsonNode value) {
        JsonPointer place = JsonPointer.compile(pointer);
        JsonPointer last = place.last();
        if (document.at(place.head()) instanceof ArrayNode list) {
            if (value == null) list.remove(last.getMatchingIndex());
            else if (last.getMatchingIndex() < list.size()) list.set(last.getMatchingIndex(), value);
            else list.add(value);
        } else if (value != null) {
            document.withObject(place.head(), JsonNode.OverwriteMode.SCALARS, false)
                    .set(last.getMatchingProperty(), value);
        } else if (document.at(place.head()) instanceof ObjectNode object) {
            object.remove(last.getMatchingProperty());
        }
    }

    /** Puts an item into a list, which may have been left out, in front of the one that has that place now. */
    public static void insert(JsonNode document, String pointer, JsonNode item) {
        String list = parent(pointer);
        if (!document.at(list).isArray()) put(document, list, array());
        document.at(list).asArray().insert(JsonPointer.compile(pointer).last().getMatchingIndex(), item);
    }

    /** Adds to a list that may have been left out, and gives the new item's place. */
    public static String append(JsonNode document, String list, JsonNode item) {
        String place = pointer(list, document.at(list).size());
        insert(document, place, item);
        return place;
    }
}
