package dev.sluice.data.sheet;

import dev.sluice.data.sheet.ReferenceFinder.Match;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.memory.Sizes;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds stored texts by their loose form, which no index of the database has. The first search reads them all and keeps none,
 * as most files need no other. The second keeps them for the rest.
 */
final class LooseIndex {
    private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}]+");
    /** An entry with its list, its match and three texts, without their characters. */
    private static final int BYTES_PER_ENTRY = Sizes.PROPERTY + 72 + 3 * Sizes.TEXT;

    /** Outlasts the scopes of the batches. */
    private final MemoryScope memory = Memory.current();

    private boolean hasSearched;
    private @Nullable Map<String, List<Match>> byForm;

    /** Without regard to case, spacing, or the shape of quotes and dashes. */
    static String formOf(String text) {
        String folded = Texts.fold(Normalizer.normalize(text, Normalizer.Form.NFC));
        return SPACES.matcher(StringUtils.replaceChars(folded, "‘’“”–—", "''\"\"--"))
                .replaceAll(" ")
                .strip();
    }

    /**
     * Tells {@code found} of each value that has one of these forms.
     *
     * @param readAll gives every stored value to its argument
     */
    void search(Set<String> forms, Consumer<Consumer<Match>> readAll, Consumer<Match> found) {
        if (!hasSearched) {
            hasSearched = true;
            readAll.accept(match -> {
                if (forms.contains(formOf(match.value()))) found.accept(match);
            });
            return;
        }
        if (byForm == null) byForm = index(readAll);
        for (String form : forms) byForm.getOrDefault(form, List.of()).forEach(found);
    }

    private Map<String, List<Match>> index(Consumer<Consumer<Match>> readAll) {
        Map<String, List<Match>> index = new HashMap<>();
        readAll.accept(match -> {
            memory.take(BYTES_PER_ENTRY + match.id().length() + 2 * Sizes.characters(match.value()));
            index.computeIfAbsent(formOf(match.value()), _ -> new ArrayList<>(1))
                    .add(match);
        });
        return index;
    }
}
