package dev.sluice.run;

import static dev.sluice.server.jooq.Tables.JOURNAL;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.live.LiveRun;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.jooq.DSLContext;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ResumeTest {
    @Test
    void anAgentCarriesOnFromWhicheverCommitWasTheLast() {
        int commit = 1;
        for (; ; commit++) {
            String tickets = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
            FakeModel model = FakeModel.that(
                    calls("create_s", "{title: 'First'}", "create_s", "{nothing: 1}"),
                    calls("persist_s"),
                    FakeTurn.given(results -> calls(
                            "update_s",
                            "{id: %s, title: 'Second'}"
                                    .formatted(json(results.getFirst()).path("id")),
                            "persist_s",
                            "{}")),
                    says("Filed."));
            TestFlow flow = model.flow(
                    "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'update', 'persist']}]}",
                    "{dataSources: [{name: 's', class: '%s'}]}".formatted(tickets));
            JsonNode run = Crash.afterCommit(commit, flow, Json.object()).orElse(null);
            if (run == null) break;

            assertThat(Documents.each(ADMIN.objects(tickets), "title"))
                    .as("after commit %d", commit)
                    .containsExactly("Second");
            assertThat(model.requests()).hasSize(4);
            assertThat(run.path("result")
                            .asObject()
                            .retain("lastMessage", "iterations", "inputTokens", "toolCallCount"))
                    .isEqualTo(json("{lastMessage: 'Filed.', iterations: 4, inputTokens: 400, toolCallCount: 5}"));
            assertThat(run.at("/usage/inputTokens").intValue()).isEqualTo(400);
            assertThat(ADMIN.events(run, "tool.finished")).hasSize(5);
            assertThat(ADMIN.events(run, "run.resumed")).hasSize(1);
        }
        assertThat(commit)
                .as("the start, four model calls and two saves were each crashed after")
                .isEqualTo(8);
    }

    @Test
    void aModelCallThatWasInFlightIsMadeAgain() {
        FakeModel model = FakeModel.that(FakeTurn.inTurn(FakeTurn.hangs(), says("At last.")));
        LiveRun run = Crash.start(model.flow("{}", "{}"), Json.object(), _ -> {});
        org.awaitility.Awaitility.await().until(() -> model.requests().size() == 1);
        run.lease().abandon();
        assertThat(Crash.resumed(run).at("/result/lastMessage").stringValue()).isEqualTo("At last.");
    }

    @Test
    void aResumedRunKeepsItsVersion() {
        String action =
                "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'nap', type: 'sleep', seconds: 0.5}, {id: 'set', type: 'setVariable', variable: 'out', value: '%s'}]}";
        TestFlow flow = App.flow(action, "old");
        LiveRun run = Crash.start(flow, Json.object(), begun -> {
            ADMIN.apply("flows", flow.document(json(action, "new"))).ok();
            begun.watch(_ -> begun.lease().abandon());
        });
        assertThat(Crash.resumed(run).path("result")).isEqualTo(json("{out: 'old'}"));
    }

    @Test
    void anOwnerThatWasTakenOverFromCanSaveNothing() {
        String tickets = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        var run = new CompletableFuture<LiveRun>();
        FakeTurn claimsTheRun = (request, exchange) -> {
            // What another server's claim does: it appends where this one's next commit will.
            DSLContext sql = App.bean(Database.class).sql();
            int next = JournalReader.of(sql, run.join().id())
                            .entries()
                            .mapToInt(Entry::seq)
                            .max()
                            .orElseThrow()
                    + 1;
            sql.insertInto(JOURNAL, List.of(JOURNAL.fields()).subList(0, 3))
                    .values(run.join().id(), next, Json.bytes(json("{format: 1, entries: []}")))
                    .execute();
            sql.update(RUNS)
                    .set(RUNS.ENDED_AT, OffsetDateTime.now(ZoneOffset.UTC))
                    .where(RUNS.ID.eq(run.join().id()))
                    .execute();
            calls("create_s", "{title: 'Late'}", "persist_s", "{}").answer(request, exchange);
        };
        FakeModel model = FakeModel.that(claimsTheRun);
        TestFlow flow = model.flow(
                "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'persist']}]}",
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(tickets));
        LiveRun old = Crash.start(flow, Json.object(), run::complete);
        Awaitility.await().until(() -> !App.bean(Runner.class).active().contains(old));
        assertThat(model.requests()).hasSize(1);
        assertThat(ADMIN.objects(tickets)).isEmpty();
    }
}
