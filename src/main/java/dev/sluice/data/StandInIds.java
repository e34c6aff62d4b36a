package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * In a rehearsal a new object of a connected database has a stand-in for the key that the database will make. A flow may put that anywhere, such
 * as into a column without a foreign key or into a text, and a commit puts the real key there.
 */
public final class StandInIds {
    /** A time in microseconds. */
    public static final Pattern NUMBER = Pattern.compile("(?<!\\d)\\d{16}(?!\\d)");

    /** Such a number, or a UUID with or without its dashes. */
    private static final Pattern FORM =
            Pattern.compile("[0-9A-F]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|" + NUMBER.pattern());

    private StandInIds() {}

    /** Those that may be among its values, apart from its references. */
    static Stream<String> in(Change change, DataClass dataClass) {
        return plainValues(change.unfilled(), dataClass)
                .valueStream()
                .flatMap(value -> FORM.matcher(Json.spliced(value)).results().map(MatchResult::group))
                .filter(id -> !id.equals(change.id()));
    }

    /** @param ids the real ones, by their stand-ins */
    public static Change replaced(Change change, Map<String, String> ids) {
        if (ids.isEmpty()) return change;
        UnaryOperator<String> inText = text -> FORM.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(ids.getOrDefault(found.group(), found.group())));
        UnaryOperator<JsonNode> inObject = object -> Json.map(
                object,
                key -> key,
                value -> value.isNumber()
                        ? Optional.ofNullable(ids.get(Json.spliced(value)))
                                .filter(Ids::isNumber)
                                .map(id -> Json.of(new BigInteger(id)))
                                .orElse(value)
                        : value.isString() ? Json.of(inText.apply(value.stringValue())) : value);
        return new Change(
                change.objectClass(),
                inText.apply(change.id()),
                change.op(),
                inObject.apply(change.before()),
                inObject.apply(change.after()),
                change.bytes(),
                change.added(),
                change.hidden(),
                change.filled());
    }

    private static JsonNode plainValues(Change change, DataClass dataClass) {
        if (change.after().isNull()) return Json.object();
        return Json.copy(change.after()).retain(change.changed()).without(Named.names(dataClass.references()));
    }
}
