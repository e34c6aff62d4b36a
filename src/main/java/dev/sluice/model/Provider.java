package dev.sluice.model;

/** The protocol that a model is spoken to in. */
public enum Provider {
    OPENAI_CHAT("openai-chat", "https://api.openai.com/v1"),
    OPENAI_RESPONSES("openai-responses", "https://api.openai.com/v1"),
    ANTHROPIC("anthropic", "https://api.anthropic.com/v1"),
    GEMINI("gemini", "https://generativelanguage.googleapis.com/v1beta"),
    /** No model at all: it plays back the turns that it is given. */
    SCRIPTED("scripted", "");

    private final String word;
    private final String baseUrl;

    Provider(String word, String baseUrl) {
        this.word = word;
        this.baseUrl = baseUrl;
    }

    public boolean isOpenAi() {
        return this == OPENAI_CHAT || this == OPENAI_RESPONSES;
    }

    public String baseUrl() {
        return baseUrl;
    }

    @Override
    public String toString() {
        return word;
    }
}
