package dev.sluice.nodes.agent.context;

import dev.sluice.model.TextListener;

/** The text that a person has been shown of a reply which is not yet whole. */
public final class PartialReply {
    private final StringBuilder text = new StringBuilder();

    /** What an attempt left stays until another has text of its own. */
    private boolean hasBrokenOff;

    /** Keeps what that listener is given. */
    public TextListener keeping(TextListener shown) {
        return new TextListener() {
            @Override
            public void text(String piece) {
                if (hasBrokenOff) clear();
                text.append(piece);
                shown.text(piece);
            }

            @Override
            public void withdraw() {
                clear();
                shown.withdraw();
            }

            @Override
            public void brokeOff() {
                hasBrokenOff = true;
                shown.brokeOff();
            }
        };
    }

    void clear() {
        text.setLength(0);
        hasBrokenOff = false;
    }

    String text() {
        return text.toString();
    }
}
