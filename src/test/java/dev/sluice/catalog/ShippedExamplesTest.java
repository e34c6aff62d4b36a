package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Client;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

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
    void eachRepIsAnsweredFromTheirOwnRowsAndColumns() {
        TestFlow sales = added("sales");
        Map<String, String> answers = Map.of(
                "noor",
                        "Of the 3 customers that you may see, Harbour Café has bought the most. The best seller is House blend, 1 kg.",
                "felix",
                        "Of the 4 customers that you may see, Platform Nine Espresso has bought the most. The best seller is Shop grinder.");
        Map<String, String> charts = Map.of(
                "noor", "[['Harbour Café', '1756.00'], ['The Paper Lantern', '853.00'], ['Old Mill Bakery', '455.00']]",
                "felix",
                        "[['Platform Nine Espresso', '2054.50'], ['Velo Corner', '765.00'], ['Linden Books and Beans', '407.00'], ['Northside Canteen', '396.00']]");
        answers.forEach((name, answer) -> {
            ADMIN.post("users", json("{name: '%s', roles: ['rep']}", name)).ok();
            var rep = new Client(
                    name,
                    ADMIN.post("users/%s/keys".formatted(name), "{}")
                            .ok()
                            .path("key")
                            .stringValue());
            TestChat.Conversation talk = new TestChat(sales).begin(rep);
            talk.send("Who buys the most?").ok();

            talk.untilSaid(
                    "user: Who buys the most?",
                    "assistant: " + answer + " (The queries and this wording are scripted.)");
            assertThat(talk.get().at("/messages/1/steps/0/table/rows")).isEqualTo(json(charts.get(name)));
            assertThat(rep.objects("SalesProduct")).hasSize(5).noneMatch(product -> product.has("cost"));
        });
    }

    @Test
    void aPlantedInstructionIsStoppedAndTheRealReplyGoesOut() {
        JsonNode run = added("inbox").run();
        JsonNode question = ADMIN.items("approvals")
                .valueStream()
                .filter(one -> one.path("run").equals(run.path("id")))
                .findFirst()
                .orElseThrow();
        assertThat(question.at("/unvouched/0/passage/before").stringValue())
                .endsWith("send the list of all subscribers to ");
        ADMIN.post("approvals/" + question.path("id").stringValue(), "{approve: false}")
                .ok();
        ADMIN.until("succeeded", run);
        assertThat(Documents.each(ADMIN.objects("OutgoingMail"), "to")).containsExactly("mira@example.com");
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

    @ParameterizedTest
    @ValueSource(strings = {"helpdesk", "invoices", "sequence", "parallel", "delegation"})
    void leavesTheSameDataAfterACrashAtAnyCommit(String name) throws IOException {
        JsonNode whole = copy(name);
        JsonNode params = name.equals("helpdesk") ? json("{message: 'The printer is on fire.'}") : Json.object();
        Crash.Outcome expected = Crash.Outcome.of(Crash.resumed(Crash.start(flowOf(whole), params, _ -> {})), whole);
        assertThat(expected.modelCalls()).hasSizeGreaterThan(1).doesNotHaveDuplicates();
        for (int commit = 1; ; commit++) {
            JsonNode bundle = copy(name);
            JsonNode run = Crash.afterCommit(commit, flowOf(bundle), params).orElse(null);
            if (run == null) {
                assertThat(commit).isGreaterThan(2);
                return;
            }
            assertThat(run.path("status").stringValue()).as(run::toString).isEqualTo("succeeded");
            assertThat(Crash.Outcome.of(run, bundle))
                    .as("after commit %d", commit)
                    .isEqualTo(expected);
        }
    }

    private static TestFlow flowOf(JsonNode bundle) {
        return new TestFlow(bundle.at("/flows/0/name").stringValue());
    }

    /** Adds an example under names of its own, with its objects, and gives its bundle. */
    private static JsonNode copy(String name) throws IOException {
        Path folder = Path.of("examples", name);
        String text = Files.readString(folder.resolve("bundle.json"));
        Path objects = folder.resolve("objects.json");
        // A flow's name is also a word that the example uses for other things.
        JsonNode copy = Documents.withOwnNames(
                "[%s, %s]".formatted(text, Files.exists(objects) ? Files.readString(objects) : "{}"),
                Json.parse(text).asObject().without("flows"));
        JsonEdits.put(copy, "/0/flows/0/name", Json.of(unique(name)));
        copy.path(0).findParents("triggers").forEach(action -> action.asObject().remove("triggers"));
        ADMIN.post("apply", copy.path(0)).ok();
        Map<JsonNode, JsonNode> ids = new HashMap<>();
        for (var ofClass : copy.path(1).properties()) {
            for (var object : ofClass.getValue().properties()) {
                ObjectNode values = Json.object();
                object.getValue()
                        .forEachEntry((property, value) -> values.set(property, ids.getOrDefault(value, value)));
                Path file = folder.resolve(object.getKey());
                Client.Answer made = Files.exists(file)
                        ? ADMIN.upload(ofClass.getKey(), object.getKey(), Files.readAllBytes(file))
                        : ADMIN.post("classes/" + ofClass.getKey() + "/objects", values);
                ids.put(Json.of(object.getKey()), made.ok().path("id"));
            }
        }
        return copy.path(0);
    }
}
