package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.postgres.Tables;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Taking an export to an installation that has none of it, and looking before anything is saved. */
class BundleImportTest {
    private final TestFlow called = new TestFlow(unique("called"));
    private final TestFlow caller = new TestFlow(unique("caller"));
    private final String account = unique("nightly");
    private final String role = unique("robot");

    private JsonNode scheduled(String roles) {
        return caller.document(
                json("{runBy: %s, triggers: [{type: 'schedule', cron: '0 2 1 1 *', runAs: '%s'}]}", roles, account));
    }

    private static List<String> differences(JsonNode change) {
        return change.path("differences")
                .valueStream()
                .map(one -> String.join(
                        " ",
                        one.path("how").stringValue(),
                        one.path("title").stringValue(),
                        each(one.path("settings"), "path").toString()))
                .toList();
    }

    @Test
    void anExportWithAnUnpublishedFlowToolAScheduleAndMistakesComesBackAsItWas() {
        ADMIN.post("flows", called.document(json("{}"))).is(201);
        ADMIN.post("flows", caller.document(json("""
            {colour: 'red', triggers: [{type: 'schedule', cron: '0 2 1 1 *', runAs: '%s'}],
             nodes: [{id: 'a', type: 'agent', temperature: 9, tools: [{type: 'flow', flow: '%s', actions: ['main']}]}, {id: 'b', type: 'teleport'}]}""", account, called.name()))).is(201);
        JsonNode typed = caller.draft().path("flow");
        JsonNode exported = ADMIN.get("flows/" + caller.name() + "/export").ok();
        assertThat(each(exported.path("flows"), "name")).containsExactly(called.name(), caller.name());
        for (TestFlow flow : List.of(caller, called))
            ADMIN.send("DELETE", "flows/" + flow.name(), null).is(204);

        ADMIN.post("apply", exported).is(422);
        JsonNode applied = ADMIN.post("apply?publish=false", exported).ok();
        assertThat(each(applied.path("warnings"), "path"))
                .contains(
                        "/flows/1/actions/0/colour",
                        "/flows/1/actions/0/triggers/0/runAs",
                        "/flows/1/actions/0/nodes/0/task");
        assertThat(caller.draft().path("flow")).isEqualTo(typed);
        ADMIN.post("apply?publish=false", exported).ok();
        assertThat(ADMIN.items("flows/" + caller.name() + "/replaced-drafts")).isEmpty();
        ADMIN.post("flows/" + caller.name() + "/publish", null).is(422);
    }

    @Test
    void aDraftStillNeedsAName() {
        for (String flow : List.of("{name: 'no good'}", "{}", "7", "{name: 7}"))
            ADMIN.post("apply?publish=false", json("{format: 1, flows: [%s]}", flow))
                    .is(422);
    }

    @Test
    void aMissingAccountIsMadeWithTheBundleOrNotAtAllAndGetsNoRoleThatSomeoneHas() {
        String taken = unique("support");
        App.user(taken);
        JsonNode bundle = Bundle.of("flows", scheduled("['admin', 'builder', '%s', '%s']".formatted(taken, role)));
        JsonNode made = json("[{name: '%s', roles: ['%s']}]", account, role);
        App.user("builder").post("apply?createAccounts=true", bundle).is(403);
        assertThat(ADMIN.post("apply?createAccounts=true&dryRun=true", bundle)
                        .ok()
                        .path("accounts"))
                .isEqualTo(made);
        ADMIN.post(
                        "apply?createAccounts=true",
                        Bundle.of("flows", scheduled("[]").asObject().put("colour", "red")))
                .is(422);
        assertThat(ADMIN.post("apply", bundle).refused(422)).contains("There is no service account");

        JsonNode applied = ADMIN.post("apply?createAccounts=true", bundle).ok();
        assertThat(applied.path("accounts")).isEqualTo(made);
        assertThat(applied.path("warnings")).isEmpty();
        assertThat(ADMIN.post("apply?createAccounts=true", bundle)
                        .ok()
                        .asObject()
                        .without("planId"))
                .isEqualTo(json("{changes: [], warnings: []}"));
    }

