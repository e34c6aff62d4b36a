package dev.sluice.nodes;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.RunBytes.stored;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** What runs store grows with their work, and they still resume, replay and are erased. */
class GrowthTest {
    private static final String APPEND =
            "{id: 's', type: 'setVariable', variable: 'out', value: '{{ out }}{{ line }}'}";

    private static JsonNode lines(int count) {
        var random = new Random(count);
        return Json.object()
                .set(
                        "lines",
                        Json.of(Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()))
                                .limit(count)
                                .toList()));
    }

    private static TestFlow looping(String variable, String node) {
        return App.flow(
                json("""
                        {params: [{name: 'lines', type: 'json'}], variables: [{name: 'out', %s}], dataSources: [{name: 's', class: '%s'}],
                         nodes: [{id: 'c', type: 'createObjects', dataSource: 's', values: {body: ''}},
                                 {id: 'e', type: 'forEach', items: '{{ lines }}', as: 'line', nodes: [%s]}]}""", variable, App.objectClass("{properties: [{name: 'body', type: 'string'}]}"), node),
                json("""
                        {name: 'add', params: [{name: 'to', type: 'string'}, {name: 'more', type: 'string'}], variables: [{name: 'sum', type: 'string'}],
                         nodes: [{id: 'a', type: 'setVariable', variable: 'sum', value: '{{ to }}{{ more }}'}]}"""));
    }

    static Stream<Object[]> loops() {
        String text = "type: 'string', default: ''";
        Function<String, String> setting =
                "{id: 's', type: 'setVariable', variable: 'out', value: '{{ %s }}'}"::formatted;
        return Stream.of(
                new Object[] {text, APPEND},
                new Object[] {text + ", streamable: true", APPEND},
                new Object[] {text, setting.apply("line }}{{ out")},
                new Object[] {"type: 'json', default: []", setting.apply("[...out, line]")},
                new Object[] {"type: 'json', default: {}", setting.apply("({...out, [line]: 1})")},
                new Object[] {
                    "type: 'json', default: {all: []}", setting.apply("({last: line, all: [...out.all, {line}]})")
                },
                new Object[] {text, "{id: 's', type: 'runCode', code: 'return out + line', into: 'out'}"},
                new Object[] {
                    text,
                    "{id: 's', type: 'runAction', action: 'add', params: {to: '{{ out }}', more: '{{ line }}'}, outputs: {sum: 'out'}}"
                },
                new Object[] {
                    text,
                    APPEND
                            + ", {id: 'u', type: 'updateObjects', dataSource: 's', values: {body: '{{ out }}'}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}"
                });
    }

    @ParameterizedTest
    @MethodSource("loops")
    void tenTimesTheRoundsStoreAtMostFifteenTimesAsMuch(String variable, String node) {
        TestFlow flow = looping(variable, node);
        JsonNode few = flow.run(ADMIN, lines(30).toString());
        JsonNode many = flow.run(ADMIN, lines(300).toString());
        String id = many.path("id").stringValue();
        assertThat(stored("id", id)).isLessThan(15 * stored("id", few.path("id").stringValue()));
        assertThat(ADMIN.get("runs/" + id + "/values").ok().path("out"))
                .isEqualTo(many.at("/result/out"))
                .isNotNull();
        assertThat(ADMIN.post("runs/" + id + "/replay", "{}").ok().path("same").booleanValue())
                .isTrue();
    }

    @ParameterizedTest
    @MethodSource("loops")
    void aRunIsResumedFromWhatItStored(String variable, String node) {
        TestFlow flow = looping(variable, node + ", {id: 'z', type: 'sleep', seconds: 0}");
        JsonNode params = lines(60);
        assertThat(Crash.afterCommit(45, flow, params).orElseThrow().path("result"))
                .isEqualTo(flow.result(params.toString()));
    }

    private static TestChat.Conversation talked(TestChat chat, int turns) {
        TestChat.Conversation conversation = chat.begin(ADMIN);
        for (int turn = 0; turn < turns; turn++)
            conversation
                    .send("Turn %d: %s"
                            .formatted(turn, lines(20 + turn % 3).toString().replace('a', (char) ('a' + turn % 26))))
                    .ok();
        return conversation;
    }

    private static String idOf(TestChat.Conversation conversation) {
        return conversation.path().replaceFirst(".*/", "");
    }

    private static List<String> sharedMessages(TestChat.Conversation conversation) {
        return App.bean(Database.class)
                .sql()
                .fetch(
                        "select convert_from(message, 'UTF8')::json #>> '{object,content}' from history_messages where conversation = ?::uuid order by position",
                        idOf(conversation))
                .getValues(0, String.class);
    }

    @Test
    void soDoTenTimesTheTurnsOfAChat() {
        TestChat chat = TestChat.of(FakeModel.with("{contextWindow: 1000000}", FakeTurn.says("An answer.")));
        assertThat(stored("conversation", idOf(talked(chat, 80))))
                .isLessThan(15 * stored("conversation", idOf(talked(chat, 8))));
    }

    @Test
    void aTurnsHistoryOutlastsChangesAndEarlierTurnsAndGoesWithTheLastThatHadIt() {
        TestChat chat = TestChat.of(FakeModel.that(FakeTurn.says("An answer.")));
        TestChat.Conversation conversation = chat.begin(ADMIN);
        String secret = "A secret. ".repeat(60);
        conversation.send(secret).ok();
        String second = conversation.send("Second").ok().path("run").stringValue();
        String third = conversation.send("Third").ok().path("run").stringValue();
        App.bean(Database.class)
                .sql()
                .execute(
                        "update messages set content = 'Removed' where conversation = ? and content = ?",
                        idOf(conversation),
                        secret);
        String fourth = conversation.send("Fourth").ok().path("run").stringValue();

        ADMIN.post("runs/" + second + "/erase", null);
        assertThat(ADMIN.get("runs/" + third + "/values")
                        .ok()
                        .at("/history/0/content")
                        .stringValue())
                .isEqualTo(secret);
        assertThat(ADMIN.post("runs/" + third + "/replay", "{}")
                        .ok()
                        .path("same")
                        .booleanValue())
                .isTrue();
        assertThat(sharedMessages(conversation)).containsOnlyOnce(secret);

        ADMIN.post("runs/" + third + "/erase", null);
        assertThat(sharedMessages(conversation)).doesNotContain(secret);
        assertThat(Documents.each(ADMIN.get("runs/" + fourth + "/values").ok().path("history"), "content"))
                .startsWith("Removed", "An answer.", "Second", "An answer.", "Third");

        ADMIN.send("DELETE", conversation.path(), null);
        Awaitility.await().until(() -> sharedMessages(conversation).isEmpty());
    }

    @Test
    void aTurnIsResumedWithItsHistory() {
        var gate = new CountDownLatch(1);
        FakeModel model = FakeModel.that(FakeTurn.says("One."), FakeTurn.after(gate, FakeTurn.says("Two.")));
        TestChat chat = TestChat.of(model);
        TestChat.Conversation conversation = chat.begin(ADMIN);
        String first = "Remember this. ".repeat(60);
        conversation.send(first).ok();
        var turn = CompletableFuture.supplyAsync(() -> conversation.send("Second"), Thread::startVirtualThread);
        Awaitility.await().until(() -> model.requests().size() == 2);
        Crash.now(chat.flow().allRuns().getLast());
        Awaitility.await().until(() -> model.requests().size() == 3);
        gate.countDown();
        assertThat(turn.join().ok().path("status").stringValue()).isEqualTo("succeeded");
        assertThat(FakeModel.said(model.requests().getLast(), "user")).containsExactly(first, "Second");
    }
}
