package dev.sluice.server;

import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Catalog;
import dev.sluice.data.postgres.Tables;
import dev.sluice.testing.App;
import dev.sluice.testing.Concurrently;
import dev.sluice.testing.TestFlow;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ContendedObjectTest {
    @Test
    void thoseWhoWaitForOneObjectLeaveThePoolToTheRest() throws SQLException {
        String things = App.objectClass("{properties: [{name: 'count', type: 'integer'}]}", "{count: 0}");
        String object = "classes/%s/objects/%s"
                .formatted(things, ADMIN.objects(things).at("/0/id").stringValue());
        TestFlow counting = App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'},
                 {id: 'u', type: 'updateObjects', dataSource: 's', values: {count: {add: 1}}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}""", things);
        Database database = App.bean(Database.class);
        List<JsonNode> runs;
        CompletableFuture<List<Integer>> patches;
        try (var holder = database.connect();
                var statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("select from %s for update"
                    .formatted(Tables.name(
                            App.bean(Catalog.class).snapshot().schema().get(things))));
            runs = Concurrently.run(30, _ -> counting.start());
            patches = CompletableFuture.supplyAsync(
                    () -> Concurrently.run(
                            20,
                            _ -> ADMIN.send("PATCH", object, "{count: {add: 1}}")
                                    .status()),
                    Thread::startVirtualThread);
            Awaitility.await()
                    .during(Duration.ofMillis(500))
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> database.sql()
                                    .fetchCount(
                                            DSL.table("pg_stat_activity"), DSL.condition("wait_event_type = 'Lock'"))
                            == 2);
            assertThat(App.flow("{}").run().path("status").stringValue()).isEqualTo("succeeded");
            holder.commit();
        }
        runs.forEach(run -> ADMIN.until("succeeded", run));
        assertThat(patches.join()).containsOnly(200);
        assertThat(ADMIN.get(object).ok().path("count").intValue()).isEqualTo(50);
    }
}
