package dev.sluice.nodes.agent.tool;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.DirectWrites;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FlowToolTest {
    private final FakeModel model = FakeModel.that(FakeTurn.says("Done."));
    private final TestFlow tools = App.flow("{name: 'look'}");

    private JsonNode agent() {
        return model.action("{tools: [{type: 'flow', flow: '%s', name: 't'}]}".formatted(tools.name()), "{}");
    }

    private void addWipe() {
        ADMIN.apply("flows", tools.document(json("{name: 'look'}"), json("{name: 'wipe'}")))
                .ok();
    }

    private List<String> offered(TestFlow flow) {
        flow.result();
        return each(model.requests().getLast().path("tools"), "function/name");
    }

    @Test
    void anActionAddedLaterIsOfferedOnlyOnceItIsListed() {
        TestFlow flow = App.flow(agent());
        addWipe();
        assertThat(offered(flow)).containsExactly("t_look");

        JsonNode moved = agent();
        JsonEdits.put(moved, "/nodes/0/id", Json.of("moved"));
        for (JsonNode again : List.of(agent(), moved)) {
            ADMIN.apply("flows", flow.document(again)).ok();
            assertThat(offered(flow)).containsExactly("t_look");
        }

        JsonEdits.put(moved, "/nodes/0/tools/0/actions", json("['look', 'wipe']"));
        ADMIN.apply("flows", flow.document(moved)).ok();
        assertThat(offered(flow)).containsExactly("t_look", "t_wipe");
    }

    @Test
    void aVersionThatWasStoredWithoutTheListKeepsWhatItHad() {
        TestFlow flow = App.flow(agent());
        JsonNode stored = flow.draft().path("flow");
        JsonEdits.put(stored, "/actions/0/nodes/0/tools/0/actions", null);
        DirectWrites.version(flow, stored);
        DirectWrites.draft(flow, stored);
        FinishedRun.of(flow.run()).keepAs("looks");
        assertThat(ADMIN.apply("flows", stored).ok().path("changes")).isEmpty();

        addWipe();
        assertThat(offered(flow)).containsExactly("t_look");
        assertThat(flow.draft().at("/flow/actions/0/nodes/0/tools/0/actions")).isEqualTo(json("['look']"));
        assertThat(each(
                        ADMIN.post("flows/" + flow.name() + "/tests/run", null)
                                .ok()
                                .path("items"),
                        "passed"))
                .containsExactly("true");
    }
}
