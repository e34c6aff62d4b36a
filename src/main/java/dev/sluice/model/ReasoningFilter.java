package dev.sluice.model;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes out of a reply's text the reasoning that a server has left in it, as in {@code <think>…</think>}, while the text streams. */
final class ReasoningFilter implements TextListener {
    /** How a model's replies begin. Some templates put the opening tag in the prompt, and then only the closing one tells. */
    enum Start {
        UNKNOWN,
        IN_REASONING,
        IN_ANSWER
    }

    private static final Map<String, String> USUAL_TAGS = Map.of(
            "<think>",
            "</think>",
            "[THINK]",
            "[/THINK]",
            "<seed:think>",
            "</seed:think>",
            "<|channel>thought",
            "<channel|>");

    private static final Pattern IS_JSON = Pattern.compile("[\\s\\[]{0,50}\\{\\s{0,50}\"");

    /** What follows a tag in a sentence about it: punctuation, or the sentence's next word. */
    private static final Pattern GOES_ON = Pattern.compile("[.,;:!?\"')]| \\p{Ll}");

    private final TextListener listener;
    private final Map<String, String> tags = new HashMap<>(USUAL_TAGS);
    private final List<String> all;
    private final Start expected;
    private final boolean mayLackOpening;

    /** What has arrived and is not yet judged: the start of a possible tag, or reasoning whose end is still to come. */
    private final StringBuilder pending = new StringBuilder();

    private final StringBuilder answer = new StringBuilder();
    /** Where each piece of the answer that is not yet shown ends. */
    private final List<Integer> unshown = new ArrayList<>();

    private int shown;
    private boolean holds;
    private boolean hasEnded;
    private boolean hasWords;
    private boolean isInFence;
    /** How many the answer ends with. */
    private int backticks;

    private @Nullable String openTag;
    private boolean hasTag;
    private boolean hasReasoned;
    private Start seen = Start.UNKNOWN;

    ReasoningFilter(Model model, Start expected, TextListener listener) {
        this.listener = listener;
        this.expected = expected;
        if (model.caption().contains("gpt-oss")) tags.put("<reasoning>", "</reasoning>");
        all = Stream.concat(tags.keySet().stream(), tags.values().stream()).toList();
        mayLackOpening = !model.isAtOpenAi() && !model.isClaude() && model.provider() != Provider.GEMINI;
        // What has been shown can't be unread, so a model's first reply is passed on only once its start is known.
        holds = mayLackOpening && expected != Start.IN_ANSWER;
    }

    @Override
    public void reasons() {
        hasReasoned = true;
        holds = false;
    }

    @Override
    public void text(String piece) {
        int from = Math.max(0, pending.length() - 20);
        pending.append(piece);
        while (openTag == null ? readAnswer() : skipReasoning(requireNonNull(tags.get(openTag)), from)) from = 0;
        show();
    }

    private boolean skipReasoning(String closing, int from) {
        int end = pending.indexOf(closing, from);
        if (end < 0) return false;
        pending.delete(0, end + closing.length());
        openTag = null;
        return true;
    }

    /** Up to and with the next tag. Returns whether there was one. */
    private boolean readAnswer() {
        for (int at = 0; at < pending.length(); at++) {
            if (pending.charAt(at) != '<' && pending.charAt(at) != '[') continue;
            String rest = pending.substring(at, Math.min(pending.length(), at + 20));
            for (String tag : all) {
                if (!rest.startsWith(tag) && !tag.startsWith(rest)) continue;
                accept(at);
                if (!rest.startsWith(tag) || awaitsWhatFollows(tag)) return false;
                readTag(tag);
                return true;
            }
        }
        accept(pending.length());
        return false;
    }

    private boolean awaitsWhatFollows(String tag) {
        return !hasEnded && !tags.containsKey(tag) && mayBeNamed() && pending.length() < tag.length() + 2;
    }

    private void readTag(String tag) {
        boolean opens = tags.containsKey(tag);
        if (!(opens ? opensReasoning() : closesReasoning(tag))) {
            accept(tag.length());
            return;
        }
        pending.delete(0, tag.length());
        if (opens) openTag = tag;
        seen = opens ? Start.IN_ANSWER : Start.IN_REASONING;
        if (!opens || !hasWords) discardAnswer();
        hasTag = true;
        reasons();
    }

    private boolean opensReasoning() {
        return !hasWords || (mayLackOpening && !isQuoted() && !(holds && expected == Start.IN_REASONING));
    }

    private boolean closesReasoning(String tag) {
        if (hasTag || !mayLackOpening) return false;
        if (holds && expected == Start.IN_REASONING) return !isInFence && backticks != 1;
        return !isQuoted()
                && !(mayBeNamed()
                        && GOES_ON.matcher(pending)
                                .region(tag.length(), pending.length())
                                .lookingAt());
    }

    /** A model that is known to begin with its answer may name a tag in the middle of a sentence. */
    private boolean mayBeNamed() {
        if (holds || !hasWords) return false;
        String end = answer.substring(Math.max(0, answer.length() - 2));
        return end.matches("(?s).?[ \"'(]") && !end.matches("[.!?] ");
    }

    /** In code, or in an answer that is JSON. */
    private boolean isQuoted() {
        return isInFence
                || backticks == 1
                || (hasWords && IS_JSON.matcher(answer).lookingAt());
    }

    private void accept(int length) {
        String text = pending.substring(0, length);
        pending.delete(0, length);
        answer.append(hasTag && !hasWords ? text.stripLeading() : text);
        hasWords |= !text.isBlank();
        for (int i = 0; i < text.length(); i++) {
            backticks = text.charAt(i) == '`' ? backticks + 1 : 0;
            isInFence ^= backticks == 3;
        }
    }

    private void discardAnswer() {
        withdraw();
        answer.setLength(0);
        unshown.clear();
        hasWords = false;
        isInFence = false;
        backticks = 0;
    }

    private void show() {
        if (answer.length() > (unshown.isEmpty() ? shown : unshown.getLast())) unshown.add(answer.length());
        if (holds || !hasWords) return;
        for (int end : unshown) {
            listener.text(answer.substring(shown, end));
            shown = end;
        }
        unshown.clear();
    }

    @Override
    public void withdraw() {
        if (shown > 0) listener.withdraw();
        shown = 0;
    }

    /**
     * Passes on what was held back, and returns the whole answer.
     *
     * @param isCut whether the reply ended before the model was done
     */
    String end(boolean isCut) {
        hasEnded = true;
        text("");
        if (openTag == null) accept(pending.length());
        // A tag in mid-answer that is never closed was only being talked about.
        else if (hasWords && !isCut) answer.append(openTag).append(pending);
        // It may all be reasoning, whose closing tag never came.
        if (isCut && holds) discardAnswer();
        else if (seen == Start.UNKNOWN && (hasWords || hasReasoned)) seen = Start.IN_ANSWER;
        holds = false;
        show();
        return answer.toString();
    }

    boolean hasTag() {
        return hasTag;
    }

    boolean hasReasoned() {
        return hasReasoned;
    }

    Start seen() {
        return seen;
    }
}
