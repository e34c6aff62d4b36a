package dev.sluice.ui.kit;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Which parts of a text are not in another, word by word. */
final class TextDifference {
    /** @param differs such a part is empty where the other text has something more */
    record Part(String text, boolean differs) {}

    /** With more words added or removed than this, everything from the first difference to the last counts as one. */
    private static final int MAX_EDITS = 200;

    private static final int MAX_WORD = 20;
    private static final int MAX_COMPARED = 200_000;
    private static final Pattern WORD = Pattern.compile("(?s)[\\p{L}\\p{M}\\p{N}]{1,%d}|.".formatted(MAX_WORD));

    private TextDifference() {}

    /** The parts make up the whole text. Those that differ and those that don't take turns. */
    static List<Part> of(String text, String other) {
        if (text.equals(other)) return List.of(new Part(text, false));
        int shorter = Math.min(text.length(), other.length());
        int start = 0;
        while (start < shorter && text.charAt(start) == other.charAt(start)) start++;
        int end = 0;
        while (start + end < shorter && text.charAt(text.length() - 1 - end) == other.charAt(other.length() - 1 - end))
            end++;

        for (int i = 0; i < MAX_WORD && start > 0 && Character.isLetterOrDigit(text.charAt(start - 1)); i++) start--;
        for (int i = 0; i < MAX_WORD && end > 0 && Character.isLetterOrDigit(text.charAt(text.length() - end)); i++)
            end--;
        if (start > 0 && Character.isHighSurrogate(text.charAt(start - 1))) start--;
        if (end > 0 && Character.isLowSurrogate(text.charAt(text.length() - end))) end--;

        List<Part> parts = new ArrayList<>(List.of(new Part(text.substring(0, start), false)));
        parts.addAll(between(text.substring(start, text.length() - end), other.substring(start, other.length() - end)));
        parts.add(new Part(text.substring(text.length() - end), false));
        return joined(parts);
    }

    /** Myers' algorithm. For each count of edits, it notes how far into the text each diagonal has come. */
    private static List<Part> between(String text, String other) {
        if (text.length() + other.length() > MAX_COMPARED) return List.of(new Part(text, true));
        List<String> own = words(text);
        List<String> theirs = words(other);
        List<int[]> rounds = new ArrayList<>();
        int[] reached = new int[2 * MAX_EDITS + 3];
        for (int edits = 0; edits <= MAX_EDITS; edits++) {
            rounds.add(reached.clone());
            for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
                int from = previous(reached, diagonal, edits);
                int at = reached[slot(from)] + (from < diagonal ? 1 : 0);
                while (at < own.size()
                        && at - diagonal < theirs.size()
                        && own.get(at).equals(theirs.get(at - diagonal))) at++;
                reached[slot(diagonal)] = at;
                if (at >= own.size() && at - diagonal >= theirs.size()) return walkBack(own, rounds, diagonal);
            }
        }
        return List.of(new Part(text, true));
    }

    private static List<Part> walkBack(List<String> words, List<int[]> rounds, int lastDiagonal) {
        List<Part> parts = new ArrayList<>();
        int diagonal = lastDiagonal;
        int end = words.size();
        for (int edits = rounds.size() - 1; edits > 0; edits--) {
            int from = previous(rounds.get(edits), diagonal, edits);
            int before = rounds.get(edits)[slot(from)];
            int after = before + (from < diagonal ? 1 : 0);
            parts.add(new Part(String.join("", words.subList(after, end)), false));
            parts.add(new Part(String.join("", words.subList(before, after)), true));
            diagonal = from;
            end = before;
        }
        parts.add(new Part(String.join("", words.subList(0, end)), false));
        return parts.reversed();
    }

    private static int previous(int[] reached, int diagonal, int edits) {
        return diagonal == -edits || (diagonal != edits && reached[slot(diagonal - 1)] < reached[slot(diagonal + 1)])
                ? diagonal + 1
                : diagonal - 1;
    }

    private static int slot(int diagonal) {
        return diagonal + MAX_EDITS + 1;
    }

    private static List<String> words(String text) {
        return WORD.matcher(text).results().map(MatchResult::group).toList();
    }

    /** Two differences with no more than a space between them read better as one. */
    private static List<Part> joined(List<Part> parts) {
        List<Part> joined = new ArrayList<>();
        for (Part part : parts) {
            if (!part.differs() && part.text().isEmpty()) continue;
            String text = part.text();
            if (part.differs() && joined.size() > 1 && joined.getLast().equals(new Part(" ", false)))
                text = joined.removeLast().text() + text;
            if (!joined.isEmpty() && joined.getLast().differs() == part.differs())
                text = joined.removeLast().text() + text;
            joined.add(new Part(text, part.differs()));
        }
        return joined;
    }
}
