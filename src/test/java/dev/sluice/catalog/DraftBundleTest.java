package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DraftBundleTest {
    private static final String DRAFT = "apply?publish=false";

    private static List<String> changes(JsonNode applied) {
        return applied.path("changes")
                .valueStream()
                .map(change -> change.path("op").stringValue() + " "
                        + change.path("kind").stringValue())
                .toList();
    }

    @Test
    void changesToLiveModelsAndClassesAreRefusedOrLeftOut() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}", "{title: 'Kept'}");
        String model = unique("model");
        ADMIN.apply("models", json("{name: '%s', provider: 'scripted', turns: [{text: 'Live.'}]}", model))
                .ok();
        TestFlow flow = App.flow("{}");
        JsonNode bundle = json(
                """
                {format: 1, models: [{name: '%s', provider: 'scripted', turns: [{text: 'Draft.'}]}],
                 classes: [{name: '%s', renamedFrom: '%s', editors: ['everyone']}], flows: [%s]}""",
                model,
                unique("Other"),
                things,
                flow.document(json("{description: 'New'}")).set("viewers", json("['everyone']")));
        String live = ADMIN.get("export").text();

        assertThat(each(
                        ADMIN.post(DRAFT + "&drop=true&force=true", bundle)
                                .is(409)
                                .path("problems"),
                        "path"))
                .containsExactly("", "/models/0", "/classes/0");
        assertThat(flow.draft().at("/flow/actions/0").has("description")).isFalse();

        JsonNode applied = ADMIN.post(DRAFT + "&keepLive=true", bundle).ok();
        assertThat(changes(applied)).containsExactly("draft flow");
        assertThat(each(applied.path("warnings"), "path")).containsExactly("/models/0", "/classes/0");
        assertThat(ADMIN.get("export").text()).isEqualTo(live);
        assertThat(ADMIN.get("flows/" + flow.name() + "/sharing").ok().path("viewers"))
                .isEmpty();
    }

    @Test
    void whatIsNewIsAddedSoThatTheDraftsCanRun() {
        var called = new TestFlow(unique("called"));
        var caller = new TestFlow(unique("caller"));
        String model = unique("model");
        String things = unique("Thing");
        JsonNode bundle = json(
                "{format: 1, models: [{name: '%s', provider: 'scripted', turns: [{text: 'Hi.'}]}], classes: [{name: '%s'}], flows: [%s, %s]}",
                model,
                things,
                called.document(json(
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Go'}]}",
                        things, model)),
                caller.document(
                        json("{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}", called.name())));

        JsonNode applied = ADMIN.post(DRAFT, bundle).ok();
        assertThat(changes(applied)).containsExactly("create model", "create class", "draft flow", "draft flow");
        assertThat(applied.path("warnings").toString()).contains("Publish the flow " + called.name());
        assertThat(ADMIN.post(called.runs() + "?version=draft", "{}")
                        .ok()
                        .path("status")
                        .stringValue())
                .isEqualTo("succeeded");
        ADMIN.post(called.runs(), "{}").is(404);

        ADMIN.post("flows/" + called.name() + "/publish", null).ok();
        called.edit("description", Json.of("Unpublished work"));
        assertThat(changes(ADMIN.post(
                                DRAFT,
                                ADMIN.get("flows/" + caller.name() + "/export").ok())
                        .ok()))
                .containsExactly("draft flow");
        assertThat(called.draft().at("/flow/actions/0/description").stringValue())
                .isEqualTo("Unpublished work");
    }

    @Test
    void aNewModelThatLiveAgentsWouldPickIsRefused() {
        String tag = unique("cheap");
        FakeModel.that(FakeTurn.says("Hi."))
                .flow("{tools: [{type: 'delegate', agents: ['self'], modelTags: ['%s']}]}".formatted(tag), "{}");
        JsonNode model =
                json("{name: '%s', provider: 'scripted', tags: ['%s'], turns: [{text: 'Hi.'}]}", unique("model"), tag);

        assertThat(ADMIN.post(DRAFT, Bundle.of("models", model)).refused(409)).contains(tag);
    }

    @Test
    void aDraftThatABundleReplacesIsKept() {
        TestFlow flow = App.flow("{}");
        flow.edit("description", Json.of("Unpublished work"));
        ADMIN.apply("flows", flow.document(json("{description: 'One'}"))).ok();
        ADMIN.apply("flows", flow.document(json("{description: 'Two'}"))).ok();

        assertThat(each(ADMIN.items("flows/" + flow.name() + "/replaced-drafts"), "flow/actions/0/description"))
                .containsExactly("Unpublished work");
    }
}
