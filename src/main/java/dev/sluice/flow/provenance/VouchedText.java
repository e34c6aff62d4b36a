package dev.sluice.flow.provenance;

import dev.sluice.value.Json;
import dev.sluice.value.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** All the vouched text that one agent has. It is split into words only once a target is checked. */
final class VouchedText {
    private static final int MAX_ROW = 200;

    /** Whether the agent's model has been shown it. A pinned value, for one, must not be told to it. */
    enum Shown {
        YES,
        NO
    }

    private static final class Source {
        final JsonNode content;
        final Shown shown;
        /** For a trusted tool's result, what its call put in. */
        final @Nullable WrittenInput input;

        final int writtenBefore;

        @Nullable
        List<Words> words;

        Source(JsonNode content, Shown shown, @Nullable WrittenInput input, int writtenBefore) {
            this.content = content;
            this.shown = shown;
            this.input = input;
            this.writtenBefore = writtenBefore;
        }

        List<Words> words() {
            // A key that is a plain name, such as admin or all, is the shape of the text and not part of it.
            if (words == null)
                words = Stream.concat(Scalars.in(content), Scalars.keys(content).filter(key -> !Names.isName(key)))
                        .map(Words::of)
                        .toList();
            return words;
        }
    }

    private final List<Source> sources = new ArrayList<>();
    private final List<WrittenInput> written = new ArrayList<>();

    void add(JsonNode content, Shown shown) {
        sources.add(new Source(content, shown, null, 0));
    }

    void add(List<String> texts, Shown shown) {
        if (!texts.isEmpty()) add(Json.of(texts), shown);
    }

    /** A trusted tool's result. It doesn't vouch for what the model put into that call, or may have stored before it. */
    void addResult(JsonNode content, JsonNode input, Shown shown) {
        sources.add(new Source(content, shown, new WrittenInput(input), written.size()));
    }

    void addWritten(JsonNode input) {
        written.add(new WrittenInput(input));
    }

    boolean has(String value) {
        List<Words> spellings = Links.spellings(value).stream().map(Words::of).toList();

        return sources.stream()
                .anyMatch(source -> source.words().stream()
                                .anyMatch(words -> spellings.stream().anyMatch(words::hasWhole))
                        && isNoEcho(value, source));
    }

    private boolean isNoEcho(String value, Source source) {
        if (source.input == null) return true;
        var sought = WrittenInput.Sought.of(value);
        return !source.input.hasThePartsOf(sought)
                && written.subList(0, source.writtenBefore).stream().noneMatch(input -> input.has(sought));
    }

    /** Its addresses and links, in the order in which they were read. */
    Stream<String> addresses(Set<Shown> shown) {
        return sources.stream()
                .filter(source -> shown.contains(source.shown))
                .flatMap(source -> source.words().stream()
                        .flatMap(Words::stream)
                        .filter(word -> Links.isEmail(word) || Links.isLink(word))
                        .filter(word -> isNoEcho(word, source)))
                .distinct();
    }

    /** The words of that text, and the rows of them, which stand whole here too. */
    Set<String> partsOf(JsonNode text) {
        Set<String> wanted = new HashSet<>();
        Scalars.withKeys(text).map(Words::of).forEach(words -> {
            words.stream().map(Words::fold).forEach(wanted::add);
            words.forEachRow(row -> {
                if (row.length() <= MAX_ROW) wanted.add(Words.fold(row));
                return row.length() <= MAX_ROW;
            });
        });
        Set<String> found = new LinkedHashSet<>();
        for (Source source : sources) {
            Set<String> rows = new LinkedHashSet<>();
            source.words()
                    .forEach(words -> words.forEachRow(row -> {
                        if (!wanted.contains(Words.fold(row))) return false;
                        rows.add(row);
                        return true;
                    }));
            rows.stream()
                    .filter(row -> !found.contains(row))
                    .filter(row -> isNoEcho(row, source))
                    .forEach(found::add);
        }
        return found;
    }
}
