package dev.sluice.flow.provenance;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.shape.Inline;
import java.util.BitSet;

/** One entry of a tool's {@code allowTargets}: text in which * stands for any part. */
@Inline
public record TargetPattern(String text) implements Checked {
    private static final int MAX_LENGTH = 500;

    /** With one of these, what a * takes in front of a domain could be another recipient or another host. */
    private static final String ENDS_A_NAME = "@/\\?#:%!,;<>\"()";

    private boolean isEverything() {
        return text.equals("*");
    }

    /** Whether it names nothing, as * and *@* don't. */
    public boolean isOpen() {
        return text.contains("*")
                && text.replaceFirst("(?i)^https?:", "").codePoints().noneMatch(Character::isLetterOrDigit);
    }

    /** One that is only a host, such as *.corp.example, also covers the links to it. */
    boolean covers(String value) {
        if (isEverything()) return true;
        if (value.length() > TargetCheck.MAX_VALUE) return false;
        if (matches(value)) return true;
        if (text.contains("/") || text.contains("@") || !Links.isLink(value)) return false;
        String host = value.substring(0, Links.endOfHost(value)).replaceFirst("(?i)^https?://", "");
        return matches(host);
    }

    /** Keeps the set of places that the pattern so far can end at, so no value takes more than its length for each letter. */
    private boolean matches(String value) {
        String pattern = Words.fold(text);
        String given = Words.fold(value);
        int path = Links.endOfHost(pattern);
        var reached = new BitSet();
        reached.set(0);
        for (int i = 0; i < pattern.length(); i++) {
            var next = new BitSet();
            boolean isInPath = i > path;
            boolean isLast = i == pattern.length() - 1;
            for (int at = reached.nextSetBit(0); at >= 0; at = reached.nextSetBit(at + 1)) {
                if (pattern.charAt(i) != '*') {
                    if (at < given.length() && given.charAt(at) == pattern.charAt(i)) next.set(at + 1);
                } else if (!next.get(at)) next.set(at, endOfStar(given, at, isInPath, isLast) + 1);
            }
            reached = next;
        }
        return reached.get(given.length());
    }

    private static int endOfStar(String value, int start, boolean isInPath, boolean isLast) {
        boolean takesAll = isInPath;
        int end = start;
        for (; end < value.length() && value.charAt(end) > ' '; end++) {
            char letter = value.charAt(end);
            takesAll |= isLast && letter == '/';
            if (!takesAll && ENDS_A_NAME.indexOf(letter) >= 0) break;
        }
        return end;
    }

    @Override
    public void check(Check check) {
        if (text.isBlank() || text.length() > MAX_LENGTH || !text.equals(text.strip()))
            check.problem(
                    this,
                    "This is a value or a pattern such as *@corp.example, of at most %d characters and with no space around it."
                            .formatted(MAX_LENGTH));
        else if (text.contains("{{"))
            check.problem(this, "This can't have a binding. Pin the value under params instead.");
        else if (text.matches("@.*\\..*")) check.problem(this, "For every address there, write *%s.".formatted(text));
        else if (text.matches(".*[@*].*[,;]\\s*\\S*[@*].*"))
            check.problem(this, "Give each pattern as an entry of its own.");
    }
}
