package dev.sluice.script;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What code returns and what it reads, as far as that can be told without running it.
 *
 * @param reads from the last in the code to the first
 * @param comparisons each comparison with fixed text
 * @param testsDecimal it uses what {@code $decimal} gives as a condition or with ===, where an object is no number
 */
public record CodeAnalysis(StaticType result, List<Read> reads, List<Comparison> comparisons, boolean testsDecimal) {
    static final CodeAnalysis NOTHING = new CodeAnalysis(StaticTypes.UNKNOWN, List.of(), List.of(), false);

    /**
     * One place where a property is named.
     *
     * @param start where the name begins, or -1 where it is spelled with escapes
     * @param isShorthand it also names a variable, as in { title }
     * @param mayBeAdded the code may have given the object this property itself
     */
    public record Read(StaticType owner, String name, int start, boolean isShorthand, boolean mayBeAdded) {
        /** Why this can only read null, if it is known to. */
        public Optional<String> mistake() {
            if (mayBeAdded || name.equals("constructor")) return Optional.empty();
            if (owner instanceof StaticType.Declared object
                    && !object.properties().containsKey(name))
                return Optional.of("%s has no property %s, so this is always null. %s"
                        .formatted(
                                object.title(),
                                Json.quoted(name),
                                Texts.choices(object.properties().keySet())));
            if (owner instanceof StaticType.ListOf(StaticType.Declared object)
                    && object.properties().containsKey(name)
                    && !name.equals("length"))
                return Optional.of(
                        "A list has no property %1$s, so this is always null. Take one item first, as in items[0].%1$s."
                                .formatted(name));
            return Optional.empty();
        }
    }

    public record Comparison(StaticType compared, String text) {}

    /** @param names the type of each name from outside */
    public static CodeAnalysis of(Code code, Function<String, StaticType> names) {
        try {
            return new TypeInference(code.body(), names).run();
        } catch (StackOverflowError _) {
            return NOTHING;
        }
    }

    /** Shifts the positions, for a part of the code that begins at that offset. */
    CodeAnalysis from(int offset) {
        return new CodeAnalysis(
                result,
                reads.stream()
                        .map(read ->
                                new Read(read.owner, read.name, read.start - offset, read.isShorthand, read.mayBeAdded))
                        .toList(),
                comparisons,
                testsDecimal);
    }

    /** @param source the text that this is the analysis of */
    public String renaming(String source, Map<Read, String> newNames) {
        var text = new StringBuilder(source);
        for (Read read : reads) {
            String to = newNames.get(read);
            if (to != null)
                text.replace(
                        read.start, read.start + read.name.length(), read.isShorthand ? to + ": " + read.name : to);
        }
        return text.toString();
    }
}
