package dev.sluice.flow.provenance;

import static java.util.stream.Collectors.joining;

import dev.sluice.value.Texts;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What a model has put into one call. A tool may give that back, so its result doesn't vouch for it. */
final class WrittenInput {
    /** Fewer letters and digits than this turn up inside other values by chance, as 13 does in a date. */
    private static final int MIN_LETTERS = 8;

    /** A value, prepared for comparing with many inputs. */
    record Sought(Words whole, List<String> parts, String letters) {
        static Sought of(String value) {
            List<String> parts = Stream.of(
                            value.replaceFirst("(?i)^https?://", "").split("[^\\p{L}\\p{N}]+"))
                    .map(WrittenInput::lettersOf)
                    .toList();
            return new Sought(Words.of(value), parts, String.join("", parts));
        }
    }

    private final JsonNode input;
    private @Nullable String letters;
    private @Nullable Words words;

    WrittenInput(JsonNode input) {
        this.input = input;
    }

    /** In any spelling, as a tool may clean that up. */
    boolean has(Sought value) {
        return value.letters().length() < MIN_LETTERS
                ? words().hasWhole(value.whole())
                : letters().contains(value.letters());
    }

    /** A tool may also put an address together from several arguments. */
    boolean hasThePartsOf(Sought value) {
        return has(value)
                || ((value.parts().size() > 1 || value.letters().length() >= MIN_LETTERS)
                        && value.parts().stream().allMatch(letters()::contains));
    }

    private String letters() {
        if (letters == null) letters = lettersOf(Scalars.withKeys(input).collect(joining()));
        return letters;
    }

    private Words words() {
        if (words == null) words = Words.of(Scalars.withKeys(input).collect(joining("\n")));
        return words;
    }

    private static String lettersOf(String text) {
        return Texts.fold(text).replaceAll("[^\\p{L}\\p{N}]+", "");
    }
}
