package dev.sluice.script;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.value.Failure;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** The body of a JavaScript function, with the names that it takes from outside.
 *
 * @param uses each place where it uses one of those, from the last to the first
 */
public record Code(String body, Set<String> mentioned, Set<String> needed, List<Use> uses) {
    /** @param isAlsoKey it stands alone in an object, as in { total } */
    public record Use(String name, int start, boolean isAlsoKey) {}

    private static final int MAX_LENGTH = 200_000;

    private static final Set<String> BUILT_IN = Set.of("""
            $decimal undefined NaN Infinity globalThis isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent \
            encodeURI encodeURIComponent escape unescape eval Object Function Boolean Symbol Number BigInt Math Date String \
            RegExp Array Map Set WeakMap WeakSet JSON Intl Iterator Promise Proxy Reflect Error AggregateError EvalError \
            RangeError ReferenceError SyntaxError TypeError URIError ArrayBuffer DataView Int8Array Uint8Array \
            Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array BigInt64Array BigUint64Array Float32Array \
            Float64Array""".split(" "));

    private static final LoadingCache<String, Code> PARSED = Caffeine.newBuilder()
            .maximumWeight(10_000_000)
            .weigher((String body, Code _) -> body.length() + 100)
            .build(Code::parse);

    public static Code of(String body) {
        return PARSED.get(body);
    }

    /** The body with the outside name {@code from} replaced by {@code to}. Throws if the code can't use the new name. */
    public String renaming(String from, String to) {
        if (!mentioned.contains(from)) return body;

        var renamed = new StringBuilder(body);
        uses.stream()
                .filter(use -> use.name().equals(from))
                .forEach(use -> renamed.replace(
                        use.start(), use.start() + from.length(), use.isAlsoKey() ? from + ": " + to : to));
        String text = renamed.toString();
        if (text.equals(body)) return body;
        if (mentioned.contains(to) || !keeps(text, to))
            throw Failure.validation("%s already means something else in JavaScript that uses %s.".formatted(to, from));
        return text;
    }

    /** Whether JavaScript can use that as the name of a value. */
    public static boolean takes(String name) {
        return keeps("return " + name + ";", name);
    }

    /** A word such as class or null is no name in JavaScript. */
    private static boolean keeps(String body, String name) {
        try {
            return !BUILT_IN.contains(name)
                    && Syntax.ofBody(body).outsideNames().contains(name);
        } catch (Failure _) {
            return false;
        }
    }

    private static Code parse(String body) {
        if (body.length() > MAX_LENGTH)
            throw new Failure(Failure.EXPRESSION, "Code can be at most %d characters long".formatted(MAX_LENGTH));
        Syntax syntax = Syntax.ofBody(body);
        Set<String> needed = syntax.outsideNames();
        needed.removeAll(syntax.probed());
        needed.removeAll(BUILT_IN);
        return new Code(
                body,
                syntax.mentioned(),
                needed,
                syntax.outside().stream()
                        .sorted(Comparator.comparingInt(Use::start).reversed())
                        .toList());
    }
}
