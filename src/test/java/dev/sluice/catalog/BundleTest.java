package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class BundleTest {
    private static JsonNode setting(String value) {
        return json(
                "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: '%s'}]}",
                value);
    }

    private static JsonNode exported(String list, String name) {
        return ADMIN.get("export")
                .ok()
                .path(list)
                .valueStream()
                .filter(part -> part.path("name").stringValue().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aReferenceNamesAClassThatExists() {
        assertThat(App.refusal("{params: [{name: 'ticket', type: 'reference', class: 'Nope'}]}"))
                .singleElement()
                .asString()
                .startsWith("params/0/class: There is no class");
    }

    @Test
    void everyProblemIsNamedByItsPlace() {
        assertThat(App.refusal("""
                {colour: 'red', params: [{name: '1st', type: 'text'}], variables: [{name: 'n', type: 'integer', default: 'x'}],
                 nodes: [{id: 'a', type: 'teleport'},
                         {id: 'b', type: 'if', condition: '{{ nobody }}', then: [{id: 'b', type: 'setVariable', variable: 'gone', value: '{{ 1 + }}'}]},
                         {id: 'c', type: 'agent', model: 'none', task: 'Go', temperature: 2, outputs: {lastMessage: 'n'}}]}"""))
                .map(problem -> problem.substring(0, problem.indexOf(':')))
                .containsExactlyInAnyOrder(
                        "colour",
                        "params/0/name",
                        "params/0/type",
                        "variables/0/default",
                        "nodes/0/type",
                        "nodes/1/condition",
                        "nodes/1/then/0/id",
                        "nodes/1/then/0/variable",
                        "nodes/1/then/0/value",
                        "nodes/2/model",
                        "nodes/2/temperature",
                        "nodes/2/outputs/lastMessage");
    }

    @Test
    void aRefusedBundleChangesNothing() {
        String name = Documents.unique("Orphan");
        ADMIN.post("apply", json("{format: 1, classes: [{name: '%s'}], flows: [{name: 'no good'}]}", name))
                .is(422);
        ADMIN.get("classes/" + name + "/objects").is(404);
    }

    @Test
    void anExportAppliesAgainWithoutAChange() {
        TestFlow flow = App.flow(setting("A"));
        String exported = ADMIN.get("export").text();
        ADMIN.post("apply", exported.getBytes(UTF_8)).ok();
        assertThat(ADMIN.get("export").text()).isEqualTo(exported);
        assertThat(flow.run().path("version").intValue()).isEqualTo(1);
    }

    @Test
    void aDraftServesOnlyOnceItIsPublished() {
        TestFlow flow = App.flow(setting("A"));
        ADMIN.post("apply?publish=false", Bundle.of("flows", flow.document(setting("B"))))
                .ok();
        assertThat(flow.result()).isEqualTo(json("{out: 'A'}"));
        assertThat(ADMIN.post(flow.runs() + "?version=draft", "{}").ok().path("result"))
                .isEqualTo(json("{out: 'B'}"));

        ADMIN.post("flows/" + flow.name() + "/publish", null).ok();
        assertThat(flow.result()).isEqualTo(json("{out: 'B'}"));
        assertThat(Documents.each(ADMIN.items("flows/" + flow.name() + "/versions"), "version"))
                .containsExactly("2", "1");
        assertThat(ADMIN.get("flows/" + flow.name() + "/versions/1")
                        .ok()
                        .at("/actions/0/nodes/0/value")
                        .stringValue())
                .isEqualTo("A");
    }

    @Test
    void aHalfFilledDraftIsKeptButDoesNotRun() {
        var flow = new TestFlow(Documents.unique("flow"));
        JsonNode draft = ADMIN.post("flows", flow.document(json("{nodes: [{id: 'a', type: 'agent'}]}")))
                .is(201);
        assertThat(Documents.each(draft.path("problems"), "path"))
                .containsExactly("/actions/0/nodes/0/model", "/actions/0/nodes/0/task");
        ADMIN.post(flow.runs() + "?version=draft", "{}").is(422);
        ADMIN.post("flows/" + flow.name() + "/publish", null).is(422);
    }

    @Test
    void aSecondEditorGetsAConflict() {
        TestFlow flow = App.flow(setting("A"));
        String path = "flows/" + flow.name() + "/draft";
        JsonNode edit = Json.object()
                .set("revision", ADMIN.get(path).ok().path("revision"))
                .set("flow", flow.document(setting("B")));
        ADMIN.send("PUT", path, edit).ok();
        ADMIN.send("PUT", path, edit).is(409);
    }

    @Test
    void aRenameTakesDataAndFlowsAlong() {
        String before = App.objectClass("{properties: [{name: 'title', type: 'string'}]}", "{title: 'Kept'}");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'all', class: '%s'}], returns: ['all'],
                 nodes: [{id: 'read', type: 'readObjects', dataSource: 'all', filter: [{property: 'title', op: 'eq', value: 'Kept'}]}]}""", before);
        String after = Documents.unique("Renamed");
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', renamedFrom: '%s', properties: [{name: 'subject', renamedFrom: 'title', type: 'string'}]}",
                                after, before))
                .ok();
        assertThat(Documents.each(flow.result().path("all"), "subject")).containsExactly("Kept");
        assertThat(exported("flows", flow.name())
                        .at("/actions/0/dataSources/0/class")
                        .stringValue())
                .isEqualTo(after);
    }

    @Test
    void aChangeThatBreaksAPublishedFlowIsRefused() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        TestFlow flow = App.flow(
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's', sort: [{property: 'title'}]}]}",
                things);
        assertThat(ADMIN.apply("classes", json("{name: '%s'}", things)).refused(409))
                .contains(flow.name());
        assertThat(ADMIN.send("DELETE", "classes/" + things, null).refused(409)).contains(flow.name());
        ADMIN.send("DELETE", "flows/" + flow.name(), null).is(204);
        ADMIN.send("DELETE", "classes/" + things, null).is(204);
    }

    @Test
    void aPropertyAddedLaterStaysHiddenFromAgents() {
        String things = App.objectClass(
                "{properties: [{name: 'title', type: 'string'}, {name: 'email', type: 'string', gdpr: 'personal'}]}");
        FakeModel model = FakeModel.that(says("Hi."));
        Supplier<JsonNode> action = () -> model.action(
                "{tools: [{type: 'dataSource', dataSource: 's'}]}",
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(things));
        TestFlow flow = App.flow(action.get());
        ObjectNode wider = exported("classes", things).asObject();
        wider.withArrayProperty("properties").add(json("{name: 'salary', type: 'integer'}"));
        ADMIN.apply("classes", wider).ok();
        ADMIN.apply("flows", flow.document(action.get())).ok();
        assertThat(exported("flows", flow.name()).at("/actions/0/nodes/0/tools/0/properties"))
                .isEqualTo(json("['title']"));
    }

    @Test
    void aBuilderUsesOnlyWhatIsSharedWithThem() {
        Client builder = App.user("builder");
        String closed = App.objectClass("{}");
        TestFlow theirs = App.flow(setting("A"));
        builder.apply(
                        "flows",
                        new TestFlow(Documents.unique("flow"))
                                .document(json("{dataSources: [{name: 's', class: '%s'}]}", closed)))
                .is(403);
        builder.apply("flows", theirs.document(setting("B"))).is(403);
        builder.get("flows/" + theirs.name() + "/draft").is(404);
        assertThat(builder.get("export").text()).doesNotContain('"' + closed + '"', '"' + theirs.name() + '"');
    }
}