    private JsonNode newAccount(String query, JsonNode bundle) {
        return ADMIN.post("apply?createAccounts=true&dryRun=true" + query, bundle)
                .ok()
                .at("/accounts/0");
    }

    @Test
    void aMissingAccountGetsNoRoleThatSomethingHereNamesThoughNobodyHasIt() {
        List<String> named = Stream.generate(() -> unique("finance")).limit(9).toList();
        Iterator<String> next = named.iterator();
        App.objectClass("{permissions: [{role: '%s', operations: ['read']}]}".formatted(next.next()));
        App.objectClass("{viewers: ['%s']}".formatted(next.next()));
        TestFlow other = App.flow("{runBy: ['%s']}", next.next());
        other.edit("runBy/0", Json.of(next.next()));
        String name = unique("shared");
        ADMIN.send("PUT", "secrets/" + name, json("{value: 'a long enough value', sharedWith: ['%s']}", next.next()))
                .ok();
        ADMIN.post(
                        "mcp-servers",
                        json(
                                "{name: '%s', url: '%s', sharedWith: ['%s']}",
                                name, new FakeServer(new FakeMcp()).url(), next.next()))
                .ok();
        ADMIN.post("users", json("{name: '%s', service: true, sharedWith: ['%s']}", name, next.next()))
                .ok();
        ADMIN.post(
                        "rules",
                        json(
                                "{flow: '%s', tool: '%s', when: '{{ true }}', effect: 'ask', approvers: ['%s']}",
                                other.name(), name, next.next()))
                .ok();
        ADMIN.send("PUT", "allowances/role/" + next.next(), json("{maxTokens: 1000}"))
                .ok();

        JsonNode withheld =
                Json.of(Stream.concat(named.stream(), Stream.of("monitor")).toList());
        JsonNode made = newAccount("", Bundle.of("flows", scheduled(withheld.toString())));
        assertThat(made.path("roles")).isEmpty();
        assertThat(made.path("withheld")).isEqualTo(withheld);
    }

    @Test
    void aRoleThatOnlyTheBundlesOwnPartsNameIsGiven() {
        String grant = "permissions: [{role: '%s', operations: ['read']}]".formatted(role);
        String things = App.objectClass("{%s}".formatted(grant));
        JsonNode flow = scheduled("['%s']".formatted(role));
        ADMIN.post("flows", flow).is(201);
        String bundle = "{format: 1, classes: [{name: '%s', %s}], flows: [%s]}";
        String drafts = "&publish=false&keepLive=true";
        JsonNode given = json("{name: '%s', roles: ['%s']}", account, role);
        assertThat(newAccount(drafts, json(bundle, things, grant, flow))).isEqualTo(given);

        JsonNode differing = json(bundle, things, "label: 'Other'", flow);
        assertThat(newAccount("", differing)).isEqualTo(given);
        assertThat(newAccount(drafts, differing).path("roles")).isEmpty();
    }

    @Test
    void aDryRunCountsEveryLossWhileOthersHoldTheTableAndAnotherFlow() {
        String things = App.objectClass(
                "{properties: [{name: 'a', type: 'string'}, {name: 'b', type: 'string'}, {name: 'c', type: 'string'}]}",
                "{a: 'x', b: 'x', c: 'x'}",
                "{a: '1'}");
        TestFlow other = App.flow("{}");
        JsonNode bundle = Bundle.of(
                "classes",
                json(
                        "{name: '%1$s', properties: [{name: 'a', type: 'integer', unique: true}, {name: 'd', type: 'reference', class: '%1$s'}]}",
                        things));
        var table = Tables.name(
                App.bean(Catalog.class).snapshot().schema().find(things).orElseThrow());
        JsonNode result = Database.rolledBack(App.bean(Database.class).sql(), sql -> {
            sql.execute("lock table {0} in row exclusive mode", table);
            sql.fetch("select 1 from flows where name = ? for update", other.name());
            return ADMIN.post("apply?dryRun=true&drop=true", bundle).ok();
        });
        assertThat(each(result.path("warnings"), "message"))
                .satisfiesExactly(
                        loss -> assertThat(loss).contains(".b would delete 1 stored value"),
                        loss -> assertThat(loss).contains(".c would delete 1 stored value"),
                        loss -> assertThat(loss).startsWith("1 stored value of %s.a".formatted(things)));
        assertThat(differences(result.at("/changes/0")))
                .containsExactly("changed a [/type, /unique]", "added d []", "removed b []", "removed c []");
        assertThat(each(ADMIN.objects(things), "a")).containsExactly("x", "1");
    }

