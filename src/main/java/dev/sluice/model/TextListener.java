package dev.sluice.model;

/** Receives a reply's text as it is streamed. */
public interface TextListener {
    TextListener NOBODY = new TextListener() {
        @Override
        public void text(String piece) {}

        @Override
        public void withdraw() {}
    };

    void text(String piece);

    /** The model is reasoning, apart from its text. */
    default void reasons() {}

    /** The text received so far is no part of the answer, and must be discarded. */
    void withdraw();

    /** The attempt failed. Another would begin the answer anew. */
    default void brokeOff() {
        withdraw();
    }
}
