package dev.sluice.flow.trigger;

import dev.sluice.flow.Action;
import dev.sluice.flow.check.Check;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.words.BuiltInWords;
import dev.sluice.words.Languages;
import dev.sluice.words.VisitorWords;
import dev.sluice.words.WordOverride;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A trigger that shows words to visitors, which a builder can override in its setting {@code words}. */
public interface HasWords {
    String HELP = "Your own text for what visitors read, in one language or in all. They get their browser's language.";

    List<WordOverride> words();

    /** What its files of words are called, such as "chat". */
    String surface();

    /** The keys for what the builder has written, such as a label, each with the text that it has unless it is overridden. */
    Map<String, String> ownWords(Action action);

    /** Every key that can be overridden, with its English text. */
    default Map<String, String> overridable(Action action) {
        Map<String, String> all = new LinkedHashMap<>(ownWords(action));
        all.putAll(BuiltInWords.of(surface(), Languages.ENGLISH));
        return all;
    }

    default VisitorWords wordsFor(@Nullable String acceptLanguage, Action action) {
        return VisitorWords.of(surface(), Languages.accepted(acceptLanguage), words(), ownWords(action));
    }

    /** For the trigger's own check to call. */
    default void checkWords(Check check) {
        Map<String, String> english = overridable(check.context().action());
        Set<List<String>> taken = new HashSet<>();
        for (WordOverride word : words()) {
            if (word.language() != null && !Languages.isTag(word.language()))
                check.problem(
                        word,
                        "language",
                        "%s is not a language tag. Use one such as de, sv or pt-BR, or leave it out for every language."
                                .formatted(Json.quoted(word.language())));
            if (word.key().isEmpty()) {
                check.problem(word, "key", "Choose the word to replace.");
                continue;
            }
            String original = english.get(word.key());
            if (original == null) check.problem(word, "key", unknownKey(word.key(), english));
            else if (!taken.add(List.of(word.key(), word.tag())))
                check.problem(
                        word,
                        "key",
                        "%s already has a text for %s."
                                .formatted(word.key(), word.tag().isEmpty() ? "every language" : word.tag()));
            else checkText(word, original, check);
        }
    }

    /** There are too many keys for one message, so those that resemble it come first. */
    private static String unknownKey(String key, Map<String, String> english) {
        List<String> similar = english.entrySet().stream()
                .filter(word -> Texts.isTypoOf(key, word.getKey())
                        || Texts.fold(word.getKey()).contains(Texts.fold(key))
                        || word.getValue().equalsIgnoreCase(key))
                .map(Map.Entry::getKey)
                .toList();
        return "There is no word %s. %s"
                .formatted(Json.quoted(key), Texts.choices(similar.isEmpty() ? english.keySet() : similar));
    }

    private static void checkText(WordOverride word, String original, Check check) {
        if (word.text().isBlank()) check.problem(word, "text", "Write the text that visitors get.");
        List<String> known = VisitorWords.placeholdersIn(original);
        VisitorWords.placeholdersIn(word.text()).stream()
                .filter(used -> !known.contains(used))
                .findFirst()
                .ifPresent(used -> check.problem(
                        word,
                        "text",
                        "%s has no placeholder %s. %s".formatted(word.key(), used, Texts.choices(known))));
    }
}
