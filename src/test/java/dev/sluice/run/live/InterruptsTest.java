package dev.sluice.run.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.flow.Stop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InterruptsTest {
    private final Interrupts interrupts = new Interrupts();
    private final List<String> seen = new ArrayList<>();

    @Test
    void aStopEndsAWaitWithItsFirstReasonAndLeavesTheThreadUninterrupted() {
        assertThatThrownBy(() -> interrupts.run(_ -> {
                    interrupts.stopAll(Stop.STALLED);
                    interrupts.stopAll(Stop.CANCELLED);
                    Thread.sleep(Duration.ofMinutes(1));
                    return true;
                }))
                .isInstanceOf(Stop.class)
                .hasMessage(Stop.STALLED);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aStopDuringACommitWaitsForItAndKeepsTheEffectFromBeingMade() {
        assertThatThrownBy(() -> interrupts.run(section -> {
                    section.uninterrupted(() -> {
                        interrupts.stopAll(Stop.CANCELLED);
                        seen.add(Thread.currentThread().isInterrupted() ? "interrupted" : "committed");
                    });
                    return seen.add("sent");
                }))
                .isInstanceOf(Stop.class);
        assertThat(seen).containsExactly("committed");
    }

    @Test
    void nothingBeginsAfterAStop() {
        interrupts.stopAll(Stop.CANCELLED);
        assertThatThrownBy(() -> interrupts.run(_ -> seen.add("sent"))).isInstanceOf(Stop.class);
        assertThat(seen).isEmpty();
    }
}
