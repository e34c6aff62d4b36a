package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * In a rehearsal a new object of a connected database has a stand-in for the key that the database will make. A flow may put that anywhere, such
 * as into a column without a foreign key or into a text, and a commit puts the real key there.
 */
final class StandInIds {
    /** A time in microseconds, or a UUID with or without its dashes. */
    private static final Pattern FORM =
            Pattern.compile("[0-9A-F]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<!\\d)\\d{16}(?!\\d)");

    private StandInIds() {}

    /** Those that may be among its values, apart from its references. */
    static Stream<String> in(Change change, DataClass dataClass) {
        return plainValues(change, dataClass)
                .valueStream()
                .flatMap(value -> FORM.matcher(Json.spliced(value)).results().map(MatchResult::group))
                .filter(id -> !id.equals(change.id()));
    }

    /** @param ids the real ones, by their stand-ins */
    static Change replaced(Change change, DataClass dataClass, Map<String, String> ids) {
        if (ids.isEmpty() || change.after().isNull()) return change;
        JsonNode values = Json.map(plainValues(change, dataClass), key -> key, value -> {
            if (value.isNumber())
                return Optional.ofNullable(ids.get(Json.spliced(value)))
                        .filter(Ids::isNumber)
                        .map(id -> Json.of(new BigInteger(id)))
                        .orElse(value);
            if (!value.isString()) return value;
            return Json.of(FORM.matcher(value.stringValue())
                    .replaceAll(found -> Matcher.quoteReplacement(ids.getOrDefault(found.group(), found.group()))));
        });
        JsonNode after = Json.copy(change.after()).setAll(values.asObject());
        return new Change(
                change.objectClass(),
                change.id(),
                change.op(),
                change.before(),
                after,
                change.bytes(),
                change.added(),
                change.hidden());
    }

    private static JsonNode plainValues(Change change, DataClass dataClass) {
        if (change.after().isNull()) return Json.object();
        return Json.copy(change.after()).retain(change.changed()).without(Named.names(dataClass.references()));
    }
}
