package dev.sluice.api;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.TestFlow;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KnownInputTest {
    @Test
    void everyRouteThatChangesSomethingRefusesWhatItDoesNotKnow() {
        List<String> tried = new ArrayList<>();
        ADMIN.get("openapi.json")
                .ok()
                .path("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, operation) -> {
                    if (method.equals("get")) return;
                    String verb = method.toUpperCase(Locale.ROOT);
                    String filled = path.replaceAll("\\{\\w+}", new UUID(0, 0).toString());
                    Client.Answer answer = ADMIN.send(verb, filled + "?dryrun=true", "{}");
                    assertThat(answer.status()).as(verb + " " + path).isIn(400, 422);
                    assertThat(answer.text()).as(verb + " " + path).contains("no query parameter", "dryrun");
                    if (!operation.has("requestBody"))
                        assertThat(ADMIN.send(verb, filled, "{dryRun: true}").refused(422))
                                .contains("takes no body", "dryRun");
                    tried.add(path);
                }));
        assertThat(tried).hasSizeGreaterThan(70);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "draft=true",
                "Publish=false",
                "publish=flase",
                "publish=",
                "publish",
                "publish=false&publish=true",
                "keepLive=true"
            })
    void aSlipInTheQueryPublishesNothing(String query) {
        var flow = new TestFlow(unique("flow"));
        assertThat(ADMIN.post("apply?" + query, Bundle.of("flows", flow.document(json("{}"))))
                        .refused(422))
                .contains("publish");
        ADMIN.get("flows/" + flow.name() + "/draft").is(404);
    }

    @Test
    void aKeyThatABundleDoesNotHavePublishesNothing() {
        var flow = new TestFlow(unique("flow"));
        ADMIN.post(
                        "apply",
                        Bundle.of("flows", flow.document(json("{}"))).asObject().put("draft", true))
                .is(422);
        ADMIN.get("flows/" + flow.name() + "/draft").is(404);
    }

    @Test
    void aRouteThatReadsRefusesOnlyAMisspellingOfItsOwnParameters() {
        String objects = "classes/%s/objects?".formatted(App.objectClass("{}", "{}"));

        for (String slip : List.of("filtr", "filters", "fulltext", "srot"))
            assertThat(ADMIN.get(objects + slip + "=x").refused(422)).contains(slip, "filter");
        assertThat(ADMIN.get(objects + "_=1&t=2&utm_source=mail").ok().path("items"))
                .hasSize(1);
    }
}
