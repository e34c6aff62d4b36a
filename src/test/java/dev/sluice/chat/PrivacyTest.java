package dev.sluice.chat;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.App.NOBODY;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Jwt;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PrivacyTest {
    private final FakeModel model = FakeModel.that(says("Hello."));

    @Test
    void aUsersConversationIsHiddenFromAdminsAndItsRunsFromEditors() {
        Client builder = App.user("builder");
        Client ada = App.user("builder");
        var chat = new TestChat(new TestFlow(unique("agent")));
        builder.post("agents", json("{name: '%s', model: '%s', instructions: 'Be brief.'}", chat.name(), model.name()))
                .is(201);
        TestChat.Conversation talk = chat.begin(ada);
        String run = "runs/" + talk.send("About my salary").is(200).path("run").stringValue();
        assertThat(Stream.of(ada, builder, ADMIN).map(by -> by.get(talk.path()).status()))
                .containsExactly(200, 404, 404);
        assertThat(Stream.of(ada, builder, ADMIN).map(by -> by.get(run).status()))
                .containsExactly(200, 404, 200);
        ada.get("conversations/no-id").is(404);
        ADMIN.get("classes/$Message/objects").is(404);
        TestFlow reader = App.flow(
                "{runBy: ['builder'], dataSources: [{name: 's', class: '$Message'}], returns: ['s'], nodes: [{id: 'r', type: 'readObjects', dataSource: 's', filter: [{property: 'content', op: 'eq', value: 'About my salary'}]}]}");
        assertThat(Stream.of(ada, ADMIN)
                        .map(by -> reader.result(by, "{}").path("s").size()))
                .containsExactly(1, 0);
        App.user("other").post("chats/" + chat.name() + "/conversations", "{}").is(403);
    }

    @Test
    void itsOwnerSearchesRenamesSharesAndDeletesIt() {
        Client ada = App.user("admin");
        TestChat chat = TestChat.of(model);
        TestChat.Conversation talk = chat.begin(ada);
        talk.send("First\nwords").is(200);
        talk.send("Blåbær 100%").is(200);
        chat.begin(ada).send("Another").is(200);
        assertThat(Documents.each(ada.items("conversations"), "title")).containsExactly("Another", "First words");
        ada.send("PATCH", talk.path(), "{title: 'Jam'}").is(204);
        assertThat(Documents.each(ada.items("conversations?search=" + Client.encoded("BLÅBÆR 100%")), "title"))
                .containsExactly("Jam");

        String token =
                ada.post(talk.path() + "/share", null).is(201).path("token").stringValue();
        talk.send("Later").is(200);
        assertThat(Documents.each(NOBODY.get("shared/" + token).ok().path("messages"), "content"))
                .hasSize(4)
                .doesNotContain("Later");
        ada.send("DELETE", talk.path() + "/share", null).is(204);
        NOBODY.get("shared/" + token).is(404);

        String again =
                ada.post(talk.path() + "/share", null).is(201).path("token").stringValue();
        ada.send("DELETE", talk.path(), null).is(204);
        assertThat(Stream.of(ada.get(talk.path()), NOBODY.get("shared/" + again), NOBODY.get("/shared/" + again))
                        .map(Client.Answer::status))
                .containsOnly(404);
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetchCount(
                                dev.sluice.server.jooq.Tables.MESSAGES,
                                dev.sluice.server.jooq.Tables.MESSAGES.CONTENT.startsWith("Blåbær")))
                .isZero();
    }

    @Test
    void aVisitorsKeyOpensOneConversationWithinTheRateLimitAndOnlyFromTheListedSites() {
        TestChat chat = TestChat.of(
                model, "{auth: {type: 'public', perMinute: 4}, origins: ['https://*.shop.example']}", "{}", "{}");
        TestChat.Conversation mine = chat.begin(NOBODY);
        TestChat.Conversation theirs = chat.begin(NOBODY);
        assertThat(Stream.of(
                                mine.owner().get(theirs.path()),
                                NOBODY.get(mine.path()),
                                ADMIN.get(mine.path()),
                                mine.owner().get("runs"),
                                mine.owner().post(mine.path() + "/share", null))
                        .map(Client.Answer::status))
                .containsExactly(404, 401, 404, 401, 403);

        for (String path : List.of(
                mine.path(), "chats/" + chat.name(), "chats/%63" + chat.name().substring(1))) {
            assertThat(mine.owner()
                            .send("GET", path, null, "Origin", "https://www.shop.example")
                            .header("Access-Control-Allow-Origin"))
                    .isEqualTo("https://www.shop.example");
            mine.owner()
                    .send("GET", path, null, "Origin", "https://shop.example.evil.example")
                    .is(403);
        }
        NOBODY.send("POST", "/agui/" + chat.name(), "{}", "Origin", "null").is(403);
        NOBODY.send(
                        "POST",
                        "/v1/chat/completions",
                        json("{model: '%s'}", chat.name()),
                        "Origin",
                        "https://evil.example")
                .is(403);
        assertThat(ADMIN.send("GET", "runs", null, "Origin", "https://www.shop.example")
                        .header("Access-Control-Allow-Origin"))
                .isEmpty();

        assertThat(Stream.of(1, 2, 3).map(_ -> mine.send("Hi").status())).containsExactly(200, 200, 429);
        assertThat(ADMIN.items("runs?flow=" + chat.name())).hasSize(2);
    }

    @Test
    void aTokensHolderHasTheirOwnConversationsAndRowsAndLearnsNothingOfAFailure() {
        String robot = App.account();
        // Its value too is this test's own, or other tests' chats would take the token.
        String secret = unique("SHOP");
        ADMIN.send("PUT", "secrets/" + secret, json("{value: '%s'}", secret)).ok();
        String orders = App.objectClass(
                "{properties: [{name: 'customer', type: 'string'}], permissions: [{role: '%s', operations: ['read'], where: [{property: 'customer', op: 'eq', value: '{{ $user.attributes.customer }}'}]}]}"
                        .formatted(robot),
                "{customer: 'c-1'}",
                "{customer: 'c-2'}");
        FakeModel clerk = FakeModel.that(
                calls("query_orders"), says("One order."), FakeTurn.fails(400, "The operator's private trouble"));
        TestChat chat = TestChat.of(
                clerk,
                "{auth: {type: 'jwt', secret: '%s', audience: '%s'}, runAs: '%s'}".formatted(secret, robot, robot),
                "{tools: [{type: 'dataSource', dataSource: 'orders', operations: ['query']}]}",
                "{dataSources: [{name: 'orders', class: '%s'}]}".formatted(orders));
        Function<String, Client> holder =
                subject -> new Client("", Jwt.token("HS256", secret, Jwt.claims(subject, robot, 60)));
        TestChat.Conversation talk = chat.begin(holder.apply("1"));
        talk.send("My orders?").is(200);
        assertThat(Documents.each(json(clerk.results().getFirst()).path("objects"), "customer"))
                .containsExactly("c-1");
        assertThat(Stream.of("1", "2")
                        .map(subject -> holder.apply(subject)
                                .items("chats/" + chat.name() + "/conversations")
                                .size()))
                .containsExactly(1, 0);
        holder.apply("2").get(talk.path()).is(404);
        ADMIN.get(talk.path()).is(404);
        assertThat(Documents.each(holder.apply("2").get("/v1/models").ok().path("data"), "id"))
                .containsExactly(chat.name());
        assertThat(talk.send("And?").is(200).path("error"))
                .isEqualTo(talk.get().at("/last/error"))
                .isEqualTo(json("{code: 'failed', message: 'Something went wrong, and there is no answer.'}"));
    }

    @Test
    void incognitoReachesTheDatabaseOnlyWithWhatAToolPersists() throws IOException, SQLException {
        String marker = unique("INCOGNITO") + "x";
        String files = App.objectClass("{file: true}");
        FakeModel writer = FakeModel.that(
                calls(
                        "create_file_s",
                        "{name: 'kept.txt', content: 'Meant to last'}",
                        "persist_files_s",
                        "{}",
                        "create_file_s",
                        "{name: 'draft.txt', content: '%s'}".formatted(marker),
                        "later",
                        "{}"),
                says(marker));
        TestFlow other = App.flow("{}");
        TestChat chat = TestChat.of(
                writer,
                "{}",
                "{tools: [{type: 'files', dataSource: 's', operations: ['create', 'persist']}, {type: 'action', action: 'later'}]}",
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(files),
                json(
                        "{name: 'later', nodes: [{id: 'go', type: 'runFlow', flow: '%s', action: 'main', async: true}]}",
                        other.name()));
        Client ada = App.user("admin");
        TestChat.Conversation talk = chat.begin(ada, "{incognito: true}");
        JsonNode attached = ada.send("POST", talk.path() + "/attachments?name=a.txt", marker.getBytes(UTF_8))
                .is(201);
        String run = "runs/"
                + ada.post(
                                talk.path() + "/messages",
                                json("{text: '%s', attachments: [%s]}", marker, attached.path("id")))
                        .is(200)
                        .path("run")
                        .stringValue();
        talk.send("Again").is(200);

        assertThat(writer.requests().getLast().toString())
                .contains("a.txt\\\":\\n\\n" + marker, "An incognito chat can't start a run");
        assertThat(ada.items(run + "/events").toString()).contains(marker);
        ADMIN.get(run).is(404);
        assertThat(ada.items("conversations")).isEmpty();
        ada.post(talk.path() + "/share", null).is(409);
        assertThat(ADMIN.get("classes/%s/objects/%s/content"
                                .formatted(
                                        files, ADMIN.objects(files).at("/0/id").stringValue()))
                        .text())
                .isEqualTo("Meant to last");
        DSLContext sql = App.bean(Database.class).sql();
        for (String table : List.of("runs", "journal", "conversations", "messages", "files")) {
            assertThat(sql.fetchCount(
                            DSL.table(table).as("t"),
                            DSL.condition(
                                    "t::text like any ({0})",
                                    DSL.val(new String[] {
                                        "%" + marker + "%", "%" + HexFormat.of().formatHex(marker.getBytes(UTF_8)) + "%"
                                    }))))
                    .as(table)
                    .isZero();
        }
        ada.send("DELETE", talk.path(), null).is(204);
        ada.get(run).is(404);
    }
}
