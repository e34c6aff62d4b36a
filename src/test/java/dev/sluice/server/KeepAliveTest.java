package dev.sluice.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class KeepAliveTest {
    @Test
    void aTransactionWhoseThreadIsBusyIsNotSilent() {
        Database database = App.bean(Database.class);
        int answer = database.transaction(transaction -> {
            Object backend = transaction.fetchValue("select pg_backend_pid()");
            Supplier<Object> lastHeard =
                    () -> database.sql().fetchValue("select state_change from pg_stat_activity where pid = ?", backend);
            Object before = lastHeard.get();
            try (var _ = new KeepAlive(transaction)) {
                Awaitility.await().until(() -> !lastHeard.get().equals(before));
            }
            return transaction.fetchSingle("select 7").get(0, Integer.class);
        });
        assertThat(answer).isEqualTo(7);
    }
}
