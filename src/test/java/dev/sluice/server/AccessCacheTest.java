package dev.sluice.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class AccessCacheTest {
    @Test
    void whatWasReadJustBeforeAChangeIsNotKept() {
        Cluster cluster = App.bean(Cluster.class);
        var stored = new AtomicReference<>("valid");
        var hasRead = new CompletableFuture<Void>();
        var hasChanged = new CompletableFuture<Void>();
        var keys = new AccessCache<String, String>(cluster, 10, _ -> {
            String read = stored.get();
            hasRead.complete(null);
            hasChanged.join();
            return read;
        });
        var early = CompletableFuture.supplyAsync(() -> keys.get("key"), Thread::startVirtualThread);
        hasRead.join();

        cluster.change(Cluster.Topic.ACCESS, _ -> stored.getAndSet("revoked"));
        hasChanged.complete(null);

        assertThat(early.join()).isEqualTo("valid");
        assertThat(keys.get("key")).isEqualTo("revoked");
    }
}
