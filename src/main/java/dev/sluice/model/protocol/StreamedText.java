package dev.sluice.model.protocol;

import dev.sluice.model.TextListener;

/** A reply's visible text, gathered and passed on as it arrives. */
final class StreamedText {
    private final StringBuilder text = new StringBuilder();
    private final TextListener listener;

    StreamedText(TextListener listener) {
        this.listener = listener;
    }

    void add(String piece) {
        if (piece.isEmpty()) return;
        text.append(piece);
        listener.text(piece);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
