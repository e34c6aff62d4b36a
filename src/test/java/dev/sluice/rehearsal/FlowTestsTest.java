package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FlowTestsTest {
    private final TicketClosingFlow closing = TicketClosingFlow.ofThree();
    private final FinishedRun run = FinishedRun.of(closing.flow().run());
    private final String flow = "flows/" + closing.flow().name();

    private List<String> passed() {
        return each(ADMIN.post(flow + "/tests/run", null).ok().path("items"), "passed");
    }

    @Test
    void aTestGuardsPublishingUntilItIsRecordedAgain() {
        assertThat(run.keepAs("closes all").at("/warnings/0/message").stringValue())
                .contains(closing.tickets() + ".email");
        assertThat(passed()).containsExactly("true");
        closing.flow().edit("nodes/0/task", Json.of("Close them politely."));
        assertThat(passed()).containsExactly("false");
        assertThat(ADMIN.post(flow + "/publish", null).refused(409)).contains("fails its test \"closes all\"");
        assertThat(closing.model().requests()).hasSize(3);

        ADMIN.post(flow + "/tests/closes%20all/record", null).ok();
        assertThat(closing.model().requests()).hasSize(6);
        assertThat(closing.sent()).containsExactly(1, 1);
        assertThat(closing.statuses()).hasSize(4);
        ADMIN.post(flow + "/publish", null).ok();
    }

    private JsonNode liveTests() {
        return ADMIN.get("export")
                .ok()
                .path("flows")
                .valueStream()
                .filter(one ->
                        one.path("name").stringValue().equals(closing.flow().name()))
                .findFirst()
                .orElseThrow()
                .path("tests");
    }

    @Test
    void aRecordingOfTheDraftGoesLiveOnlyWithIt() {
        run.keepAs("closes");
        JsonNode before = liveTests();
        JsonNode original = ADMIN.get(flow + "/export").ok();
        closing.flow().edit("nodes/0/task", Json.of("Close them politely."));
        assertThat(ADMIN.post(flow + "/tests/closes/record", null)
                        .ok()
                        .path("draft")
                        .booleanValue())
                .isTrue();
        JsonNode edited = ADMIN.get(flow + "/export").ok();
        assertThat(liveTests()).isEqualTo(before).isNotEqualTo(edited.at("/flows/0/tests"));

        ADMIN.post(flow + "/publish", null).ok();
        assertThat(liveTests()).isEqualTo(edited.at("/flows/0/tests"));

        ADMIN.post("apply?publish=false", original).ok();
        assertThat(liveTests()).isEqualTo(edited.at("/flows/0/tests"));
        assertThat(passed()).containsExactly("true");
        ADMIN.post(flow + "/publish", null).ok();
        assertThat(liveTests()).isEqualTo(before);
    }

    @Test
    void erasingARunDeletesItsTestThatCameBackInABundle() {
        run.keepAs("closes");
        JsonNode exported = ADMIN.get(flow + "/export").ok();
        ADMIN.send("DELETE", flow + "/tests/closes", null).ok();
        ADMIN.post("apply", exported).ok();
        assertThat(passed()).containsExactly("true");

        run.post("erase").ok();
        assertThat(ADMIN.items(flow + "/tests")).isEmpty();
    }

    @Test
    void forcePublishesAndIsAudited() {
        run.keepAs("closes");
        closing.flow().edit("nodes/0/task", Json.of("Other."));
        assertThat(ADMIN.post(flow + "/publish?force=true", null)
                        .ok()
                        .path("warnings")
                        .toString())
                .contains("fails its test");
        assertThat(each(ADMIN.items("audit?search=" + closing.flow().name()), "action"))
                .contains("tests.overridden");
    }

    @Test
    void testsTravelWithAnExportAndStayWhereABundleIsSilent() {
        run.keepAs("closes");
        JsonNode exported = ADMIN.get(flow + "/export").ok();
        ADMIN.send("DELETE", flow, null).ok();
        ADMIN.post("apply", exported).ok();
        assertThat(passed()).containsExactly("true");

        JsonNode recording = exported.at("/flows/0/tests/0/recording");
        recording.asObject().remove("order");
        assertThat(ADMIN.post("apply", exported).refused(422)).contains("lacks order");
        exported.at("/flows/0").asObject().remove("tests");
        ADMIN.post("apply", exported).ok();
        assertThat(passed()).containsExactly("true");
        exported.at("/flows/0").asObject().putArray("tests");
        assertThat(ADMIN.post("apply", exported).ok().at("/warnings/0/message").stringValue())
                .contains("keeps", "closes")
                .doesNotContain("  ");
        ADMIN.post("apply?publish=false&drop=true", exported).ok();
        assertThat(passed()).containsExactly("true");
        assertThat(ADMIN.post("apply?drop=true", exported)
                        .ok()
                        .at("/warnings/0/message")
                        .stringValue())
                .contains("deletes", "closes");
        assertThat(passed()).isEmpty();
    }

    @Test
    void aViewerGetsNoneOfTheirDataAndErasingTheRunDeletesItsTest() {
        run.keepAs("closes");
        String role = unique("viewers");
        ADMIN.send("PATCH", flow + "/sharing", json("{viewers: ['%s']}", role)).ok();
        assertThat(App.user("builder", role).get(flow + "/export").ok().toString())
                .doesNotContain("ada@example.com");
        assertThat(ADMIN.get(flow + "/export").text()).contains("ada@example.com");
        run.post("erase").ok();
        assertThat(ADMIN.items(flow + "/tests")).isEmpty();
    }

    @Test
    void aTestNeedsAFreeNameAndARunOfItsFlow() {
        run.keepAs("closes");
        BiFunction<String, String, Client.Answer> keep =
                (name, from) -> ADMIN.post(flow + "/tests", json("{name: '%s', fromRun: '%s'}", name, from));
        assertThat(keep.apply("closes", run.id()).refused(409)).contains("already has a test");
        assertThat(keep.apply("a/b", run.id()).refused(422)).contains("1 to 100 characters");
        assertThat(keep.apply("other", FinishedRun.of(App.flow("{}").run()).id())
                        .refused(422))
                .contains("That is a run of");
    }

    @Test
    void erasingARunDeletesTheTestThatWasRecordedAgainFromIt() {
        run.keepAs("closes");
        String editors = unique("editors");
        ADMIN.send("PATCH", flow + "/sharing", json("{editors: ['%s']}", editors))
                .ok();
        ADMIN.send("PATCH", "classes/" + closing.tickets() + "/sharing", json("{editors: ['%s']}", editors))
                .ok();
        App.user("builder", editors, TicketClosingFlow.TEAM)
                .post(flow + "/tests/closes/record", null)
                .ok();

        run.post("erase").ok();

        assertThat(ADMIN.items(flow + "/tests")).isEmpty();
    }
}
