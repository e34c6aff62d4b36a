package dev.sluice.model.protocol;

import java.util.regex.Pattern;

/** A way in which a model differs from others of its protocol. It is learnt from the model's refusal, and remembered. */
public enum Quirk {
    NO_TEMPERATURE("\\btemperature\\b"),
    NO_TOP_P("\\btop_p\\b"),
    NO_TOP_K("\\btop_k\\b"),
    /** DeepSeek wants this on each earlier reply while it thinks, and a stored conversation has none. */
    NEEDS_REASONING_CONTENT("reasoning_content.*(must be passed back|missing)|missing.*reasoning_content"),
    /** OpenAI's reasoning models want this, while Ollama reads only max_tokens. */
    MAX_COMPLETION_TOKENS("max_completion_tokens"),
    NO_STREAM_OPTIONS("stream_options"),
    /** Some of OpenAI's models take tools on Chat Completions only with their reasoning off. */
    TOOLS_NEED_REASONING_OFF("(?=.*tools)(?=.*reasoning_effort).*none"),
    /** Mistral wants an assistant's turn between a tool's result and a user's message. */
    NO_USER_AFTER_TOOL("role .user. after role .tool."),
    /** A model that doesn't reason may refuse to be asked for its reasoning. */
    NO_ENCRYPTED_REASONING("encrypted.content.*not supported");

    private final String words;

    Quirk(String words) {
        this.words = words;
    }

    public boolean isNamedBy(ProviderError refusal) {
        return refusal.kind() == ProviderError.Kind.BAD_REQUEST
                && Pattern.compile(words, Pattern.CASE_INSENSITIVE | Pattern.DOTALL)
                        .matcher(refusal.getMessage())
                        .find();
    }
}
