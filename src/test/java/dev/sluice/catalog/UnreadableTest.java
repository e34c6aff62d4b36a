package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.live.WorkerLauncher;
import dev.sluice.testing.App;
import dev.sluice.testing.DirectWrites;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Each test mends or deletes what it damages, as all tests share the database. */
class UnreadableTest {
    private static final String OUT = "is out of service";

    private static JsonNode exported(String list, String name) {
        return ADMIN.get("export")
                .ok()
                .path(list)
                .valueStream()
                .filter(part -> part.path("name").stringValue("").equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static List<String> toldOf(String name) {
        return ADMIN.items("notifications")
                .valueStream()
                .filter(one -> one.path("title").stringValue().contains(name + " can't"))
                .map(one -> one.path("text").stringValue())
                .toList();
    }

    @Test
    void aFlowTakesOnlyItsCallersWithItAndIsKeptUntilItIsMended() throws IOException {
        String path = unique("path");
        String things = App.objectClass("{}");
        TestFlow flow = App.flow(
                "{dataSources: [{name: 's', class: '%s'}], triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}",
                things, path);
        TestFlow caller = App.flow("{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}", flow.name());
        JsonNode damaged = flow.draft().path("flow");
        JsonEdits.put(damaged, "/actions/0/nodes", json("[{id: 'a', type: 'teleport', to: 'Mars'}]"));
        DirectWrites.version(flow, damaged);

        assertThat(ADMIN.post(flow.runs(), "{}").refused(409)).contains(OUT, "teleport", "put its jar back");
        assertThat(App.user().post(flow.runs(), "{}").refused(409))
                .contains(OUT, "put the jar back")
                .doesNotContain("teleport");
        assertThat(ADMIN.post("/hooks/" + path, "{}").refused(503))
                .contains(OUT)
                .doesNotContain("teleport");
        assertThat(ADMIN.post(caller.runs(), "{}").refused(409)).contains("without the flow " + flow.name());
        assertThat(flow.automation().path("trouble").stringValue()).contains(OUT);
        assertThat(each(ADMIN.items("flows"), "outage")).anyMatch(why -> why.contains("teleport"));

        TestFlow other = App.flow("{}");
        try (OtherServer started = OtherServer.with(Map.of())) {
            other.result(started.admin(), "{}");
            assertThat(started.admin().post(flow.runs(), "{}").refused(409)).contains(OUT);
        }
        ADMIN.apply("classes", json("{name: '%s', label: 'Changed'}", things)).ok();
        JsonNode unshared = ADMIN.send("PATCH", "flows/" + flow.name() + "/sharing", "{viewers: ['all']}")
                .is(409);
        assertThat(unshared.path("detail").stringValue()).contains("actions/0");
        assertThat(unshared.at("/problems/0/message").stringValue())
                .contains("main ›", "teleport")
                .doesNotContain("actions/0");
        assertThat(exported("flows", flow.name())).isEqualTo(damaged);
        assertThat(toldOf(flow.name())).singleElement().asString().contains("teleport", caller.name());

        ADMIN.post("flows/" + flow.name() + "/publish", null).ok();
        ADMIN.post("/hooks/" + path, "{}").ok();
        caller.result();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[]",
                "{}",
                "{name: 1, actions: 'none'}",
                "{actions: [{name: 'main', dataSources: [{input: true}], triggers: [{type: 'http', auth: {type: 'none'}}, {type: 'schedule'}]}]}"
            })
    void whateverIsStoredTheRestGoesOnAndItCanBeDeleted(String stored) {
        String account = App.account();
        TestFlow flow = App.flow(
                "{runBy: ['%s'], triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}, {type: 'schedule', cron: '0 2 1 1 *', runAs: '%1$s'}]}",
                account, unique("path"));
        DirectWrites.version(flow, json(stored));
        DirectWrites.draft(flow, json(stored));

        String path = unique("path");
        App.flow("{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}", path);
        ADMIN.post("/hooks/" + path, "{}").ok();
        Stream.of(
                        "flows",
                        "automations",
                        "export",
                        "chats",
                        "flows/" + flow.name() + "/draft",
                        "flows/" + flow.name() + "/diff")
                .forEach(route -> ADMIN.get(route).ok());
        assertThat(ADMIN.post(flow.runs(), "{}").refused(409)).contains(flow.name(), OUT);
        ADMIN.send("DELETE", "flows/" + flow.name(), null).is(204);
    }

    @Test
    void aDataChangeThatAFlowMissesIsAFailedRun() {
        String account = App.account();
        String things = App.objectClass("{permissions: [{role: '%s', operations: ['read']}]}".formatted(account));
        TestFlow flow = App.flow(
                "{runBy: ['%s'], triggers: [{type: 'dataChange', class: '%s', on: ['create'], runAs: '%1$s'}]}",
                account, things);
        JsonNode damaged = flow.draft().path("flow");
        JsonEdits.put(damaged, "/actions/0/nodes", json("[{id: 'a', type: 'teleport'}]"));
        DirectWrites.version(flow, damaged);

        ADMIN.post("classes/" + things + "/objects", "{}").ok();

        assertThat(flow.untilRuns("failed").getFirst().at("/error/message").stringValue())
                .contains(OUT);
        ADMIN.send("DELETE", "flows/" + flow.name(), null).is(204);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPropertyThatIsMarkedGdprWhileAPluginIsMissingDoesNotStayTicked(boolean isInsideThePluginsNode) {
        String people =
                App.objectClass("{properties: [{name: 'city', type: 'string'}, {name: 'phone', type: 'string'}]}");
        String model = unique("model");
        ADMIN.apply("models", json("{name: '%s', provider: 'scripted', turns: [{text: 'Hi.'}]}", model))
                .ok();
        TestFlow flow = App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Go',
                  tools: [{type: 'dataSource', dataSource: 's', operations: ['query'], properties: ['city', 'phone']}]}]}""", people, model);
        JsonNode damaged = flow.draft().path("flow");
        JsonNode unknown = json(
                "{id: 'b', type: 'teleport', nodes: %s}",
                isInsideThePluginsNode ? damaged.at("/actions/0/nodes") : "[]");
        JsonEdits.put(damaged, "/actions/0/nodes/" + (isInsideThePluginsNode ? 0 : 1), unknown);
        DirectWrites.version(flow, damaged);
        JsonNode marked = exported("classes", people);
        JsonEdits.put(marked, "/properties/1/gdpr", Json.of("personal"));

        var answer = ADMIN.apply("classes", marked);

        if (isInsideThePluginsNode) assertThat(answer.refused(409)).contains(flow.name(), "phone", "teleport");
        else {
            answer.ok();
            JsonEdits.put(damaged, "/actions/0/nodes/0/tools/0/properties", json("['city']"));
            assertThat(exported("flows", flow.name())).isEqualTo(damaged);
        }
        ADMIN.send("DELETE", "flows/" + flow.name(), null).is(204);
    }

    @Test
    void aModelIsMendedByApplyingItAgain() {
        String name = unique("model");
        JsonNode model = json("{name: '%s', provider: 'scripted', turns: [{text: 'Hi.'}]}", name);
        ADMIN.apply("models", model).ok();
        TestFlow flow = App.flow("{nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Go'}]}", name);
        DirectWrites.sql(
                "update models set definition = ?::json where name = ?",
                Json.text(model.deepCopy().asObject().put("mood", "grim")),
                name);

        assertThat(ADMIN.post(flow.runs(), "{}").refused(409)).contains("The model " + name);
        assertThat(exported("models", name).has("mood")).isTrue();
        ADMIN.apply("models", model).ok();
        flow.result();
    }

    @Test
    void aClassKeepsItsObjectsOutOfReachUntilItIsMended() {
        String things = App.objectClass(
                "{properties: [{name: 'n', type: 'integer'}, {name: 'title', type: 'string'}]}",
                "{n: 7, title: 'Kept'}");
        JsonNode sound = exported("classes", things);
        DirectWrites.sql(
                "update classes set definition = ?::json where definition::text like ?",
                Json.text(sound).replace("integer", "quaternion"),
                "%\"name\":\"" + things + "\"%");

        assertThat(ADMIN.get("classes/" + things + "/objects").refused(409)).contains(OUT);
        App.objectClass("{}", "{}");
        assertThat(exported("classes", things).toString()).contains("quaternion");
        assertThat(ADMIN.apply("classes", json("{name: '%s', properties: [{name: 'title', type: 'string'}]}", things))
                        .refused(422))
                .contains("property n");
        ADMIN.apply("classes", sound).ok();
        assertThat(each(ADMIN.objects(things), "n")).containsExactly("7");
    }

    @Test
    void aConnectionSaysSoAndCanBeDeleted() {
        String name = FakeMcp.connect(new FakeServer(new FakeMcp()).url(), "{}");
        DirectWrites.sql(
                "update connections set definition = ?::json where name = ?",
                Json.text(json("{credentials: {type: 'magic'}, sharedWith: [1]}")),
                name);

        assertThat(each(ADMIN.items("mcp-servers"), "trouble")).anyMatch(why -> why.contains(name + " " + OUT));
        assertThat(ADMIN.get("mcp-servers/" + name + "/tools").refused(422)).contains(OUT);
        ADMIN.send("DELETE", "mcp-servers/" + name, null).is(204);
    }

    @Test
    void anAutomationIsOffUntilItIsTurnedOn() {
        TestFlow flow = App.flow("{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}", unique("path"));
        DirectWrites.sql(
                "update automations set state = 'dozing' where id = ?::uuid",
                flow.automation().path("id").stringValue());

        assertThat(flow.automation().path("state").stringValue()).isEqualTo("disabled");
        assertThat(flow.make("idle").ok().path("state").stringValue()).isEqualTo("idle");
    }

    @Test
    void aRuleBlocksWhatItWasForAndAnAllowanceAllowsNoModel() {
        FakeModel model = FakeModel.that(FakeTurn.calls("get_param_p"), FakeTurn.says("Done."));
        TestFlow flow = model.flow("{tools: [{type: 'param', param: 'p'}]}", "{params: [{name: 'p', type: 'string'}]}");
        String rule = ADMIN.post("rules", json("{flow: '%s', tool: 'get_param_p', effect: 'tag'}", flow.name()))
                .ok()
                .path("id")
                .stringValue();
        DirectWrites.sql(
                "update rules set definition = ?::json where id = ?::uuid",
                Json.text(json("{tool: 'get_param_p', effect: 'escalate'}")),
                rule);

        flow.result();
        assertThat(model.results()).singleElement().asString().contains("can't be read");
        assertThat(toldOf("A rule"))
                .filteredOn(text -> text.contains(rule))
                .singleElement()
                .asString()
                .contains("escalate");
        ADMIN.send("DELETE", "rules/" + rule, null).is(204);

        ADMIN.send("PUT", "allowances/flow/" + flow.name(), "{maxTokens: 1000000}")
                .ok();
        DirectWrites.sql(
                "update allowances set definition = '[]' where subject = (select id::text from flows where name = ?)",
                flow.name());
        assertThat(flow.error()).contains("is not among those");
        assertThat(toldOf(flow.name())).hasSize(1);
        ADMIN.send("DELETE", "allowances/flow/" + flow.name(), null).is(204);
    }

    @Test
    void aRunThatHasBegunWaitsWhileItsFlowIsOutAndFailsIfItsVersionStaysUnreadable() {
        TestFlow flow = App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}");
        JsonNode run = ADMIN.until("waiting", ADMIN.post(flow.runs(), "{}").is(202));
        DirectWrites.version(flow, json("{}"));
        UUID id = UUID.fromString(run.path("id").stringValue());
        DirectWrites.sql(
                "update runs set summary = convert_to(replace(convert_from(summary, 'UTF8'), '\"version\":1', '\"version\":2'), 'UTF8'), status = 'queued' where id = ?",
                id);

        assertThat(App.bean(WorkerLauncher.class).launch(id)).isEmpty();
        ADMIN.post("flows/" + flow.name() + "/publish", null).ok();
        App.bean(WorkerLauncher.class).launch(id);
        assertThat(ADMIN.until("failed", run).at("/error/message").stringValue())
                .contains(OUT);
    }

    @Test
    void aPausedScheduleIsStillPausedOnceItsFlowIsMended() {
        TestFlow flow = App.flow(
                "{runBy: ['%s'], triggers: [{type: 'schedule', cron: '0 2 1 1 *', runAs: '%1$s'}]}", App.account());
        flow.make("paused").ok();
        DirectWrites.version(flow, json("{}"));

        ADMIN.post("flows/" + flow.name() + "/publish", null).ok();
        assertThat(flow.automation().path("state").stringValue()).isEqualTo("paused");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", "{}"})
    void aTestFailsByItselfAndCanBeDeleted(String stored) {
        TestFlow flow = App.flow("{nodes: [{id: 'note', type: 'log', message: 'Hello'}]}");
        Stream.of("damaged", "sound").forEach(FinishedRun.of(flow.run())::keepAs);
        DirectWrites.sql(
                "update flow_tests set recording = ?::json where name = 'damaged' and flow_id = (select id from flows where name = ?)",
                stored,
                flow.name());
        String tests = "flows/" + flow.name() + "/tests";

        assertThat(each(ADMIN.items(tests), "name")).containsExactly("damaged", "sound");
        JsonNode results = ADMIN.post(tests + "/run", null).ok().path("items");
        assertThat(each(results, "passed")).containsExactly("false", "true");
        assertThat(results.at("/0/summary").stringValue()).contains("no whole recording");
        ADMIN.get("flows/" + flow.name() + "/export").ok();
        ADMIN.send("DELETE", tests + "/damaged", null).is(204);
    }
}
