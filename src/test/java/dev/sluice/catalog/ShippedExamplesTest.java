package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ShippedExamplesTest {
    private static TestFlow added(String name) {
        ADMIN.post("examples/" + name, null).is(201);
        assertThat(ADMIN.post("examples/" + name, null).refused(409)).contains("taken");
        return new TestFlow(name);
    }

    @Test
    void agentsInSequence() {
        JsonNode result = added("sequence").result();
        assertThat(result.path("verdict")).isEqualTo(json("{topic: 'delivery', urgent: true}"));
        assertThat(result.path("reply").stringValue()).contains("trouble with your delivery");
    }

    @Test
    void agentsInParallelOnSharedData() {
        assertThat(added("parallel").result().path("summary").stringValue()).startsWith("2 concerns. The rent");
        assertThat(Documents.each(ADMIN.objects("Finding"), "area")).containsExactlyInAnyOrder("costs", "risks");
    }

    @Test
    void anAgentThatDelegates() {
        JsonNode run = added("delegation").run();
        assertThat(run.at("/result/reply").stringValue()).contains("We have 7 of the Burr grinder.");
        assertThat(Documents.each(run.path("agents"), "node")).containsExactly("clerk", "keeper");
    }

    @Test
    void invoicesAreReadIntoExactDecimalsOnceHoweverOftenItRuns() {
        TestFlow flow = added("invoices");
        flow.result();
        flow.result();
        assertThat(Documents.each(ADMIN.objects("Invoice"), "total")).containsExactlyInAnyOrder("376.38", "1496.50");
        assertThat(ADMIN.get("classes/InvoiceSummary/objects/"
                                + ADMIN.objects("InvoiceSummary").at("/1/id").stringValue() + "/content")
                        .text()
                        .lines())
                .containsExactly(
                        "supplier,number,date,total",
                        "\"Example Roastery, Ltd\",\"R-2041\",2026-11-03,376.38",
                        "\"Sample Paper Cups\",\"77310\",2026-11-17,1496.50",
                        "Total,,,1872.88");
    }
}
