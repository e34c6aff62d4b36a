package dev.sluice.flow;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ErrorTextTest {
    @Test
    void aStoredErrorIsToldInTheInspectorsWords() {
        String stored = "The agent stopped with max_failures: 3 tool calls in a row failed (maxConsecutiveFailures).";

        assertThat(ErrorText.plain(stored))
                .isEqualTo("The agent stopped: 3 tool calls in a row failed (its limit “Max consecutive failures”).");
        assertThat(ErrorCause.of(stored)).contains(ErrorCause.AGENT_LIMIT);
        assertThat(ErrorText.plain("Its oneAtATime key is \"maxCost $1\"."))
                .isEqualTo("Its “One at a time” key is \"maxCost $1\".");
    }

    @Test
    void aFlowsOwnCodeIsSpelledOut() {
        assertThat(ErrorText.title("limit")).isEqualTo("Limit reached");
        assertThat(ErrorText.title("out_of_stock")).isEqualTo("Out of stock");
    }
}
