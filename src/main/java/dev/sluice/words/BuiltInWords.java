package dev.sluice.words;

import dev.sluice.value.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Sluice's own words, from the files {@code <surface>.<language>.json} beside this class. */
public final class BuiltInWords {
    private static final Map<String, Map<String, String>> BY_FILE = new ConcurrentHashMap<>();

    private BuiltInWords() {}

    /** The texts by key, in the file's order. A language that is not built in has none. */
    public static Map<String, String> of(String surface, String language) {
        return Languages.BUILT_IN.contains(language)
                ? BY_FILE.computeIfAbsent("%s.%s.json".formatted(surface, language), BuiltInWords::read)
                : Map.of();
    }

    private static Map<String, String> read(String file) {
        try (InputStream content = BuiltInWords.class.getResourceAsStream(file)) {
            if (content == null) throw new IllegalArgumentException("There is no file of words called " + file);
            Map<String, String> texts = new LinkedHashMap<>();
            Json.parse(content.readAllBytes()).forEachEntry((key, text) -> texts.put(key, text.stringValue()));
            return Collections.unmodifiableMap(texts);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
