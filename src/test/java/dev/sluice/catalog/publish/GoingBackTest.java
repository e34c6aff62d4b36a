package dev.sluice.catalog.publish;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.TestProject.changesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestProject;
import dev.sluice.value.JsonEdits;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class GoingBackTest {
    private static final String TITLE = "{name: 'title', type: 'string'}";

    private final TestProject project = new TestProject();
    private final TestFlow flow = new TestFlow(unique("flow"));
    private final String things = unique("Thing");

    private ObjectNode version(String properties, JsonNode... otherFlows) {
        ObjectNode bundle = project.bundle(otherFlows);
        bundle.withArrayProperty("flows").add(flow.document(json("{}")));
        return bundle.set("classes", json("[{name: '%s', properties: [%s]}]", things, properties));
    }

    private static JsonNode apply(JsonNode bundle) {
        return ADMIN.post("apply", bundle).ok();
    }

    private void add(String object) {
        ADMIN.post("classes/%s/objects".formatted(things), object).ok();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void newerDataIsKeptAndFoundAgain(boolean byCommand) {
        var newer = new TestFlow(unique("newer"));
        JsonNode first = version(TITLE + ", {name: 'state', type: 'enum', values: ['open']}");
        JsonNode second = version("""
                {name: 'subject', renamedFrom: 'title', type: 'string'}, {name: 'state', type: 'enum', values: ['open', 'held']},
                {name: 'rank', type: 'integer', required: true}""", newer.document(json("{}")));
        apply(first);
        apply(second);
        add("{subject: 'New', state: 'held', rank: 7}");

        JsonNode back = byCommand ? project.rollBack("").ok() : apply(first);
        assertThat(changesIn(back)).containsExactly("update " + things, "retire " + newer.name());
        assertThat(each(back.path("kept"), "name")).containsExactly(things + ".state", things + ".rank");
        assertThat(back.has("losses")).isFalse();
        add("{title: 'Old'}");
        assertThat(each(ADMIN.objects(things), "title")).containsExactly("New", "Old");
        assertThat(changesIn(apply(first))).isEmpty();

        JsonNode forward = byCommand ? project.rollBack("?to=2").ok() : apply(second);
        assertThat(forward.at("/kept/0/message").stringValue()).contains("rank is optional for now", "1 object");
        JsonNode object = ADMIN.objects(things).path(0);
        assertThat(object.asObject().retain("subject", "state", "rank"))
                .isEqualTo(json("{subject: 'New', state: 'held', rank: 7}"));
        newer.result();
    }

    @Test
    void removingAPropertyStillTakesDrop() {
        String both = TITLE + ", {name: 'note', type: 'string'}";
        apply(version(both));
        add("{title: 'One', note: 'Two'}");
        assertThat(ADMIN.post("apply", version(TITLE)).refused(409)).contains("1 stored value");

        apply(version(both + ", {name: 'extra', type: 'string'}"));
        add("{extra: 'Three'}");
        assertThat(ADMIN.post("apply", version(both).without("project")).refused(409))
                .contains("1 stored value");
        apply(version(both));
        // A fix to the older version leaves the newer property alone too.
        assertThat(each(apply(version(both + ", {name: 'fix', type: 'string'}")).path("kept"), "name"))
                .containsExactly(things + ".extra");
        assertThat(each(ADMIN.post("apply?drop=true", version(both)).ok().path("losses"), "name"))
                .containsExactly(things + ".extra");
    }

    @Test
    void anOldGrantOpensNoNewerProperty() {
        String role = unique("desk");
        Function<String, JsonNode> granting =
                more -> json("[{role: '%s', operations: ['read'], direct: true%s}]", role, more);
        JsonNode first = version(TITLE);
        JsonEdits.put(first, "/classes/0/permissions", granting.apply(""));
        JsonNode second = version(TITLE + ", {name: 'salary', type: 'integer'}");
        JsonEdits.put(second, "/classes/0/permissions", granting.apply(", properties: ['title']"));
        apply(first);
        apply(second);
        add("{title: 'Ada', salary: 987654321}");

        project.rollBack("").ok();
        assertThat(App.user(role).objects(things).toString()).contains("Ada").doesNotContain("987654321");
    }

    private static JsonNode giving(TestFlow flow, String value) {
        return flow.document(json(
                "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: '%s'}]}",
                value));
    }

    @Test
    void goingBackTwiceGoesFurtherBackPastARenameAndANewerTest() {
        var renamed = new TestFlow(unique("renamed"));
        project.apply(giving(flow, "A"));
        project.apply(giving(flow, "B"));
        project.apply(giving(renamed, "C").asObject().put("renamedFrom", flow.name()));
        FinishedRun.of(renamed.run()).keepAs("gives C");

        JsonNode plan = project.rollBack("?dryRun=true").ok();
        assertThat(plan.at("/tests/0/passed").booleanValue()).isFalse();
        assertThat(renamed.result()).isEqualTo(json("{out: 'C'}"));
        project.rollBack("?plan=" + plan.path("planId").stringValue()).ok();
        project.rollBack("?plan=" + plan.path("planId").stringValue()).is(409);
        assertThat(flow.result()).isEqualTo(json("{out: 'B'}"));
        assertThat(flow.allRuns()).hasSize(3);

        project.rollBack("").ok();
        assertThat(flow.result()).isEqualTo(json("{out: 'A'}"));
        assertThat(project.rollBack("").refused(409)).contains("no earlier apply");
        assertThat(project.applies()
                        .valueStream()
                        .map(apply -> apply.path("restores").intValue(0)))
                .containsExactly(1, 2, 0, 0, 0);

        project.apply(giving(flow, "B"));
        assertThat(ADMIN.post("apply", project.bundle(giving(flow, "D"))).refused(409))
                .contains("gives C");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPropertyIsFoundAgainAfterARenameAndANewType(boolean byCommand) {
        apply(version(TITLE));
        add("{title: '7'}");
        apply(version("{name: 'subject', renamedFrom: 'title', type: 'string', unique: true}"));
        apply(version("{name: 'subject', type: 'integer'}"));

        JsonNode back = byCommand ? project.rollBack("?to=1").ok() : apply(version(TITLE));
        assertThat(back.has("kept")).isFalse();
        assertThat(each(ADMIN.objects(things), "title")).containsExactly("7");
    }

    @Test
    void aFlowThatHasTakenAnOldNameIsNotOverwritten() {
        var renamed = new TestFlow(unique("renamed"));
        project.apply(giving(flow, "A"));
        project.apply(giving(renamed, "B").asObject().put("renamedFrom", flow.name()));
        ADMIN.apply("flows", giving(flow, "Unrelated")).ok();

        assertThat(project.rollBack("?force=true").refused(409)).contains(flow.name(), renamed.name());
        ADMIN.post("apply", project.bundle(giving(flow, "A"))).is(409);
        project.apply(giving(renamed, "B"), giving(flow, "Unrelated"));
        project.rollBack("?to=1").is(409);
        assertThat(flow.result()).isEqualTo(json("{out: 'Unrelated'}"));
    }

    @Test
    void aClassOrAPropertyThatHasTakenAnOldNameIsNotMistakenForTheOldOne() {
        String subject = "{name: 'subject', type: 'string'}";
        apply(version(TITLE));
        apply(version("{name: 'subject', renamedFrom: 'title', type: 'string'}"));
        apply(version(subject + ", " + TITLE));
        assertThat(project.rollBack("?to=1").refused(409)).contains(things + ".subject", things + ".title");
        ADMIN.post("apply", version(TITLE)).is(409);

        ADMIN.apply(
                        "classes",
                        json("{name: '%1$sB', renamedFrom: '%1$s', properties: [%2$s, %3$s]}", things, subject, TITLE))
                .ok();
        ADMIN.apply("classes", json("{name: '%s'}", things)).ok();
        assertThat(project.rollBack("").refused(409)).contains("class " + things + "B ", "class " + things + ".");
    }

    @Test
    void accessThatWasTakenAwayStaysAway() {
        String role = unique("desk");
        String model = unique("model");
        ObjectNode first = project.bundle(
                flow.document(json("""
        {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Go',
          tools: [{type: 'dataSource', dataSource: 's', operations: ['query'], properties: ['title', 'phone']}]}]}""", things, model)).asObject().set("editors", json("['%s']", role)));
        first.set("models", json("[{name: '%s', provider: 'scripted', turns: [{text: 'Hi.'}]}]", model));
        first.set("classes", json("""
        [{name: '%1$s', viewers: ['%2$s'], permissions: [{role: '%2$s', operations: ['read'], direct: true}],
          properties: [%3$s, {name: 'phone', type: 'string'}]}]""", things, role, TITLE));
        apply(first);
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [%s, {name: 'mobile', renamedFrom: 'phone', type: 'string', gdpr: 'personal'}]}",
                                things, TITLE))
                .ok();
        ADMIN.send("PATCH", "flows/%s/sharing".formatted(flow.name()), "{editors: []}")
                .is(204);

        project.rollBack("?to=1").ok();
        JsonNode now = project.export();
        assertThat(now.toString()).doesNotContain(role);
        assertThat(now.at("/classes/0/properties/1/gdpr").stringValue()).isEqualTo("personal");
        assertThat(now.at("/flows/0/actions/0/nodes/0/tools/0/properties")).isEqualTo(json("['title']"));
    }
}
