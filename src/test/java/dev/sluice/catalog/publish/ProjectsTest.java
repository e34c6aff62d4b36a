package dev.sluice.catalog.publish;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.TestProject.changesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestProject;
import dev.sluice.trigger.TriggerRegistry;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ProjectsTest {
    private final TestProject project = new TestProject();
    private final TestFlow kept = new TestFlow(unique("kept"));
    private final TestFlow gone = new TestFlow(unique("gone"));

    private static JsonNode plain(TestFlow flow) {
        return flow.document(json("{}"));
    }

    private static Client.Answer move(Client by, TestFlow flow, @Nullable String project) {
        return by.send(
                "PUT", "flows/%s/project".formatted(flow.name()), Json.object().put("project", project));
    }

    @Test
    void aFlowThatIsNoLongerListedStopsKeepsItsRunsAndComesBack() {
        String account = App.account();
        JsonNode served = gone.document(json("""
                {runBy: ['%1$s'], triggers: [{type: 'schedule', cron: '0 2 1 1 *', runAs: '%1$s'}, {type: 'http', path: '%2$s', auth: {type: 'key'}}]}""", account, gone.name()));
        TestFlow other = App.flow("{}");
        project.apply(plain(kept), served);
        Clocks.tick(gone);
        gone.untilRuns("succeeded");
        Clocks.makeDue(gone, Duration.ofHours(-1));

        JsonNode applied = project.apply(plain(kept));
        assertThat(changesIn(applied)).containsExactly("retire " + gone.name());
        assertThat(each(applied.path("losses"), "kind")).containsExactly("automation", "endpoint");
        ADMIN.post(gone.runs(), "{}").is(404);
        ADMIN.post("/hooks/" + gone.name(), "{}").is(404);
        assertThat(ADMIN.items("automations?flow=" + gone.name())).isEmpty();
        assertThat(App.bean(TriggerRegistry.class).all())
                .noneMatch(active -> active.context().flow().name().equals(gone.name()));
        assertThat(gone.allRuns()).hasSize(1);
        other.result();
        assertThat(changesIn(project.apply(plain(kept)))).isEmpty();
        assertThat(each(project.export().path("flows"), "name")).containsExactly(kept.name());

        JsonNode back = project.apply(plain(kept), served);
        assertThat(changesIn(back)).containsExactly("restore " + gone.name());
        assertThat(back.path("warnings")).isEmpty();
        assertThat(gone.run().path("version").intValue()).isEqualTo(2);
        ADMIN.post("/hooks/" + gone.name(), "{}").ok();
        assertThat(gone.automation().path("nextAt").stringValue()).contains("-01-01T");

        gone.make("paused").ok();
        project.apply(plain(kept));
        project.apply(plain(kept), served);
        assertThat(gone.automation().path("state").stringValue()).isEqualTo("paused");
    }

    @Test
    void aRunThatWaitsEndsAfterItsFlowIsRetired() {
        project.apply(plain(kept), gone.document(json("{nodes: [{id: 'ask', type: 'approval', message: 'Go?'}]}")));
        JsonNode run = gone.run();
        project.apply(plain(kept));

        ADMIN.post(
                        "approvals/"
                                + ADMIN.events(run, "approval.requested")
                                        .getFirst()
                                        .path("id")
                                        .stringValue(),
                        "{approve: true}")
                .ok();
        ADMIN.until("succeeded", run);
    }

    @Test
    void aConversationIsKeptAndGoesOnWhenItsChatIsBack() {
        TestChat chat = TestChat.of(FakeModel.that(FakeTurn.says("Hello.")));
        TestChat.Conversation talk = chat.begin(ADMIN);
        talk.send("Hi").ok();
        talk.untilSaid("user: Hi", "assistant: Hello.");
        move(ADMIN, chat.flow(), project.name()).is(204);
        JsonNode exported = project.export();

        project.apply(plain(kept));
        ADMIN.post("chats/%s/conversations".formatted(chat.name()), "{}").is(404);
        assertThat(talk.said()).hasSize(2);
        assertThat(talk.send("Still there?").status()).isBetween(400, 499);

        ADMIN.post("apply", exported).ok();
        talk.send("Again").ok();
        talk.untilSaid("user: Hi", "assistant: Hello.", "user: Again", "assistant: Hello.");
    }

    @Test
    void aFlowThatAnotherStillCallsIsNotRetired() {
        project.apply(plain(kept), plain(gone));
        TestFlow caller = App.flow("{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}", gone.name());

        assertThat(ADMIN.post("apply?force=true", project.bundle(plain(kept))).refused(409))
                .contains(caller.name(), "would no longer work");
        caller.result();
    }

    @Test
    void aFlowHasOneProjectUntilItIsMovedOrRetired() {
        var other = new TestProject();
        ADMIN.apply("flows", plain(gone)).ok();
        assertThat(project.apply(plain(kept), plain(gone)).toString()).contains("/project");

        assertThat(ADMIN.post("apply?force=true", other.bundle(plain(gone))).refused(409))
                .contains("belongs to the project " + project.name());
        move(ADMIN, gone, other.name()).is(204);
        assertThat(changesIn(project.apply(plain(kept)))).isEmpty();
        gone.result();
        ADMIN.post("apply?force=true", other.bundle()).ok();
        assertThat(changesIn(project.apply(plain(kept), plain(gone)))).containsExactly("restore " + gone.name());
        assertThat(move(ADMIN, gone, project.name().toUpperCase(Locale.ROOT)).refused(422))
                .contains("already a project");
    }

    @Test
    void onlyEditorsRetireAndNobodyJoinsOrExportsWhatIsNotTheirs() {
        Client builder = App.user("builder");
        Client stranger = App.user("builder");
        builder.post("apply", project.bundle(plain(kept))).ok();
        project.apply(plain(kept), plain(gone));
        var theirs = new TestFlow(unique("theirs"));
        stranger.apply("flows", plain(theirs)).ok();

        assertThat(builder.post("apply", project.bundle(plain(kept))).is(403).toString())
                .doesNotContain(gone.name());
        builder.get("export?project=" + project.name()).is(403);
        builder.post("projects/%s/rollback".formatted(project.name()), null).is(403);
        stranger.post("apply", project.bundle(plain(theirs))).is(403);
        move(stranger, theirs, project.name()).is(403);
        stranger.get("projects/%s/applies".formatted(project.name())).is(404);
        assertThat(each(stranger.items("projects"), "name")).doesNotContain(project.name());
        gone.result();
    }

    @Test
    void draftsAndTheExportOfOneFlowRetireNothing() {
        project.apply(plain(kept), plain(gone));
        var drafted = new TestFlow(unique("drafted"));

        ADMIN.post("apply?publish=false", project.bundle(plain(drafted))).ok();
        ADMIN.post("apply", ADMIN.get("flows/%s/export".formatted(kept.name())).ok())
                .ok();
        gone.result();
        assertThat(project.applies()).hasSize(1);
        assertThat(each(
                        ADMIN.get("export?drafts=true&project=" + project.name())
                                .ok()
                                .path("flows"),
                        "name"))
                .containsExactly(drafted.name(), gone.name(), kept.name());
    }

    @Test
    void aBundleOfNoFlowsRetiresNothingUnlessForced() {
        project.apply(plain(kept));
        assertThat(ADMIN.post("apply", project.bundle().without("flows")).refused(409))
                .contains("lists no flow");
        kept.result();
        assertThat(changesIn(ADMIN.post("apply?force=true", project.bundle()).ok()))
                .containsExactly("retire " + kept.name());
    }

    @Test
    void theHistoryNamesOnlyItsOwnFlowsAndGoesToNoStranger() {
        Client builder = App.user("builder");
        builder.post("apply", project.bundle(plain(gone))).ok();
        TestFlow caller = App.flow("{nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}", gone.name());
        JsonNode renamed = project.apply(plain(kept).asObject().put("renamedFrom", gone.name()));
        assertThat(changesIn(renamed)).contains("update " + caller.name());
        assertThat(changesIn(project.applies().path(0))).containsExactly("update " + kept.name());

        move(builder, kept, null).is(204);
        Client stranger = App.user("builder");
        stranger.post("apply", project.bundle(plain(gone))).is(403);
        stranger.apply("flows", plain(gone)).ok();
        move(stranger, gone, project.name()).is(403);
        move(builder, kept, project.name()).is(204);
    }

    @Test
    void onlyAProjectsExportHasFormerNamesAndNotThoseInUse() {
        String things = unique("Thing");
        ADMIN.post(
                        "apply",
                        project.bundle(plain(gone))
                                .set(
                                        "classes",
                                        json("[{name: '%s', properties: [{name: 'a', type: 'string'}]}]", things)))
                .ok();
        ADMIN.send("PATCH", "flows/" + gone.name(), json("{name: '%s'}", kept.name()))
                .is(204);
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%1$sB', renamedFrom: '%1$s', properties: [{name: 'b', renamedFrom: 'a', type: 'string'}]}",
                                things))
                .ok();
        ADMIN.apply("classes", json("{name: '%sB', properties: [{name: 'b', type: 'string', unique: true}]}", things))
                .ok();

        assertThat(project.export().findValuesAsString("renamedFrom"))
                .containsExactlyInAnyOrder(gone.name(), things, "a");
        assertThat(changesIn(ADMIN.post("apply", project.export()).ok())).isEmpty();
        assertThat(ADMIN.get("flows/%s/export".formatted(kept.name())).text()).doesNotContain("renamedFrom");

        ADMIN.apply("flows", plain(gone)).ok();
        assertThat(project.export().at("/flows/0").has("renamedFrom")).isFalse();
    }
}
