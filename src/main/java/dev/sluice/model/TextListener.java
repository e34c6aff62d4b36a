package dev.sluice.model;

/** Hears a reply's text as it arrives. */
public interface TextListener {
    TextListener NOBODY = new TextListener() {
        @Override
        public void text(String piece) {}

        @Override
        public void withdraw() {}
    };

    void text(String piece);

    /** The attempt failed, so what was heard of it doesn't count. */
    void withdraw();
}
