package dev.sluice.run.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LeaseStateTest {
    private final LeaseState idle = new LeaseState.Running(0);

    @Test
    void aRunIsDrainedWhenItsLastCallEnds() {
        LeaseState draining = idle.beginCall().beginCall().drain();
        assertThat(List.of(draining, draining.endCall())).noneMatch(LeaseState::isDrained);
        assertThat(List.of(draining.endCall().endCall(), idle.drain())).allMatch(LeaseState::isDrained);
        assertThat(idle.beginCall().endCall().isDrained()).isFalse();
    }

    @Test
    void noCallBeginsWhileItDrains() {
        LeaseState draining = idle.beginCall().drain();
        assertThat(draining.beginCall()).isEqualTo(new LeaseState.Draining(1));
    }

    @Test
    void aFinalStateStays() {
        assertThat(List.of(idle.fence(), idle.drain().fence())).containsOnly(new LeaseState.Fenced());
        for (LeaseState last :
                List.of(new LeaseState.Released(), new LeaseState.Suspended(null), new LeaseState.Fenced()))
            assertThat(List.of(last.beginCall(), last.endCall(), last.drain(), last.fence()))
                    .containsOnly(last);
    }
}
