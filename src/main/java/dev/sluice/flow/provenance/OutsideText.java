package dev.sluice.flow.provenance;

import dev.sluice.value.Texts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The outside text that one agent has read, in order, for saying where a value came from. */
final class OutsideText {
    private static final int AROUND = 120;

    /** Searching for more would let a page of one repeated letter take quadratic time. */
    private static final int MAX_SOUGHT = 200;

    /** A shorter part of a prompt, such as a colon, would be found in the outside text too. */
    private static final int MIN_PART = 6;

    private record Source(String name, JsonNode content, Reading reading) {}

    private final List<Source> sources = new ArrayList<>();
    private final Set<String> links = new HashSet<>();
    private final Deque<Runnable> unreadPages = new ArrayDeque<>();

    /** @param name in words, such as "the result of fetch_page" */
    void add(String name, JsonNode content, Reading reading) {
        sources.add(new Source(name, content, reading));
    }

    /** @param input that of the call, as a link which only repeats it was written by the model */
    void addPage(JsonNode content, JsonNode input) {
        unreadPages.add(() -> {
            List<String> own = Scalars.in(input).toList();
            Scalars.in(content)
                    .flatMap(text -> Links.in(text).stream())
                    .filter(link -> own.stream().noneMatch(given -> given.contains(link)))
                    .forEach(links::add);
        });
    }

    void addLinks(List<String> others) {
        links.addAll(others);
    }

    boolean hasLink(String link) {
        while (!unreadPages.isEmpty()) unreadPages.remove().run();
        return Links.spellings(link).stream().anyMatch(links::contains);
    }

    UnvouchedValue locate(String argument, String value) {
        String shown = Texts.shorten(value, TargetCheck.MAX_VALUE);
        String sought = Words.fold(Texts.head(value, MAX_SOUGHT));
        Words whole = Words.of(Texts.head(value, MAX_SOUGHT));
        // The model may have added to a link that it was given, so its start is the next best thing.
        Stream<String> parts = Links.isLink(value)
                ? Stream.of(sought, sought.replaceFirst("[?#].*", ""), sought.substring(0, Links.endOfHost(sought)))
                : Stream.of(sought);
        return find(argument, shown, sought, whole)
                .or(() -> parts.distinct()
                        .flatMap(part -> find(argument, shown, part, null).stream())
                        .findFirst())
                .orElse(new UnvouchedValue(argument, shown, null, null, false));
    }

    /** @param whole set to find it only as a word of its own, so that the id 13 is not found in a date */
    private Optional<UnvouchedValue> find(String argument, String value, String sought, @Nullable Words whole) {
        for (Source source : sources)
            for (String text : Scalars.withKeys(source.content()).toList()) {
                int at = Words.fold(text).indexOf(sought);
                if (at >= 0 && whole != null) at = Words.of(text).indexOfWhole(whole);
                if (at >= 0)
                    return Optional.of(new UnvouchedValue(
                            argument,
                            value,
                            source.name(),
                            passage(
                                    text,
                                    at,
                                    at + sought.length(),
                                    source.reading().vouched()),
                            source.reading().label().isPrivate()));
            }
        return Optional.empty();
    }

    /** It stops at a vouched part, as whoever is asked may not be meant to read the prompt. */
    private static UnvouchedValue.Passage passage(String text, int start, int end, List<String> vouched) {
        int from = Math.max(0, start - AROUND);
        int to = Math.min(text.length(), end + AROUND);
        // Whole words, in a script that has spaces.
        int firstSpace = text.indexOf(' ', from, start);
        if (from > 0 && firstSpace >= 0) from = firstSpace + 1;
        int lastSpace = text.substring(end, to).lastIndexOf(' ');
        if (to < text.length() && lastSpace > 0) to = end + lastSpace;
        for (String part : vouched) {
            if (part.length() < MIN_PART) continue;
            int reach = Math.max(0, from - part.length());
            int before = text.substring(reach, start).lastIndexOf(part);
            if (before >= 0) from = Math.max(from, reach + before + part.length());
            int after = text.indexOf(part, end, Math.min(text.length(), to + part.length()));
            if (after >= 0) to = Math.min(to, after);
        }
        return new UnvouchedValue.Passage(
                (from > 0 ? "…" : "") + oneLine(text.substring(from, start)),
                oneLine(text.substring(start, end)),
                oneLine(text.substring(end, to)) + (to < text.length() ? "…" : ""));
    }

    private static String oneLine(String text) {
        return Texts.storable(text).replaceAll("\\s+", " ");
    }
}
