package dev.sluice.flow;

/** What the person in a chat is told when its agent ends without a whole answer. */
public final class NoAnswerText {
    /** All that a guest is told of a budget. */
    public static final String OUT_OF_BUDGET =
            "This assistant has used up its budget, so it can't answer now. Please try again later.";

    private NoAnswerText() {}

    /**
     * @param fails whether the agent's node fails, so that an error gives the cause
     * @param hasSpoken whether it has said anything since the person's last message
     */
    public static String of(TerminationReason reason, boolean fails, boolean hasSpoken) {
        if (reason == TerminationReason.COMPLETED) return "The assistant ended its turn without an answer.";
        if (reason == TerminationReason.TIER_LIMIT && !fails) return OUT_OF_BUDGET;
        return "The turn ended before the assistant could %s.".formatted(hasSpoken ? "finish" : "answer");
    }
}
