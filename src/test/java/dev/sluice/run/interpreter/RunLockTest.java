package dev.sluice.run.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RunLockTest {
    private final RunLock lock = new RunLock();

    @Test
    void itKnowsWhenItIsNotHeld() {
        assertThatIllegalStateException().isThrownBy(lock::requireHeld);
        lock.run(() -> {
            lock.requireHeld();
            assertThatIllegalStateException().isThrownBy(() -> lock.callReleased(() -> lock.callReleased(() -> true)));
        });
    }

    @Test
    void anotherBranchGetsItWhileItIsReleased() {
        String other = lock.call(() -> lock.callReleased(() ->
                CompletableFuture.supplyAsync(() -> lock.call(() -> "went on")).join()));
        assertThat(other).isEqualTo("went on");
    }

    @Test
    void nobodyGetsItOnceItIsClosed() {
        var _ = lock.close();
        assertThatThrownBy(() -> lock.call(() -> true)).isInstanceOf(RunLock.Closed.class);
    }
}
