package dev.sluice.chat;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.awaitility.Awaitility;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ErasureTest {
    private final String marker = unique("PRIVATE") + "x";
    private final Client ada = App.user(RefundAgent.CLERK);

    /** The tables that have the marker, as text or in bytes. */
    private List<String> holding() {
        DSLContext sql = App.bean(Database.class).sql();
        String[] spellings = {"%" + marker + "%", "%" + HexFormat.of().formatHex(marker.getBytes(UTF_8)) + "%"};
        return sql
                .fetch("select tablename from pg_tables where schemaname = current_schema() order by 1")
                .getValues(0, String.class)
                .stream()
                .filter(table -> sql.fetchExists(
                        DSL.table(DSL.name(table)).as("t"),
                        DSL.condition("t::text like any ({0})", DSL.val(spellings))))
                .toList();
    }

    private TestChat chat(String guard) {
        FakeModel model = FakeModel.that(
                calls(
                        "refund",
                        "{orderNo: '%s'}".formatted(marker),
                        "propose_rule",
                        "{tool: 'refund', effect: 'tag', message: 'm', reason: '%s'}".formatted(marker)),
                says("Done, " + marker));
        TestFlow later = App.flow(
                "{runBy: ['%s'], params: [{name: 'text', type: 'string'}], nodes: [{id: 'fail', type: 'throw', message: '{{ text }}'}]}",
                RefundAgent.CLERK);
        return TestChat.of(
                model,
                "{}",
                "{tools: %s}".formatted(RefundAgent.tools(guard).asArray().add(json("{type: 'proposeRule'}"))),
                "{runBy: ['%s'], nodes: [{id: 'start', type: 'runFlow', flow: '%s', action: 'main', async: true, params: {text: '{{ text }}'}}]}"
                        .formatted(RefundAgent.CLERK, later.name()),
                RefundAgent.action(RefundAgent.newBank()));
    }

    private void untilGone() {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> assertThat(holding()).isEmpty());
    }

    @Test
    void deletingAConversationTakesItsWordsOutOfEveryTable() {
        TestChat.Conversation talk =
                chat("{approval: 'person', rules: [{when: true, effect: 'tag', message: '{{ $call.input.orderNo }}'}]}")
                        .begin(ada);
        ada.post(talk.path() + "/attachments?name=a.txt", marker.getBytes(UTF_8))
                .ok();
        JsonNode asked = Waits.approve(ada, talk.send(marker).is(202));
        talk.untilSaid("user: " + marker, "assistant: Done, " + marker);
        ada.post(talk.path() + "/share", null).ok();
        assertThat(holding())
                .containsExactly(
                        "approvals", "conversations", "files", "journal", "messages", "rules", "runs", "shares");
        ada.send("DELETE", talk.path(), null).is(204);
        untilGone();
        assertThat(ada.get("runs/" + asked.path("run").stringValue())
                        .ok()
                        .at("/usage/inputTokens")
                        .intValue())
                .isEqualTo(200);
    }

    @Test
    void erasingAUserStopsTheirRunsAndKeepsOthersContent() {
        TestChat chat = chat("{approval: 'person'}");
        JsonNode waiting = chat.begin(ada).send(marker).is(202);
        TestFlow echo = App.flow(
                "{runBy: ['%s'], params: [{name: 'text', type: 'string'}], returns: ['text']}", RefundAgent.CLERK);
        String params = "{params: {text: '%s'}}".formatted(marker);
        JsonNode own =
                ada.send("POST", echo.runs(), params, "Idempotency-Key", "once").ok();
        JsonNode others = echo.run(ADMIN, "{text: 'Still here'}");
        assertThat(ADMIN.post("users/" + ada.name() + "/erase", null).ok())
                .isEqualTo(json("{conversations: 1, runs: 3}"));
        untilGone();
        assertThat(ada.get("runs/" + waiting.path("run").stringValue())
                        .ok()
                        .path("status")
                        .stringValue())
                .isEqualTo("cancelled");
        assertThat(ada.send("POST", echo.runs(), params, "Idempotency-Key", "once")
                        .ok()
                        .asObject()
                        .retain("id", "result"))
                .isEqualTo(json("{id: %s, result: {}}", own.path("id")));
        assertThat(ADMIN.events(others, "run.started").toString()).contains("Still here");
    }
}