    @Test
    void aNewOrderIsADifference() {
        String before = "[{name: 'a', type: 'string'}, {name: 'b', type: 'string'}, {name: 'c', type: 'string'}]";
        String after = "[{name: 'c', type: 'string'}, {name: 'a', type: 'string'}, {name: 'b', type: 'string'}]";
        JsonNode bundle = json(
                "{format: 1, classes: [{name: '%s', properties: %s}], flows: [%s]}",
                App.objectClass("{properties: %s}".formatted(before)),
                after,
                App.flow("{params: %s}", before).document(json("{params: %s}", after)));
        assertThat(ADMIN.post("apply?dryRun=true", bundle).ok().path("changes"))
                .hasSize(2)
                .allSatisfy(change -> assertThat(differences(change)).containsExactly("moved c []"));
    }

    @Test
    void aDryRunSaysWhatDiffersAndWhatWouldBeLostAndChangesNothing() {
        String things = App.objectClass(
                "{properties: [{name: 'title', type: 'string'}, {name: 'note', type: 'string'}]}",
                "{title: 'Kept', note: 'Too'}");
        TestFlow live = App.flow("{nodes: [{id: 'say', type: 'log', message: 'one'}]}");
        JsonNode bundle = json(
                "{format: 1, classes: [{name: '%s', properties: [{name: 'subject', renamedFrom: 'title', type: 'string', required: true}]}], flows: [%s, %s]}",
                things,
                live.document(json("{nodes: [{id: 'say', type: 'log', message: 'two'}]}")),
                called.document(json("{}")));

        assertThat(ADMIN.post("apply?dryRun=true", bundle).refused(409)).contains("1 stored value");
        JsonNode changes =
                ADMIN.post("apply?dryRun=true&drop=true", bundle).ok().path("changes");
        assertThat(each(changes, "op")).containsExactly("update", "update", "create");
        assertThat(differences(changes.path(0)))
                .containsExactly("renamed subject [/name, /required]", "removed note []");
        assertThat(differences(changes.path(1))).containsExactly("changed Log [/message]");
        assertThat(changes.path(2)).isEqualTo(json("{kind: 'flow', name: '%s', op: 'create'}", called.name()));
        assertThat(ADMIN.post("apply?dryRun=true&publish=false&keepLive=true", bundle)
                        .ok()
                        .path("leftOut"))
                .containsExactly(changes.path(0));

        assertThat(each(ADMIN.objects(things), "note")).containsExactly("Too");
        assertThat(live.run().path("version").intValue()).isEqualTo(1);
        ADMIN.get("flows/" + called.name() + "/draft").is(404);
    }

    @Test
    void aDryRunTellsNothingOfAClassThatIsClosedToItsAuthor() {
        String closed = App.objectClass("{properties: [{name: 'salary', type: 'integer'}]}");
        assertThat(App.user("builder")
                        .post(
                                "apply?dryRun=true&publish=false&keepLive=true",
                                Bundle.of("classes", json("{name: '%s'}", closed)))
                        .ok()
                        .toString())
                .doesNotContain("salary");
    }

    @Test
    void anExportCountsTheFlowsThatItLacksAndCanHaveThem() {
        Client builder = App.user("builder");
        builder.apply("flows", called.document(json("{}"))).ok();
        builder.post("flows", caller.document(json("{}"))).is(201);
        Client.Answer published = builder.get("export");
        assertThat(each(published.ok().path("flows"), "name"))
                .contains(called.name())
                .doesNotContain(caller.name());
        JsonNode drafts = builder.get("export?drafts=true").ok().path("flows");
        assertThat(each(drafts, "name")).contains(called.name(), caller.name());
        assertThat(published.header("Sluice-Unpublished-Flows"))
                .isEqualTo(String.valueOf(
                        drafts.size() - published.ok().path("flows").size()));
    }
}
