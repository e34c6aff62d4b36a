package dev.sluice.words;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one visitor reads on a surface, such as the chat. The texts are plain, so a page must escape them.
 *
 * @param language the tag for the page's {@code lang}
 */
public record VisitorWords(String language, Map<String, String> texts) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

    /** @param wanted language tags, the most wanted first */
    public static VisitorWords of(String surface, List<String> wanted) {
        return of(surface, wanted, List.of(), Map.of());
    }

    /**
     * A word is the first there is of: the override for the language, the override for every language, the built-in text, and English's.
     *
     * @param own more keys, each with the text that it has unless it is overridden
     */
    public static VisitorWords of(
            String surface, List<String> wanted, List<WordOverride> overrides, Map<String, String> own) {
        String language = Languages.choose(
                wanted,
                Stream.concat(Languages.BUILT_IN.stream(), overrides.stream().map(WordOverride::tag))
                        .toList());
        List<String> tags = Languages.withFallbacks(language).reversed();
        Map<String, String> texts = new HashMap<>(BuiltInWords.of(surface, Languages.ENGLISH));
        texts.putAll(own);
        if (tags.stream().noneMatch(Languages.BUILT_IN::contains)) override(texts, overrides, Languages.ENGLISH);
        tags.forEach(tag -> texts.putAll(BuiltInWords.of(surface, tag)));
        override(texts, overrides, "");
        tags.forEach(tag -> override(texts, overrides, tag));
        return new VisitorWords(language, Map.copyOf(texts));
    }

    private static void override(Map<String, String> texts, List<WordOverride> overrides, String tag) {
        for (WordOverride override : overrides)
            if (override.tag().equals(tag)) texts.put(override.key(), override.text());
    }

    /** Those in the text, each with its braces. */
    public static List<String> placeholdersIn(String text) {
        return PLACEHOLDER
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }

    public String get(String key) {
        return get(key, Map.of());
    }

    /** @param values by placeholder. One that has no value stays as it is written */
    public String get(String key, Map<String, ?> values) {
        String text = texts.get(key);
        if (text == null) throw new IllegalArgumentException("There is no word " + key);
        return PLACEHOLDER.matcher(text).replaceAll(found -> {
            Object value = values.get(found.group(1));
            return Matcher.quoteReplacement(value == null ? found.group() : value.toString());
        });
    }
}
