package dev.sluice.flow;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The causes of errors that someone can mend on a screen, which only choose the links beside an error. A stored error has only its message to tell them by. */
public enum ErrorCause {
    MONTHLY_BUDGET("the monthly budget of the (user|flow) .+ is used up"),
    AGENT_LIMIT("The agent stopped with "),
    MODEL_NOT_ALLOWED("The model \\S+ is not among those that"),
    OWN_SECRET("needs a secret of your own"),
    SECRET("The secret \\S+ (has not been set|may not be sent|was stored under)"),
    MODEL("The model \\S+ has no price"),
    CONNECTION("There is no MCP server|No search provider has been set|The search provider failed"),
    ACCOUNT("has been deactivated"),
    PLUGIN("needs a plug-in that is missing or broken");

    private final Pattern words;

    ErrorCause(String words) {
        this.words = Pattern.compile(words);
    }

    public static Optional<ErrorCause> of(Failure.Info error) {
        return error.code().equals(Failure.MODEL) ? Optional.of(MODEL) : of(error.message());
    }

    public static Optional<ErrorCause> of(String message) {
        String start = Texts.head(message, 1_000);
        return Stream.of(values())
                .filter(cause -> cause.words.matcher(start).find())
                .findFirst();
    }
}
