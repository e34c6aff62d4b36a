package dev.sluice.catalog.publish;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.TestProject.changesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestProject;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class PlanTest {
    private static JsonNode saying(TestFlow flow, String text) {
        return flow.document(json(
                "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: '%s'}]}",
                text));
    }

    @Test
    void aRefusalHasTheWholePlanAndTheApplyThenGivesTheSame() {
        String things = App.objectClass("{properties: [{name: 'note', type: 'string'}]}", "{note: 'a'}", "{note: 'b'}");
        var flow = new TestFlow(unique("flow"));
        ADMIN.apply("flows", saying(flow, "A")).ok();
        FinishedRun.of(flow.run()).keepAs("gives A");
        JsonNode bundle = json("{format: 1, classes: [{name: '%s'}], flows: [%s]}", things, saying(flow, "B"));

        JsonNode plan = ADMIN.post("apply?dryRun=true", bundle).is(409).path("plan");
        assertThat(changesIn(plan)).containsExactly("update " + things, "update " + flow.name());
        assertThat(plan.at("/losses/0/count").intValue()).isEqualTo(2);
        assertThat(plan.at("/tests/0/passed").booleanValue()).isFalse();
        assertThat(plan.path("refusals").findValuesAsString("option")).containsExactly("force", "drop");
        assertThat(ADMIN.post("apply", bundle).is(409).path("plan")).isEqualTo(plan);
        assertThat(each(ADMIN.objects(things), "note")).containsExactly("a", "b");

        JsonNode applied = ADMIN.post(
                        "apply?drop=true&force=true&plan=" + plan.path("planId").stringValue(), bundle)
                .ok();
        Stream.of("changes", "tests", "losses", "planId")
                .forEach(key -> assertThat(applied.get(key)).isEqualTo(plan.get(key)));
    }

    @Test
    void aPlanHoldsUntilWhatItChangesIsChanged() {
        var flow = new TestFlow(unique("flow"));
        ADMIN.apply("flows", saying(flow, "A")).ok();
        JsonNode bundle = Bundle.of("flows", saying(flow, "B"));
        String shown = "apply?plan="
                + ADMIN.post("apply?dryRun=true", bundle).ok().path("planId").stringValue();

        App.flow("{}");
        ADMIN.post(shown + "&dryRun=true", bundle).ok();
        ADMIN.post(shown, Bundle.of("flows", saying(flow, "Other"))).is(409);
        ADMIN.apply("flows", saying(flow, "Theirs")).ok();
        assertThat(ADMIN.post(shown, bundle).refused(409)).contains("no longer the one that was shown");
        assertThat(flow.result()).isEqualTo(json("{out: 'Theirs'}"));
    }

    @Test
    void allThatIsMissingIsNamedAtOnce() {
        String name = unique("absent");
        JsonNode bundle = json("""
                {format: 1, needs: [{kind: 'secret', name: '%1$s_declared'}],
                 classes: [{name: '%1$s_rows', table: {database: '%1$s', name: 'rows'}}],
                 flows: [{name: '%1$s_flow', actions: [{name: 'main', triggers: [{type: 'schedule', cron: '0 2 1 1 *', runAs: '%1$s'}], nodes: [
                   {id: 'a', type: 'http', url: '{{ $env.%1$s }}/orders', connection: '%1$s', account: '@%1$s', headers: {Key: {secret: '%1$s'}}},
                   {id: 'b', type: 'agent', model: '%1$s', task: 'Go', tools: [{type: 'mcp', name: '%1$s'}]},
                   {id: 'c', type: 'runFlow', flow: '%1$s', action: 'main'},
                   {id: 'd', type: '%1$s'}]}]}]}""", name);

        JsonNode missing = ADMIN.post("apply", bundle).is(422).at("/plan/missing");
        assertThat(each(missing, "kind"))
                .containsExactly(
                        "env",
                        "secret",
                        "secret",
                        "connection",
                        "mcpServer",
                        "database",
                        "account",
                        "user",
                        "model",
                        "plugin",
                        "flow");
        assertThat(missing.path(0))
                .isEqualTo(json(
                        "{kind: 'env', name: '%1$s', usedBy: ['flow %1$s_flow'], message: 'The value $env.%1$s is missing. Set it under Settings, Values.'}",
                        name));
    }

    @Test
    void aProjectWaitsForItsSecretsAndItsExportListsThem() {
        var project = new TestProject();
        String secret = unique("KEY");
        JsonNode flow = new TestFlow(unique("flow"))
                .document(json(
                        "{nodes: [{id: 'a', type: 'http', url: 'https://shop.example', headers: {Key: {secret: '%s'}}}]}",
                        secret));

        assertThat(ADMIN.post("apply", project.bundle(flow)).refused(409)).contains(secret, "Settings, Secrets");
        assertThat(each(
                        ADMIN.post("apply?dryRun=true", Bundle.of("flows", flow))
                                .ok()
                                .path("missing"),
                        "name"))
                .containsExactly(secret);
        ADMIN.post("apply?force=true", project.bundle(flow)).ok();
        assertThat(project.export().path("needs")).isEqualTo(json("[{kind: 'secret', name: '%s'}]", secret));
        project.apply(flow);
    }

    private static ObjectNode scripted(String name, String reply) {
        return json("{name: '%s', provider: 'scripted', turns: [{text: '%s'}]}", name, reply)
                .asObject();
    }

    private static String replyOf(String model) {
        return ADMIN.items("models")
                .valueStream()
                .filter(one -> one.path("name").stringValue().equals(model))
                .findFirst()
                .orElseThrow()
                .at("/turns/0/text")
                .stringValue();
    }

    @Test
    void noBundleReplacesAModelOfTheInstallation() {
        String name = unique("smart");
        ADMIN.send("PUT", "models/" + name, scripted(name, "Production")).ok();
        App.user("builder")
                .send("PUT", "models/" + name, scripted(name, "Production"))
                .is(403);
        TestFlow flow = App.flow("{nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Go'}]}", name);

        JsonNode applied = ADMIN.post("apply?force=true&drop=true", Bundle.of("models", scripted(name, "Test")))
                .ok();
        assertThat(applied.at("/kept/0/message").stringValue()).contains(name, "belongs to this installation");
        assertThat(replyOf(name)).isEqualTo("Production");
        JsonNode export = ADMIN.get("flows/%s/export".formatted(flow.name())).ok();
        assertThat(export.has("models")).isFalse();
        assertThat(export.path("needs")).isEqualTo(json("[{kind: 'model', name: '%s'}]", name));

        ADMIN.send("PUT", "models/" + name, scripted(name, "Production").put("ownedByInstallation", false))
                .ok();
        ADMIN.apply("models", scripted(name, "Test")).ok();
        assertThat(replyOf(name)).isEqualTo("Test");
    }

    @Test
    void aProjectReplacesOnlyAModelThatItBrought() {
        var project = new TestProject();
        String found = unique("found");
        String brought = unique("brought");
        ADMIN.apply("models", scripted(found, "Production")).ok();

        for (String reply : List.of("First", "Second")) {
            JsonNode bundle =
                    project.bundle().set("models", Json.of(List.of(scripted(found, reply), scripted(brought, reply))));
            assertThat(each(ADMIN.post("apply", bundle).ok().path("kept"), "name"))
                    .containsExactly(found);
        }
        assertThat(List.of(replyOf(found), replyOf(brought))).containsExactly("Production", "Second");
    }

    @Test
    void aProjectTakesOverNoModelAndLeavesOneThatWasEditedHere() {
        var project = new TestProject();
        JsonNode flow = saying(new TestFlow(unique("flow")), "A");
        String alike = unique("alike");
        String edited = unique("edited");
        Function<String, JsonNode> bundle = reply ->
                project.bundle(flow).set("models", Json.of(List.of(scripted(alike, reply), scripted(edited, reply))));
        ADMIN.apply("models", scripted(alike, "First")).ok();
        ADMIN.post("apply", bundle.apply("First")).ok();
        ADMIN.post("apply", bundle.apply("Second")).ok();
        assertThat(List.of(replyOf(alike), replyOf(edited))).containsExactly("First", "Second");

        ADMIN.send("PUT", "models/" + edited, scripted(edited, "Edited").put("ownedByInstallation", false))
                .ok();
        project.rollBack("").ok();
        ADMIN.post("apply", bundle.apply("Third")).ok();
        ADMIN.post("apply?keepModels=true", Bundle.of("models", scripted(edited, "Fourth")))
                .ok();
        assertThat(List.of(replyOf(alike), replyOf(edited))).containsExactly("First", "Edited");
    }

    @Test
    void someoneWhoIsNoBuilderLearnsNoNamesFromARefusal() {
        String model = unique("smart");
        ADMIN.send("PUT", "models/" + model, scripted(model, "Production")).ok();
        JsonNode bundle = json(
                "{format: 1, needs: [{kind: 'env', name: 'ABSENT'}], models: [%s], flows: [{name: '%s'}]}",
                scripted(model, "Test"), unique("flow"));
        JsonNode plan = App.user().post("apply?dryRun=true", bundle).is(403).path("plan");
        assertThat(plan.propertyNames()).doesNotContain("missing", "kept");
    }
}
