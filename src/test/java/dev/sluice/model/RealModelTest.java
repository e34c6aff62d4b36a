package dev.sluice.model;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Documents;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the help-desk example on a real model. docs/models.md says how to serve one and turn this on. */
@EnabledIfEnvironmentVariable(named = "SLUICE_TEST_MODEL_URL", matches = ".+")
class RealModelTest {
    static Stream<String> providers() {
        return Texts.words(System.getenv().getOrDefault("SLUICE_TEST_PROVIDERS", "openai-chat")).stream();
    }

    @ParameterizedTest
    @MethodSource("providers")
    void theHelpDeskAgentUsesItsToolsAndAnswers(String provider) {
        if (ADMIN.get("flows/helpdesk/draft").status() == 404)
            ADMIN.post("examples/helpdesk", null).ok();
        String model = Documents.unique("real");
        ADMIN.apply(
                        "models",
                        json(
                                "{name: '%s', provider: '%s', baseUrl: '%s', model: '%s'}",
                                model,
                                provider,
                                System.getenv("SLUICE_TEST_MODEL_URL"),
                                System.getenv().getOrDefault("SLUICE_TEST_MODEL", "local")))
                .ok();
        ObjectNode flow = ADMIN.get("flows/helpdesk/versions/1").ok().asObject().put("name", model);
        flow.at("/actions/0").asObject().remove("triggers");
        flow.findParent("model")
                .asObject()
                .put("model", model)
                .put("maxTokens", 300)
                .set("limits", json("{timeoutSeconds: 540}"));
        ADMIN.apply("flows", flow).ok();

        JsonNode run =
                ADMIN.post("flows/" + model + "/actions/triage/runs", "{}").ok();
        List<JsonNode> calls = ADMIN.events(run, "tool.finished");
        System.out.printf("%s: %s%n%s%n", provider, calls, run);
        assertThat(run.at("/result/reason").stringValue("")).isEqualTo("completed");
        assertThat(run.at("/usage/outputTokens").intValue()).isPositive();
        assertThat(calls).anyMatch(call -> !call.path("failed").booleanValue());
    }
}
