package dev.sluice.testing;

import dev.sluice.value.Json;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;

/** JSON as a test likes to write it: single quotes, and keys with none. */
public final class Documents {
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final ObjectReader LENIENT = Json.MAPPER
            .reader()
            .with(JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .with(JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES);

    private Documents() {}

    /** Each {@code %s} takes the next value. */
    @SuppressWarnings("AnnotateFormatMethod") // most callers pass a document that was put together
    public static JsonNode json(String text, Object... values) {
        return LENIENT.readTree(values.length == 0 ? text : text.formatted(values));
    }

    /** All tests share one database, so each makes up its own names. */
    public static String unique(String name) {
        return name + NUMBERS.incrementAndGet();
    }

    /** One value of each item, as text. */
    public static List<String> each(JsonNode list, String key) {
        return list.valueStream().map(item -> Json.spliced(item.at("/" + key))).toList();
    }

    /** The document, with the bundle's models, classes and flows under names that no other test has. */
    public static JsonNode withOwnNames(String document, JsonNode bundle) {
        String text = document;
        for (String list : List.of("models", "classes", "flows")) {
            // An SQL query names a class after "from".
            for (String name : each(bundle.path(list), "name"))
                text = text.replaceAll(
                        "(?<!\"provider\": \")(?<=\")%s(?=\")|(?<=select [^\"]{1,200} from )%1$s\\b".formatted(name),
                        unique(name));
        }
        return Json.parse(text);
    }
}
