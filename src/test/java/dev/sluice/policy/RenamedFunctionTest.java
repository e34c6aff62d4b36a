package dev.sluice.policy;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.TestFlow;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RenamedFunctionTest {
    private final FakeModel model = FakeModel.that(calls("payBack"), says("Done."));

    private JsonNode[] offering(String action) {
        return new JsonNode[] {
            model.action("{tools: [{type: 'action', action: '%s'}]}".formatted(action), "{}"),
            json("{name: '%s'}", action)
        };
    }

    private static void block(TestFlow flow, String tool) {
        ADMIN.post("rules", json("{flow: '%s', tool: '%s', effect: 'block'}", flow.name(), tool))
                .is(201);
    }

    @Test
    void aRenameThatWouldLeaveAnAdminsRuleBehindWaitsForTheRule() {
        TestFlow flow = App.flow(offering("refund"));
        block(flow, "refund");
        JsonNode renamed = flow.document(offering("payBack"));

        assertThat(ADMIN.apply("flows", renamed).refused(409)).contains("function refund", "payBack", "force=true");
        block(flow, "payBack*");
        ADMIN.apply("flows", renamed).ok();
        flow.run();
        assertThat(model.results()).singleElement().asString().contains("A rule blocks this call");
    }

    @Test
    void aRuleOfTheCallingFlowCountsAndAToolCanBeRemovedOrReplacedOnPurpose() {
        TestFlow flow = App.flow(offering("refund"));
        block(App.flow("{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}", flow.name()), "refund");
        JsonNode replaced = Bundle.of("flows", flow.document(offering("look")));

        ADMIN.post("apply", replaced).is(409);
        assertThat(ADMIN.post("apply?force=true", replaced)
                        .ok()
                        .path("warnings")
                        .toString())
                .contains("function refund");
        ADMIN.apply("flows", flow.document(offering("refund"))).ok();
        ADMIN.apply("flows", flow.document(json("{}"))).ok();
    }
}
