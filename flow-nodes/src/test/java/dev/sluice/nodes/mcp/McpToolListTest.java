package dev.sluice.nodes.mcp;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class McpToolListTest {
    private final FakeMcp shop = new FakeMcp();
    private final FakeServer server = new FakeServer(shop);
    private final FakeModel model = FakeModel.that(FakeTurn.says("Done."));

    private JsonNode agent(String settings) {
        return model.action(
                "{tools: [{type: 'mcp', name: 'shop', url: '%s', %s}]}".formatted(server.url(), settings), "{}");
    }

    private List<String> offered(TestFlow flow) {
        flow.result();
        return each(model.requests().getLast().path("tools"), "function/name");
    }

    @Test
    void aToolAddedAfterPublishingIsOfferedOnlyOnceItIsTicked() {
        TestFlow flow = App.flow(agent("highRisk: false"));
        shop.added.add("wipe");
        assertThat(offered(flow)).hasSize(3).doesNotContain("shop_wipe");
        FinishedRun.of(flow.run()).keepAs("idles");
        ADMIN.apply("flows", flow.document(agent("highRisk: false").asObject().put("label", "Again")))
                .ok();
        assertThat(offered(flow)).doesNotContain("shop_wipe");

        String lists = "flows/" + flow.name() + "/mcp-tools";
        assertThat(ADMIN.items(lists).at("/0/withheld")).isEqualTo(json("['wipe']"));
        assertThat(each(ADMIN.items("notifications"), "text"))
                .filteredOn(text -> text.contains(flow.name() + " don't"))
                .hasSize(1);
        ADMIN.send("PUT", lists, json("{server: '%s', allowed: ['refund', 'wipe']}", server.url()))
                .ok();
        assertThat(offered(flow)).containsExactly("shop_refund", "shop_wipe");
    }

    @Test
    void whereOnlyARunCanListThemTheFirstRunFixesThem() {
        TestFlow flow = App.flow(agent("headers: {'X-User': '{{ $user.name }}'}"));
        shop.added.add("early");
        assertThat(offered(flow)).contains("shop_early");
        shop.added.add("late");
        assertThat(offered(flow)).contains("shop_early").doesNotContain("shop_late");
    }

    @Test
    void aBundleThatLeavesOutAChosenListKeepsIt() {
        TestFlow flow = App.flow(agent("only: ['find_order']"));
        ADMIN.apply("flows", flow.document(agent("highRisk: false"))).ok();
        assertThat(offered(flow)).containsExactly("shop_find_order");
    }

    @Test
    void discoveryDoesNotFindWhatWasAddedLater() {
        String name = FakeMcp.connect(server.url(), "{}");
        FakeModel searching =
                FakeModel.that(FakeTurn.calls("find_tools", "{query: 'wipe refund'}"), FakeTurn.says("Done."));
        TestFlow flow = searching.flow("{tools: [{type: 'discover', servers: ['%s']}]}".formatted(name), "{}");
        shop.added.add("wipe");

        flow.result();
        assertThat(searching.results())
                .singleElement()
                .asString()
                .contains("_refund")
                .doesNotContain("wipe");
    }
}
