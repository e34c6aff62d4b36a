package dev.sluice.access;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class SharingTest {
    private final String team = unique("team");
    private final Client owner = App.user("builder");

    private TestFlow owned(String action, Object... values) {
        var flow = new TestFlow(unique("flow"));
        owner.apply("flows", flow.document(json(action, values))).ok();
        return flow;
    }

    private static List<String> listed(Client user, String path) {
        return Documents.each(user.items(path), "name");
    }

    @Test
    void sharingHoldsAtOnceAndPublishesNothingElse() {
        TestFlow flow = owned("{description: 'Live'}");
        flow.edit("description", Json.of("Not yet"));
        Client editor = App.user("builder", team);
        String sharing = "flows/" + flow.name() + "/sharing";
        owner.send("PATCH", sharing, json("{editors: ['%s']}", team)).is(204);
        assertThat(editor.get("export").text()).contains("Live", team).doesNotContain("Not yet");
        assertThat(flow.draft().toString()).contains("Not yet", team);
        assertThat(List.of(listed(editor, "flows?scope=mine"), listed(editor, "flows?scope=shared")))
                .containsExactly(List.of(), List.of(flow.name()));
        editor.send("PATCH", sharing, json("{owners: ['%s']}", editor.name())).is(403);
        assertThat(owner.send("PATCH", sharing, "{owners: []}").refused(422)).contains("at least one");
        owner.send("PATCH", sharing, json("{owners: ['%s', '%s'], editors: []}", owner.name(), editor.name()))
                .is(204);
        assertThat(listed(editor, "flows?scope=mine")).containsExactly(flow.name());
        assertThat(Documents.each(ADMIN.items("audit?action=flow.shared&search=" + editor.name()), "subject"))
                .contains(flow.name());
    }

    @Test
    void aClassIsSharedWithItsObjectsUntouched() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}", "{title: 'Kept'}");
        ADMIN.send(
                        "PATCH",
                        "classes/" + things + "/sharing",
                        json("{owners: ['%s'], viewers: ['%s']}", owner.name(), team))
                .is(204);
        assertThat(listed(owner, "classes?scope=mine")).containsExactly(things);
        assertThat(listed(App.user(team), "classes?scope=shared")).containsExactly(things);
        assertThat(Documents.each(ADMIN.objects(things), "title")).containsExactly("Kept");
    }

    @Test
    void whatADepartedOwnerLeavesKeepsRunningAndAdminsAreTold() {
        TestFlow flow = owned("{runBy: ['%s']}", team);
        Client admin = App.user("admin");
        admin.send("PATCH", "users/" + owner.name(), "{active: false}").ok();
        assertThat(owner.get("me").refused(401)).contains("deactivated");
        flow.result(App.user(team), "{}");
        assertThat(admin.items("notifications").toString()).contains(flow.name() + " (no other owner)");
        admin.send("PATCH", "users/admin", "{active: false}").is(422);
        admin.send("PATCH", "users/" + owner.name(), "{active: true}").ok();
        owner.get("me").is(200);
    }

    @Test
    void aRunInFlightFeelsDeactivationAndLostRolesAtItsNextStep() {
        String things = App.objectClass("{permissions: [{role: '%s', operations: ['create']}]}".formatted(team));
        for (String change : List.of("{active: false}", "{roles: []}")) {
            Client clerk = App.user(team);
            var meanwhile = new FakeServer((_, exchange) -> exchange.sendResponseHeaders(
                    ADMIN.send("PATCH", "users/" + clerk.name(), change).status(), -1));
            TestFlow flow = App.flow("""
                    {runBy: ['%s'], dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'make', type: 'createObjects', dataSource: 's', values: {}}, {id: 'wait', type: 'http', url: '%s'},
                      {id: 'save', type: 'persistObjects', dataSources: ['s']}]}""", team, things, meanwhile.url());
            assertThat(flow.error(clerk, "{}")).startsWith("permission:");
        }
        assertThat(ADMIN.objects(things)).isEmpty();
    }

    @Test
    void aBuilderCanLeaveNoTrapForAnAdminInADraftOrAPublishedFlow() {
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, json("{value: 'x', sharedWith: ['%s']}", owner.name()))
                .ok();
        TestFlow theirs = App.flow("{}");
        TestFlow flow = owned("{}");
        for (String action : List.of(
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(App.objectClass("{}")),
                "{nodes: [{id: 'send', type: 'http', url: 'https://example.com', headers: {Key: {secret: '%s'}}}]}"
                        .formatted(secret),
                "{triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: '%s'}]}".formatted(App.account()),
                "{triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: 'admin'}]}",
                "{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}".formatted(theirs.name()),
                "{nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Go', tools: [{type: 'flow', flow: '%s'}]}]}"
                        .formatted(FakeModel.that(FakeTurn.says("Hi")).name(), theirs.name()))) {
            ObjectNode document = flow.document(json(action));
            owner.apply("flows", document).is(403);
            owner.send(
                            "PUT",
                            "flows/" + flow.name() + "/draft",
                            Json.object().put("revision", 1).set("flow", document))
                    .is(403);
            owner.post("flows", document.put("name", unique("flow"))).is(403);
        }
        assertThat(ADMIN.post(
                                "users",
                                json(
                                        "{name: '%s', service: true, roles: ['admin'], sharedWith: ['builder']}",
                                        unique("root")))
                        .refused(422))
                .contains("admin");
    }

    @Test
    void aBuildersDraftReachesNeitherAnAdminsChatsNorAClassThatCameLater() {
        String name = unique("flow");
        String later = unique("Later");
        String reading =
                "{name: '%s', actions: [{name: 'main', dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'}]}]}";
        assertThat(owner.post("flows", json(reading, name, "$Message")).refused(403))
                .contains("Only an admin");
        owner.post("flows", json(reading, name, later)).is(201);
        ADMIN.apply("classes", json("{name: '%s'}", later)).ok();
        assertThat(ADMIN.post(new TestFlow(name).runs() + "?version=draft", "{}")
                        .refused(403))
                .contains(owner.name() + " saved this draft");
    }
}
