package dev.sluice.nodes.agent;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class PendingChangesTest {
    private static final String PERSIST = "{id: 'persist', type: 'persistObjects', dataSources: ['s']}";
    private static final String GUARDED = "approval: 'person'";
    private static final FakeTurn CREATE = calls("create_s", "{name: 'new'}");

    private final String things = App.objectClass(
            "{properties: [{name: 'name', type: 'string'}, {name: 'n', type: 'integer'}, {name: 'pay', type: 'integer', gdpr: 'sensitive'}]}",
            "{name: 'old', n: 100, pay: 7}");
    private final String id = ADMIN.objects(things).at("/0/id").stringValue();

    private List<String> stored() {
        return ADMIN.objects(things)
                .valueStream()
                .map(object -> object.path("name").stringValue() + Json.spliced(object.path("n")))
                .toList();
    }

    private void change(String values) {
        ADMIN.send("PATCH", "classes/%s/objects/%s".formatted(things, id), values)
                .ok();
    }

    private FakeTurn update(String n) {
        return calls("update_s", "{id: '%s', n: %s}".formatted(id, n));
    }

    private FakeTurn changing(String values, FakeTurn then) {
        return FakeTurn.given(_ -> {
            change(values);
            return then;
        });
    }

    private JsonNode action(FakeModel model, String tool, String... later) {
        return json(
                """
                {dataSources: [{name: 's', class: '%s'}], nodes: [
                  {id: 'read', type: 'readObjects', dataSource: 's'},
                  {id: 'agent', type: 'agent', model: '%s', task: 'Work.',
                   tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'update', 'persist']%s}]}%s]}""",
                things,
                model.name(),
                tool.isEmpty() ? "" : ", " + tool,
                Stream.of(later).map(", "::concat).collect(joining()));
    }

    private TestFlow flow(FakeModel model, String tool, String... later) {
        return App.flow(action(model, tool, later));
    }

    private static JsonNode answered(JsonNode run, boolean... answers) {
        for (boolean approve : answers)
            Waits.answer(ADMIN, Waits.forApprovals(ADMIN, run, 1).getFirst(), "{approve: %s}".formatted(approve))
                    .ok();
        JsonNode ended = ADMIN.until("succeeded|failed", run);
        assertThat(ADMIN.post("runs/%s/replay".formatted(run.path("id").stringValue()), "{version: 1}")
                        .ok()
                        .path("difference"))
                .isEqualTo(Json.NULL);
        return ended;
    }

    @Test
    void anAgentIsToldThePresentValueAndOnlySavesOnceItHasStartedFromThat() {
        var model = FakeModel.that(
                update("90"),
                changing("{n: 600, pay: 4711}", calls("persist_s")),
                calls("persist_s"),
                update("590"),
                calls("persist_s"),
                says("Done."));
        JsonNode run = answered(flow(model, "").run());
        assertThat(model.results().subList(1, 3))
                .allMatch(result ->
                        result.contains("conflict") && result.contains("{\"n\":600}") && !result.contains("4711"));
        assertThat(stored()).containsExactly("old590");
        assertThat(run.has("unsaved")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{add: -10}", "{add: '-10'}", "'{\"add\": -10}'"})
    void anAgentCanAdd(String amount) {
        var model = FakeModel.that(update(amount), changing("{n: 600}", calls("persist_s")), says("Done."));
        answered(flow(model, "").run());
        assertThat(stored()).containsExactly("old590");
    }

    @Test
    void addingGetsAroundNeitherARuleNorTheToolsFilter() {
        var ruled = FakeModel.that(update("{add: 450}"), says("Done."));
        flow(ruled, "rules: [{when: \"{{ $call.name == 'update_s' && $call.input.n > 500 }}\", effect: 'block'}]")
                .result();
        assertThat(ruled.results().getFirst()).contains("A rule blocks");
        var bounded = FakeModel.that(update("{add: -60}"), changing("{n: 50}", calls("persist_s")), says("Done."));
        flow(bounded, "filter: [{property: 'n', op: 'gte', value: 0}]").result();
        assertThat(bounded.results().getLast()).contains("outside what this tool may work on");
        assertThat(stored()).containsExactly("old50");
    }

    @Test
    void anApprovalThatHasGoneStaleSaysSoAndSavesNothing() {
        var model = FakeModel.that(update("90"), calls("persist_s"), says("Done."));
        JsonNode run = flow(model, GUARDED).run();
        assertThat(Waits.forApprovals(ADMIN, run, 1).getFirst().path("stale")).isEqualTo(Json.NULL);
        change("{n: 600}");
        JsonNode asked = Waits.forApprovals(ADMIN, run, 1).getFirst();
        assertThat(asked.path("stale").stringValue()).contains("out of date", "the n of");
        assertThat(Waits.answer(ADMIN, asked, "{approve: true}").ok().path("stale"))
                .isEqualTo(asked.path("stale"));
        assertThat(answered(run).path("unsaved").stringValue()).contains("1 changed object");
        assertThat(model.results().getLast()).contains("stale", "600");
        assertThat(stored()).containsExactly("old600");
    }

    @Test
    void nobodyIsAskedAboutWhatIsStaleAlreadyAndAnAmountNeverGoesStale() {
        var model = FakeModel.that(
                update("90"),
                changing("{n: 600}", calls("persist_s")),
                update("{add: -10}"),
                calls("persist_s"),
                says("Done."));
        JsonNode run = flow(model, GUARDED).run();
        assertThat(Waits.forApprovals(ADMIN, run, 1)
                        .getFirst()
                        .at("/changes/0/after/n")
                        .intValue())
                .isEqualTo(590);
        change("{n: 50}");
        assertThat(Waits.forApprovals(ADMIN, run, 1).getFirst().path("stale")).isEqualTo(Json.NULL);
        answered(run, true);
        assertThat(stored()).containsExactly("old40");
    }

    @Test
    void whatWasDeniedIsNotSavedLaterAndTheFlowsOwnChangesAre() {
        var model = FakeModel.that(CREATE, update("90"), calls("persist_s"), says("Done."));
        JsonNode run = flow(
                        model,
                        GUARDED,
                        "{id: 'note', type: 'updateObjects', dataSource: 's', values: {name: 'seen'}}",
                        PERSIST)
                .run();
        assertThat(answered(run, false).path("status").stringValue()).isEqualTo("succeeded");
        assertThat(stored()).containsExactly("seen100");
        assertThat(model.requests()).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "approval: 'person'",
                "highRisk: true",
                "rules: [{when: \"{{ $call.name == 'persist_s' }}\", effect: 'ask'}]"
            })
    void whatWasNeverPutUpIsAskedAboutBeforeALaterNodeSavesIt(String guard) {
        TestFlow flow = flow(FakeModel.that(CREATE, says("Done.")), guard, PERSIST);
        assertThat(answered(flow.run(), false).path("unsaved").stringValue()).contains("1 new object");
        assertThat(stored()).containsExactly("old100");
        assertThat(answered(flow.run(), true).has("unsaved")).isFalse();
        assertThat(stored()).containsExactly("old100", "new");
    }

    @Test
    void theFlowsOwnObjectsAreNoPartOfTheQuestionAtAnAgentsEnd() {
        JsonNode action = action(FakeModel.that(CREATE, says("Done.")), GUARDED, PERSIST);
        action.path("nodes")
                .asArray()
                .insert(1, json("{id: 'own', type: 'createObjects', dataSource: 's', values: {name: 'own'}}"));
        JsonNode run = App.flow(action).run();
        assertThat(Waits.forApprovals(ADMIN, run, 1).getFirst().path("changes")).hasSize(1);
        answered(run, false);
        assertThat(stored()).containsExactly("old100", "own");
    }

    @Test
    void whatWasDeniedCanBeAmendedAndPutUpAgain() {
        var model = FakeModel.that(update("10"), calls("persist_s"), update("95"), calls("persist_s"), says("Done."));
        answered(flow(model, GUARDED).run(), false, true);
        assertThat(stored()).containsExactly("old95");
    }

    @Test
    void neitherACalledActionNorANodeAfterAFailureSavesWhatNeedsApproval() {
        var model =
                FakeModel.that(update("90"), calls("submit", "{s: ['%s']}".formatted(id)), FakeTurn.fails(400, "No."));
        JsonNode main = action(model, GUARDED + "}, {type: 'action', action: 'submit'");
        JsonNode agent = main.path("nodes").asArray().remove(1);
        main.path("nodes")
                .asArray()
                .add(json("{id: 'try', type: 'try', nodes: [%s]}", agent))
                .add(json(PERSIST));
        TestFlow flow = App.flow(
                main,
                json(
                        "{name: 'submit', dataSources: [{name: 's', class: '%s', input: true}], nodes: [%s]}",
                        things, PERSIST));
        assertThat(flow.error()).startsWith("denied:").contains("need approval");
        assertThat(model.results().getLast()).contains("need approval");
        assertThat(stored()).containsExactly("old100");
    }

    @Test
    void anAgentThatForgetsToSaveIsRemindedOnce() {
        var heeds = FakeModel.that(CREATE, says("I have filed it."), calls("persist_s"), says("Filed."));
        assertThat(answered(flow(heeds, "").run()).has("unsaved")).isFalse();
        assertThat(stored()).containsExactly("old100", "new");

        var insists = FakeModel.that(CREATE, says("I have filed it."));
        JsonNode run = answered(flow(insists, "", "{id: 'log', type: 'log', message: '{{ s }}'}")
                .run());
        assertThat(insists.requests()).hasSize(3);
        assertThat(run.path("unsaved").stringValue()).isEqualTo("Unsaved changes: 1 new object in s was not saved.");
        assertThat(each(Json.of(ADMIN.events(run, "warning")), "message"))
                .containsExactly(run.path("unsaved").stringValue());
    }

    @Test
    void nobodyIsRemindedOfWhatIsTakenLaterButASaveThatNeverComesIsReported() {
        var model = FakeModel.that(CREATE, says("Done."));
        assertThat(App.flow(action(model, "").asObject().set("returns", json("['s']")))
                        .run()
                        .has("unsaved"))
                .isFalse();
        assertThat(flow(model, "", PERSIST).run().has("unsaved")).isFalse();
        assertThat(answered(flow(
                                        model,
                                        "",
                                        "{id: 'if', type: 'if', condition: '{{ s.length > 9 }}', then: [%s]}"
                                                .formatted(PERSIST))
                                .run())
                        .has("unsaved"))
                .isTrue();
        assertThat(model.requests()).hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{id: 'again', type: 'readObjects', dataSource: 's'}, " + PERSIST,
                "{id: 'again', type: 'readObjects', dataSource: 's'}, {id: 'end', type: 'end'}",
                "{id: 'if', type: 'if', condition: '{{ s.length > 0 }}', then: []}"
            })
    void neitherANodeAfterAFreshReadNorAConditionTakesTheChanges(String later) {
        var model = FakeModel.that(CREATE, says("I have filed it."), calls("persist_s"), says("Filed."));
        JsonNode action = action(model, "", later);
        if (later.contains("'end'")) action.asObject().set("returns", json("['s']"));
        answered(App.flow(action).run());
        assertThat(stored()).containsExactly("old100", "new");
    }

    @Test
    void aReadThatMayNotHappenOrThatAppendsLeavesTheChangesToALaterNode() {
        var model = FakeModel.that(CREATE, says("Done."));
        JsonNode run = flow(
                        model,
                        "",
                        "{id: 'if', type: 'if', condition: '{{ s.length > 9 }}', then: [{id: 'again', type: 'readObjects', dataSource: 's'}]}",
                        "{id: 'more', type: 'readObjects', dataSource: 's', append: true}",
                        PERSIST)
                .run();
        assertThat(run.has("unsaved")).isFalse();
        assertThat(stored()).containsExactly("old100", "new");
    }

    @Test
    void whatAReadDropsBeforeItIsSavedIsReported() {
        JsonNode run = answered(flow(
                        FakeModel.that(CREATE, says("Done.")),
                        "",
                        "{id: 'if', type: 'if', condition: '{{ s.length > 1 }}', then: [{id: 'again', type: 'readObjects', dataSource: 's'}]}",
                        PERSIST)
                .run());
        assertThat(run.path("unsaved").stringValue()).contains("1 new object");
    }

    @Test
    void whatALaterAgentCouldHaveSavedAndDidNotIsReported() {
        Function<FakeModel, JsonNode> followedBy = second -> answered(flow(
                        FakeModel.that(CREATE, says("I have filed it.")),
                        "",
                        "{id: 'second', type: 'agent', model: '%s', task: 'Check.', tools: [{type: 'dataSource', dataSource: 's', operations: ['persist']}]}"
                                .formatted(second.name()))
                .run());
        assertThat(followedBy
                        .apply(FakeModel.that(says("Fine.")))
                        .path("unsaved")
                        .stringValue(""))
                .contains("1 new object");
        assertThat(followedBy
                        .apply(FakeModel.that(calls("persist_s"), says("Saved.")))
                        .has("unsaved"))
                .isFalse();
        assertThat(stored()).containsExactly("old100", "new");
    }

    @Test
    void aParentIsToldWhatItsWorkerLeftUnsaved() {
        var model = FakeModel.that(
                FakeTurn.reading(request -> !FakeModel.said(request, "tool").isEmpty()
                        ? says("Filed.")
                        : FakeModel.said(request, "user").getFirst().equals("Work.")
                                ? calls("delegate_to", "{agent: 'self', tasks: ['File it.']}")
                                : CREATE));
        JsonNode run = flow(model, "approval: 'none'}, {type: 'delegate', agents: ['self']")
                .run();
        assertThat(model.results().getLast()).contains("was not saved");
        assertThat(run.path("unsaved").stringValue()).contains("1 new object");
    }

    @Test
    void theChatSaysWhatWasNotSaved() {
        var model = FakeModel.that(CREATE, says("I have filed it."));
        String chat = Documents.unique("chat");
        App.flow("""
                {triggers: [{type: 'chat', name: '%s', param: 'text', messages: 'history', auth: {type: 'key'}}], params: [{name: 'text', type: 'string'}],
                 dataSources: [{name: 'history', class: '$Message'}, {name: 's', class: '%s', label: 'Tickets'}],
                 nodes: [{id: 'agent', type: 'agent', model: '%s', task: '{{ text }}', conversation: {messages: 'history', sort: [{property: 'createdAt'}], append: true},
                          tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'persist']}]}]}""", chat, things, model.name());
        String conversation = "conversations/"
                + ADMIN.post("chats/%s/conversations".formatted(chat), "{}")
                        .ok()
                        .path("id")
                        .stringValue();
        JsonNode turn =
                ADMIN.post(conversation + "/messages", "{text: 'File it.'}").ok();
        for (JsonNode messages :
                List.of(turn.path("messages"), ADMIN.get(conversation).ok().path("messages"))) {
            JsonNode last = messages.get(messages.size() - 1);
            assertThat(last.path("content").stringValue())
                    .isEqualTo("Unsaved changes: 1 new object in Tickets was not saved.");
            assertThat(last.path("notice").booleanValue()).isTrue();
        }
        ADMIN.post(conversation + "/messages", "{text: 'Why?'}").ok();
        assertThat(Json.text(model.requests().getLast())).contains("was not saved");
    }

    @Test
    void aCrashAnywhereChangesNothingOfAllThis() {
        TestFlow flow =
                flow(FakeModel.that(update("{add: -1}"), says("Done."), calls("persist_s"), says("Saved.")), "");
        int runs = 1;
        while (Crash.afterCommit(runs, flow, Json.object()).isPresent()) runs++;
        assertThat(runs).isGreaterThan(3);
        assertThat(stored()).containsExactly("old" + (100 - runs));
    }
}
