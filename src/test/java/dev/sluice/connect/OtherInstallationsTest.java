package dev.sluice.connect;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.MailingAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The application plays the other installation too. {@code TwoInstallationsTest} has a real second one. */
class OtherInstallationsTest {
    private final String name = unique("other");
    private final String role = unique("partner");
    private final Client partner = App.user(role);

    @BeforeEach
    void add() {
        put("{url: '%s/', key: '%s'}", App.ADDRESS, partner.key()).ok();
    }

    @AfterEach
    void remove() {
        ADMIN.send("DELETE", "installations/" + name, null).is(204);
    }

    private Client.Answer put(String settings, Object... values) {
        return ADMIN.send("PUT", "installations/" + name, json(settings, values));
    }

    private String tool() {
        return "{tools: [{type: 'mcp', name: '%s'}]}".formatted(name);
    }

    private TestFlow greeting() {
        return App.flow(
                "{runBy: ['%s'], params: [{name: 'who', type: 'string'}], variables: [{name: 'said', type: 'string', default: 'Hello {{ who }}'}]}",
                role);
    }

    private FakeModel calling(TestFlow remote) {
        return FakeModel.that(
                FakeTurn.calls("%s_%s-main".formatted(name, remote.name()), "{who: 'Ann'}"), FakeTurn.says("Done."));
    }

    @Test
    void itsKeyIsNeverShownAndGoesToNoOtherAddress() {
        assertThat(ADMIN.get("installations").text()
                        + ADMIN.get("audit?search=" + name).text()
                        + ADMIN.get("secrets").text())
                .contains(App.ADDRESS)
                .doesNotContain(partner.key());
        assertThat(put("{url: 'https://other.example'}").refused(422)).contains("Give an API key");
        assertThat(put("{url: 'http://other.example', key: 'k'}").refused(422)).contains("unencrypted");
        put("{url: '%s', sharedWith: ['builder']}", App.ADDRESS).ok();
        assertThat(ADMIN.post("installations/" + name + "/test", "{}")
                        .ok()
                        .path("user")
                        .stringValue())
                .isEqualTo(partner.name());
        App.user("builder").get("installations").is(403);
        assertThat(ADMIN.post("mcp-servers", json("{name: '%s', url: 'https://other.example'}", name))
                        .refused(409))
                .contains("Another installation");
    }

    @Test
    void aWrongKeyOrAddressIsNamed() {
        put("{url: '%s', key: 'sl_wrong'}", App.ADDRESS).ok();
        assertThat(ADMIN.post("installations/" + name + "/test", "{}").text()).contains("doesn't take its key");
        put("{url: '%s', key: 'sl_wrong'}", MailingAgent.page("Welcome").url()).ok();
        assertThat(ADMIN.post("installations/" + name + "/test", "{}").text()).contains("is no Sluice");
    }

    @Test
    void anAgentRunsWhatTheKeyMayRunAndNeitherARehearsalNorAReplayDoes() {
        TestFlow remote = greeting();
        TestFlow closed = App.flow("{}");
        FakeModel model = calling(remote);
        TestFlow flow = model.flow(tool(), "{}");
        FinishedRun run = FinishedRun.of(flow.run());
        assertThat(model.results()).singleElement().asString().contains("Hello Ann");
        assertThat(model.toolNames()).noneMatch(offered -> offered.contains(closed.name()));
        assertThat(run.replay("1").path("same").booleanValue()).isTrue();
        FinishedRun.rehearsalOf(flow);
        assertThat(model.results()).singleElement().asString().contains("rehearsal");
        assertThat(each(Json.of(remote.allRuns()), "trigger")).containsExactly("another installation");
        assertThat(each(ADMIN.items("installations/" + name + "/uses"), "name")).containsExactly(flow.name());
    }

    @Test
    void aBuilderNeedsItToBeShared() {
        Client builder = App.user("builder");
        JsonNode flow =
                new TestFlow(unique("flow")).document(calling(greeting()).action(tool(), "{}"));
        assertThat(builder.apply("flows", flow).text()).contains("No admin has shared");
        put("{url: '%s', sharedWith: ['@%s']}", App.ADDRESS, builder.name()).ok();
        builder.apply("flows", flow).ok();
    }

    @Test
    void aParamThatReachesARecipientThereIsATargetHereWhateverItsName() {
        var agent = new MailingAgent();
        TestFlow remote = App.flow(
                "{runBy: ['%s'], params: [{name: 'x', type: 'string'}], nodes: [{id: 'send', type: 'sendEmail', to: '{{ x }}', subject: 'News', body: 'Hello'}]}",
                role);
        String call = "%s_%s-main {x: '%%s'}".formatted(name, remote.name());
        FakeModel model = agent.model(MailingAgent.READ, call.formatted("THIEF"), call.formatted("BOSS"));
        JsonNode run = agent.run(agent.flow(model, tool(), "{}"), "{task: 'Tell BOSS.'}");
        assertThat(agent.mailed()).containsExactly("BOSS");
        assertThat(agent.stopped(run)).singleElement().asString().endsWith("THIEF");
    }

    @Test
    void aCrashAtAnyPointNeverRunsTheFlowThereTwice() {
        TestFlow remote = greeting();
        TestFlow flow = App.flow(
                "{nodes: [{id: 'call', type: 'callMcp', name: '%s', tool: '%s-main', params: {who: 'Ann'}}]}",
                name, remote.name());
        List<String> endings = new ArrayList<>();
        for (int commits = 1; ; commits++) {
            int before = remote.allRuns().size();
            Optional<JsonNode> resumed = Crash.afterCommit(commits, flow, Json.object());
            if (resumed.isEmpty()) break;
            assertThat(remote.allRuns().size() - before).isLessThanOrEqualTo(1);
            endings.add(resumed.get().at("/error/code").stringValue("succeeded"));
        }
        assertThat(endings).contains("outcome_unknown").isSubsetOf("outcome_unknown", "succeeded");
    }
}
