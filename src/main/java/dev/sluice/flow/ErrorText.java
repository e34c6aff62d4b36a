package dev.sluice.flow;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Setting;
import java.util.regex.Pattern;

/**
 * A run's error as people read it. What is stored stays in the API's words, as programs go by those and a replay compares
 * them with its recording.
 */
public final class ErrorText {
    private static final Pattern AGENT_STOPPED = Pattern.compile("The agent stopped with [a-z_]+:");

    /** The settings that errors name. */
    private static final String KEYS =
            "maxIterations|maxConsecutiveFailures|maxTotalTokens|maxCost|maxTokens|maxTurns|maxToolOutput"
                    + "|timeoutSeconds|modelTimeoutSeconds|outputSchema|oneAtATime|onConflict|runBy|runAs|allowHighRisk|contextWindow";

    /** What is in quotes is someone's own text, and is matched only to be passed over. */
    private static final Pattern SETTING = Pattern.compile("\"[^\"]*+\"|\\((%1$s)\\)|\\b(%1$s)\\b".formatted(KEYS));

    private ErrorText() {}

    /** A few words for an error's code. A flow's own code is spelled out. */
    public static String title(String code) {
        return switch (code) {
            case Failure.CONFIGURATION -> "Wrong setting";
            case Failure.EXPRESSION -> "Error in a binding or code";
            case Failure.VALIDATION -> "Wrong value";
            case Failure.PERMISSION -> "Not allowed";
            case Failure.CONFLICT -> "Conflict";
            case Failure.HTTP -> "Request failed";
            case Failure.MODEL -> "Model failed";
            case Failure.LIMIT -> "Limit reached";
            case Failure.MALFORMED -> "Unreadable input";
            case Failure.UNAUTHENTICATED -> "Not signed in";
            case Failure.INTERNAL -> "Fault in Sluice";
            case Failure.PLUGIN -> "Plug-in failed";
            default -> Texts.label(code);
        };
    }

    /** The message without its stop reason, and with each setting under the label that the inspector gives it. */
    public static String plain(String message) {
        return SETTING.matcher(AGENT_STOPPED.matcher(message).replaceAll("The agent stopped:"))
                .replaceAll(found -> found.group(1) != null
                        ? "(its limit “%s”)".formatted(Setting.labelOf(found.group(1)))
                        : found.group(2) != null ? "“%s”".formatted(Setting.labelOf(found.group(2))) : "$0");
    }
}
