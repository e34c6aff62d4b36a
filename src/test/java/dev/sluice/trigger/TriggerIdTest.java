package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.FLOW_VERSIONS;
import static dev.sluice.server.jooq.Tables.REALMS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.Guest;
import dev.sluice.catalog.FlowRows;
import dev.sluice.flow.Flow;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Jwt;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.UUID;
import org.jooq.JSON;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class TriggerIdTest {
    private static final String KEY = "k".repeat(40);

    private final String robot = App.account();
    private final String secret = unique("SIGNING");
    private final TestFlow flow = new TestFlow(unique("flow"));

    TriggerIdTest() {
        ADMIN.send("PUT", "secrets/" + secret, json("{value: '%s'}", KEY)).ok();
    }

    private JsonNode action(String name, JsonNode... triggers) {
        return json(
                "{name: '%s', runBy: ['%s'], variables: [{name: 'me', type: 'string', default: '{{ $user.id }}'}], triggers: %s}",
                name, robot, Json.of(triggers));
    }

    private void publish(JsonNode... actions) {
        ADMIN.apply("flows", flow.document(actions)).ok();
    }

    private ObjectNode schedule(String cron) {
        return json("{type: 'schedule', cron: '%s', runAs: '%s'}", cron, robot).asObject();
    }

    private ObjectNode endpoint(String path) {
        return json(
                        "{type: 'http', path: '%s/%s', runAs: '%s', auth: {type: 'jwt', secret: '%s'}}",
                        flow.name(), path, robot, secret)
                .asObject();
    }

    private String karisIdAt(String path) {
        return new Client("kari", Jwt.token("HS256", KEY, Jwt.claims("kari", "app", 600)))
                .post("/hooks/%s/%s".formatted(flow.name(), path), "{}")
                .ok()
                .path("me")
                .stringValue();
    }

    private List<String> automations(String field) {
        return Documents.each(ADMIN.items("automations?flow=" + flow.name()), field);
    }

    /** Leaves the flow as a release without trigger ids stored it. */
    private void storeWithoutIds(JsonNode... actions) {
        publish(actions);
        App.bean(Cluster.class).change(Cluster.Topic.CATALOG, sql -> {
            UUID id = FlowRows.idOf(sql, flow.name());
            JSON document = Database.json(ShapeWriter.write(Shapes.read(Flow.class, flow.document(actions))));
            sql.insertInto(
                            FLOW_VERSIONS,
                            FLOW_VERSIONS.FLOW_ID,
                            FLOW_VERSIONS.VERSION,
                            FLOW_VERSIONS.DEFINITION,
                            FLOW_VERSIONS.PUBLISHED_BY)
                    .values(id, 2, document, "admin")
                    .execute();
            sql.update(FLOWS)
                    .set(FLOWS.VERSION, 2)
                    .set(FLOWS.DRAFT, document)
                    .where(FLOWS.ID.eq(id))
                    .execute();
            sql.update(AUTOMATIONS)
                    .set(AUTOMATIONS.VERSION, 2)
                    .where(AUTOMATIONS.FLOW_ID.eq(id))
                    .execute();
            return sql.deleteFrom(REALMS).where(REALMS.FLOW_ID.eq(id)).execute();
        });
    }

    @Test
    void aPausedScheduleStaysPausedWhenItsActionIsRenamedAndItsTimeChanged() {
        publish(action("nightly", schedule("0 2 1 1 *")));
        flow.make("paused").ok();
        String id = flow.draft().at("/flow/actions/0/triggers/0/id").stringValue();

        publish(action("yearly", schedule("0 3 1 1 *")));
        assertThat(automations("state")).containsExactly("paused");

        publish(
                action("yearly", schedule("0 3 1 1 *")),
                action("zulu", schedule("0 4 1 1 *").put("id", id)));
        assertThat(automations("state")).containsExactly("idle", "paused");
        assertThat(automations("trigger")).endsWith(id).doesNotHaveDuplicates();
    }

    @Test
    void todaysUsersKeepTheirIdsWhenTheFirstChangeIsTheMove() {
        storeWithoutIds(action("main", endpoint("old")));
        String kari = karisIdAt("old");
        UUID flowId = FlowRows.idOf(App.bean(Database.class).sql(), flow.name());
        assertThat(kari)
                .isEqualTo(Guest.in("%s POST /hooks/%s/old".formatted(flowId, flow.name()), "kari", Json.object())
                        .id()
                        .toString());

        publish(action("main", endpoint("old")));
        assertThat(ADMIN.items("flows/" + flow.name() + "/versions"))
                .as("the same bundle makes no version")
                .hasSize(2);

        flow.edit("triggers/0/path", Json.of(flow.name() + "/new"));
        assertThat(automations("state")).as("the draft has no other trigger").containsExactly("idle");
        ADMIN.post("flows/" + flow.name() + "/publish", "{}").ok();
        assertThat(karisIdAt("new")).isEqualTo(kari);
    }

    @Test
    void anEndpointThatIsPutBeforeAnotherOrAtItsOldAddressGetsNoneOfItsUsers() {
        publish(action("main", endpoint("a")));
        String kari = karisIdAt("a");
        publish(action("main", endpoint("b")));

        publish(action("main", endpoint("a"), endpoint("b")));

        assertThat(karisIdAt("b")).isEqualTo(kari);
        assertThat(karisIdAt("a")).isNotEqualTo(kari);
    }

    @Test
    void usersOutlastTheTriggersRemovalAndAnotherIdAtItsAddress() {
        publish(action("main", endpoint("a").put("id", "orders")));
        String kari = karisIdAt("a");
        publish(action("main"));

        publish(action("main", endpoint("b").put("id", "orders")));
        assertThat(karisIdAt("b")).isEqualTo(kari);
        publish(action("main", endpoint("b").put("id", "sales")));
        assertThat(karisIdAt("b")).isEqualTo(kari);
        publish(action("main", endpoint("b").put("id", "sales"), endpoint("c").put("id", "orders")));
        assertThat(karisIdAt("c")).isNotEqualTo(kari);
    }

    @Test
    void anIdThatIsCopiedIntoAnotherFlowReachesNothingOfTheFirst() {
        publish(action("main", endpoint("a").put("id", "orders")));
        App.flow(action("main", endpoint("b").put("id", "orders")));

        assertThat(karisIdAt("b")).isNotEqualTo(karisIdAt("a"));
    }

    @Test
    void aRenamedChatKeepsItsConversations() {
        TestChat chat = TestChat.of(FakeModel.that(says("Hello.")));
        TestChat.Conversation talk = chat.begin(ADMIN);
        talk.send("One").ok();

        chat.flow().edit("triggers/0/name", Json.of(chat.name() + "b"));
        ADMIN.post("flows/" + chat.name() + "/publish", "{}").ok();

        talk.send("Two").ok();
        assertThat(talk.said()).hasSize(4);
        assertThat(ADMIN.items("chats/" + chat.name() + "b/conversations")).hasSize(1);
    }

    @Test
    void anIdIsOneWordAndIsInItsFlowOnce() {
        assertThat(App.refusal(
                        "{triggers: [{type: 'mcp', id: 'a b'}, {type: 'mcp', id: 'x'}, {type: 'mcp', id: 'x'}]}"))
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("triggers/0/id: An id is"),
                        second -> assertThat(second).startsWith("triggers/2/id: Another trigger"));
    }
}
