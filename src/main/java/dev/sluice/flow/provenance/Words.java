package dev.sluice.flow.provenance;

import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.util.BitSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Text with the places where its words begin and end. A word runs from one separator to the next, without the punctuation around it, so an
 * address, a link or an id is one word.
 *
 * @param folded the text with ASCII letters in lower case. No others are folded, as ı and i must stay different hosts
 */
record Words(String text, String folded, BitSet starts, BitSet ends) {
    private static final String SEPARATORS = "\"<>()[]{},;|`“”„«»…–—";
    private static final String PUNCTUATION = ".:!?*#'‘’¿¡";
    private static final int MAX_LABEL = 30;

    static Words of(String text) {
        if (text.length() > CountedBuffer.FREE) Memory.take(3 * Sizes.characters(text));
        var words = new Words(text, fold(text), new BitSet(), new BitSet());
        for (int start = 0, end; start < text.length(); start = Math.max(end, start + 1)) {
            for (end = start; end < text.length() && !isSeparator(text.charAt(end)); ) end++;
            if (end > start) words.mark(start, end);
            // These scripts have no spaces, so each of their letters is a word.
            else if (Character.isLetter(text.charAt(start))) words.mark(start, start + 1);
        }
        return words;
    }

    static String fold(String text) {
        char[] letters = text.toCharArray();
        for (int i = 0; i < letters.length; i++)
            if (letters[i] >= 'A' && letters[i] <= 'Z') letters[i] = Character.toLowerCase(letters[i]);
        return new String(letters);
    }

    private static boolean isSeparator(char letter) {
        if (letter < 128) return letter <= ' ' || SEPARATORS.indexOf(letter) >= 0;
        return Character.isSpaceChar(letter)
                || SEPARATORS.indexOf(letter) >= 0
                || "。、，；：！？（）「」".indexOf(letter) >= 0
                || switch (Character.UnicodeScript.of(letter)) {
                    case HAN, HIRAGANA, KATAKANA, THAI -> true;
                    default -> false;
                };
    }

    private void mark(int from, int to) {
        int start = from;
        int end = to;
        while (start < end && PUNCTUATION.indexOf(text.charAt(start)) >= 0) start++;
        while (end > start && PUNCTUATION.indexOf(text.charAt(end - 1)) >= 0) end--;
        if (start == end) return;
        starts.set(start);
        ends.set(end);
        if (end - start > 2 && (folded.startsWith("'s", end - 2) || folded.startsWith("’s", end - 2)))
            ends.set(end - 2);
        // A label, as in mailto:kari@corp.example or id=13.
        int label = start;
        while (label < end - 1 && label - start < MAX_LABEL && Character.isLetter(text.charAt(label))) label++;
        if (label > start && label < end - 1 && ":=".indexOf(text.charAt(label)) >= 0 && text.charAt(label + 1) != '/')
            starts.set(label + 1);
    }

    /** Whether that value is one of these words, or several in a row. What follows a link's host must have the same case too. */
    boolean hasWhole(Words value) {
        return indexOfWhole(value) >= 0;
    }

    int indexOfWhole(Words value) {
        int first = value.starts.nextSetBit(0);
        if (first < 0) return -1;
        int last = value.ends.length() - 1;
        int path = Links.endOfHost(value.text);
        for (int at = folded.indexOf(value.folded); at >= 0; at = folded.indexOf(value.folded, at + 1))
            if (starts.get(at + first)
                    && ends.get(at + last)
                    && text.regionMatches(at + path, value.text, path, value.text.length() - path)) return at;
        return -1;
    }

    /** Each of its words. */
    Stream<String> stream() {
        return starts.stream().mapToObj(start -> text.substring(start, ends.nextSetBit(start + 1)));
    }

    /** Passes on each word, and each longer row of words from there for as long as the consumer asks for more. */
    void forEachRow(Predicate<String> wantsLonger) {
        starts.stream().forEach(start -> {
            int end = ends.nextSetBit(start + 1);
            while (end >= 0 && wantsLonger.test(text.substring(start, end))) end = ends.nextSetBit(end + 1);
        });
    }
}
