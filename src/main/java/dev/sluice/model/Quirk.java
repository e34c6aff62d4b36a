package dev.sluice.model;

import java.util.Locale;

/** A way in which a model differs from others of its protocol. It is learnt from the model's refusal, and remembered. */
public enum Quirk {
    NO_TEMPERATURE("temperature"),
    /** OpenAI's reasoning models want this, while Ollama reads only max_tokens. */
    MAX_COMPLETION_TOKENS("max_completion_tokens"),
    NO_STREAM_OPTIONS("stream_options");

    private final String word;

    Quirk(String word) {
        this.word = word;
    }

    boolean isNamedBy(Fault refusal) {
        return refusal.kind() == Fault.Kind.BAD_REQUEST
                && refusal.getMessage().toLowerCase(Locale.ROOT).contains(word);
    }
}
