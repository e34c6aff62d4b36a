package dev.sluice.ui.kit;

import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.dom.Element;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One version of a text. It marks what differs from another version, and folds what is far from any difference. */
public final class ChangedText extends Span {
    /** Texts that are this short are compared at a glance. */
    private static final int SHORT = 40;

    private static final int AROUND = 40;
    private static final int MAX_PART = 500;
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}]");

    private final List<TextDifference.Part> parts;

    /** For a text that has no other version. */
    public ChangedText(String text) {
        this(text, text);
    }

    public ChangedText(String text, String other) {
        parts = parts(text, other);
        setClassName("changed-text");
        List<TextDifference.Part> excerpt = excerpt(parts);
        show(excerpt);
        if (!excerpt.equals(parts)) add(Components.linkButton("Show all", "", () -> show(parts)));
    }

    static List<TextDifference.Part> parts(String text, String other) {
        if (!text.equals(other) && visible(text).equals(visible(other)))
            return TextDifference.of(text, other).stream()
                    .map(part -> part.differs() ? new TextDifference.Part(spelledOut(part.text()), true) : part)
                    .toList();
        return text.length() <= SHORT && other.length() <= SHORT
                ? List.of(new TextDifference.Part(text, false))
                : TextDifference.of(text, other);
    }

    private static String visible(String text) {
        return INVISIBLE.matcher(text).replaceAll("");
    }

    /** A mark alone would not tell one kind of space from another. */
    private static String spelledOut(String text) {
        return INVISIBLE
                .matcher(text)
                .replaceAll(found -> "‹%s›"
                        .formatted(
                                switch (found.group()) {
                                    case "\n" -> "line break";
                                    case "\t" -> "tab";
                                    default ->
                                        Character.getName(found.group().codePointAt(0))
                                                .toLowerCase(Locale.ROOT);
                                }));
    }

    private void show(List<TextDifference.Part> shown) {
        removeAll();
        shown.forEach(part -> getElement()
                .appendChild(
                        part.differs() ? new Element("mark").setText(part.text()) : Element.createText(part.text())));
    }

    static List<TextDifference.Part> excerpt(List<TextDifference.Part> parts) {
        return IntStream.range(0, parts.size())
                .mapToObj(at -> {
                    TextDifference.Part part = parts.get(at);
                    String text = part.differs()
                            ? folded(part.text(), MAX_PART / 2, MAX_PART / 2)
                            : parts.size() == 1
                                    ? folded(part.text(), MAX_PART, 0)
                                    : folded(part.text(), at == 0 ? 0 : AROUND, at == parts.size() - 1 ? 0 : AROUND);
                    return new TextDifference.Part(text, part.differs());
                })
                .toList();
    }

    /** Keeps that many characters at each end, unless it would leave out only a few. */
    private static String folded(String text, int head, int tail) {
        if (text.length() <= head + tail + AROUND) return text;
        int from = text.length() - tail;
        if (tail > 0 && Character.isLowSurrogate(text.charAt(from))) from++;
        // Whole words, where there is a space near the cut.
        String start = Texts.head(text, head).replaceFirst("\\s\\S{0,15}\\z", "");
        String end = text.substring(from).replaceFirst("\\A\\S{0,15}\\s", "");
        return start + (head > 0 && tail > 0 ? " … " : "…") + end;
    }
}
