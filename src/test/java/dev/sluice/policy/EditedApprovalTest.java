package dev.sluice.policy;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.Waits.answer;
import static dev.sluice.testing.Waits.forApprovals;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Mailbox;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import jakarta.mail.MessagingException;
import java.io.IOException;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class EditedApprovalTest {
    private static final String ASKING = """
            {variables: [{name: 'reply', type: 'string', default: 'Draft'}, {name: 'days', label: 'Days off', type: 'integer'}, {name: 'other', type: 'string'}],
             nodes: [{id: 'ask', type: 'approval', message: 'Send “{{ reply }}” today?', edit: ['reply', 'days']%s}]}""";

    private final String role = unique("manager");

    private static String audited(JsonNode run) {
        return String.join(
                "\n",
                each(
                        ADMIN.items(
                                "audit?action=approval&search=" + run.path("id").stringValue()),
                        "detail"));
    }

    @Test
    void aNodesVariablesAreCheckedLikeParams() {
        JsonNode run = App.flow(ASKING, "").run();
        JsonNode asked = forApprovals(ADMIN, run, 1).getFirst();
        assertThat(asked.path("input")).isEqualTo(json("{reply: 'Draft', days: null}"));
        assertThat(asked.at("/editable/1"))
                .isEqualTo(json("{name: 'days', label: 'Days off', type: 'integer', required: true}"));
        assertThat(answer(ADMIN, asked, "{approve: true}").refused(422)).contains("days is required");
        assertThat(each(
                        answer(ADMIN, asked, "{approve: true, values: {days: 'many', other: 'x'}}")
                                .is(422)
                                .path("problems"),
                        "path"))
                .containsExactlyInAnyOrder("/values/days", "/values/other");
        answer(ADMIN, asked, "{approve: true, values: [1]}").is(422);

        answer(ADMIN, asked, "{approve: true, values: {reply: 'Better', days: '3'}}")
                .ok();
        answer(ADMIN, asked, "{approve: true}").is(409);
        JsonNode ended = ADMIN.until("succeeded", run);
        assertThat(ended.path("result")).isEqualTo(json("{reply: 'Better', days: 3, other: null}"));
        assertThat(audited(run))
                .endsWith("changed reply, days; reply from \"Draft\" to \"Better\"; days from null to 3");
        assertThat(FinishedRun.of(ended).replay("1").path("same").booleanValue())
                .isTrue();
        ADMIN.post("runs/%s/erase".formatted(run.path("id").stringValue()), null)
                .ok();
        assertThat(audited(run)).endsWith("changed reply, days");
    }

    @Test
    void theNotificationSaysWhatIsAskedAndItsMailHasNoData() throws IOException, MessagingException {
        Client manager = App.user(role);
        ADMIN.send("PATCH", "users/" + manager.name(), json("{email: 'boss@%s.example'}", role))
                .ok();
        JsonNode run = App.flow(ASKING, ", approvers: ['%s']".formatted(role)).run();
        JsonNode asked = forApprovals(manager, run, 1).getFirst();
        JsonNode told = manager.items("notifications").path(0);
        assertThat(told.path("text").stringValue()).contains("Send “Draft” today?");
        assertThat(told.path("link").stringValue())
                .isEqualTo("approvals?id=" + asked.path("id").stringValue());
        var mail = Awaitility.await()
                .until(() -> Mailbox.at(role + ".example"), got -> !got.isEmpty())
                .getFirst();
        assertThat(mail.getContent().toString()).contains("Send “…” today?").doesNotContain("Draft");

        answer(manager, asked, "{approve: false}").ok();
        ADMIN.until("failed", run);
        ADMIN.post("runs/%s/erase".formatted(run.path("id").stringValue()), null)
                .ok();
        assertThat(manager.items("notifications").toString()).doesNotContain("Draft");
    }

    @Test
    void exactlyTheEditedCallRuns() {
        RefundAgent refunds = RefundAgent.of("{approval: 'person', params: {orderNo: 'A-17'}}", 900);
        JsonNode run = refunds.flow().run();
        JsonNode asked = forApprovals(ADMIN, run, 1).getFirst();
        assertThat(answer(ADMIN, asked, "{approve: true, values: {orderNo: 'B-1'}}")
                        .refused(422))
                .contains("can't be changed");
        answer(ADMIN, asked, "{approve: true, values: {amount: 450}}").ok();
        JsonNode ended = ADMIN.until("succeeded", run);
        assertThat(refunds.paid()).containsExactly(450);
        assertThat(refunds.model().results().getFirst()).contains("changed it", "{\"amount\":450}");
        assertThat(ADMIN.events(run, "tool.finished").getFirst().path("input")).isEqualTo(json("{amount: 450}"));
        assertThat(audited(run)).contains("amount from 900 to 450");
        assertThat(FinishedRun.of(ended).replay("1").path("same").booleanValue())
                .isTrue();
    }

    @Test
    void aRuleBlocksAnEditAndTheApproverIsTold() {
        Client manager = App.user(role);
        RefundAgent refunds = RefundAgent.of("""
                {approval: 'person', approvers: ['%s'], rules: [{effect: 'block', message: 'At most 1000 in all.',
                 when: '{{ $call.input.amount + $call.previous.reduce((sum, one) => sum + one.input.amount, 0) > 1000 }}'}]}""".formatted(role), 300, 400);
        JsonNode run = refunds.flow().run();
        forApprovals(manager, run, 2).parallelStream()
                .forEach(asked -> answer(manager, asked, "{approve: true, values: {amount: 600}}")
                        .ok());
        ADMIN.until("succeeded", run);
        assertThat(refunds.paid()).containsExactly(600);
        assertThat(refunds.model().results()).anyMatch(result -> result.contains("At most 1000 in all."));
        assertThat(each(manager.items("notifications"), "title")).contains("Not carried out: Refund an order");
        assertThat(manager.items("notifications").at("/0/text").stringValue()).contains("At most 1000 in all.");
    }

    @Test
    void thoseWhoHadAgreedAreAskedAgainAndAnEditCanCallForMore() {
        Client manager = App.user(role);
        Client auditor = App.user(role + "audit");
        RefundAgent refunds = RefundAgent.of("{approval: 'person', approvers: ['%s']}".formatted(role), 100);
        ADMIN.post(
                        "rules",
                        json(
                                "{flow: '%s', effect: 'ask', when: '{{ $call.input.amount > 500 }}', approvers: ['%saudit']}",
                                refunds.flow().name(), role))
                .ok();
        JsonNode run = refunds.flow().run();
        answer(manager, forApprovals(manager, run, 1).getFirst(), "{approve: true, values: {amount: 900}}")
                .ok();
        JsonNode second = forApprovals(auditor, run, 1).getFirst();
        assertThat(second.path("input")).isEqualTo(json("{amount: 900}"));
        answer(auditor, second, "{approve: true, values: {amount: 800}}").ok();
        JsonNode third = forApprovals(manager, run, 1).getFirst();
        assertThat(third.path("input")).isEqualTo(json("{amount: 800}"));
        assertThat(refunds.paid()).isEmpty();
        answer(manager, third, "{approve: true}").ok();
        ADMIN.until("succeeded", run);
        assertThat(refunds.paid()).containsExactly(800);
    }

    @Test
    void aVisitorCantEditTheirAgentsCall() {
        FakeServer bank = RefundAgent.newBank();
        String robot = App.account();
        FakeModel model = FakeModel.that(RefundAgent.asking(5), FakeTurn.says("Done."));
        String chat = unique("chat");
        JsonNode main = model.action(
                "{tools: %s}".formatted(RefundAgent.tools("{approval: 'person'}")), """
                {runBy: ['%s'], params: [{name: 'text', type: 'string'}], dataSources: [{name: 'history', class: '$Message'}],
                 triggers: [{type: 'chat', name: '%s', param: 'text', messages: 'history', auth: {type: 'public'}, runAs: '%1$s'}]}""".formatted(robot, chat));
        TestFlow flow = App.flow(main, RefundAgent.action(bank));
        JsonNode conversation =
                App.NOBODY.post("chats/%s/conversations".formatted(chat), "{}").ok();
        var visitor = new Client("visitor", conversation.path("key").stringValue());
        visitor.post(
                        "conversations/%s/messages"
                                .formatted(conversation.path("id").stringValue()),
                        "{text: 'Refund me'}")
                .ok();
        JsonNode asked =
                forApprovals(visitor, flow.untilRuns("waiting").getFirst(), 1).getFirst();
        assertThat(answer(visitor, asked, "{approve: true, values: {amount: 5000}}")
                        .refused(422))
                .contains("Nothing can be changed");
        answer(visitor, asked, "{approve: true, values: {amount: 5}}").ok();
        flow.untilRuns("succeeded");
        assertThat(bank.received().getFirst().json()).isEqualTo(json("{amount: 5}"));
    }

    /** An agent that changes the one stored thing's size, makes another, and saves both. */
    private record Things(String name, FakeModel model, JsonNode run, JsonNode asked) {
        static Things guardedBy(String guard, String beside) {
            String name = App.objectClass(
                    "{properties: [{name: 'name', type: 'string'}, {name: 'size', type: 'integer'}, {name: 'owner', type: 'string'}]}",
                    "{name: 'old', size: 1, owner: 'me'}");
            FakeModel model = FakeModel.that(
                    calls("query_s"),
                    FakeTurn.given(results -> calls(
                            "update_s",
                                    "{id: %s, size: {add: 1}}"
                                            .formatted(json(results.getFirst()).at("/objects/0/id")),
                            "create_s", "{name: 'new', size: 90}",
                            "persist_s", "{}")),
                    FakeTurn.says("Done."));
            JsonNode run = App.flow("""
                    {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'both', type: 'parallel', branches: [
                     [{id: 'agent', type: 'agent', model: '%s', task: 'Work.', tools: [{type: 'dataSource', dataSource: 's', operations: ['query', 'create', 'update', 'persist'],
                       values: {owner: 'me'}, approval: 'person'%s}]}], [%s]]}]}""", name, model.name(), guard, beside).run();
            return new Things(name, model, run, forApprovals(ADMIN, run, 1).getFirst());
        }

        Client.Answer edit(String ofOld, String ofNew) {
            return answer(
                    ADMIN,
                    asked,
                    "{approve: true, values: {%s: %s, %s: %s}}"
                            .formatted(asked.at("/changes/0/id"), ofOld, asked.at("/changes/1/id"), ofNew));
        }

        List<String> stored() {
            return ADMIN.objects(name)
                    .valueStream()
                    .map(one -> one.path("name").stringValue() + " " + one.path("size"))
                    .toList();
        }
    }

    @Test
    void cellsAreSavedAsEditedAndTheRulesCountThemInPlaceOfTheAgents() {
        Things things = Things.guardedBy(
                ", rules: [{effect: 'block', when: '{{ ($call.input.size ?? 0) + $call.previous.reduce((sum, one) => sum + (one.input.size ?? 0), 0) > 100 }}'}]",
                "");
        assertThat(things.edit("{owner: 'you'}", "{}").refused(422)).contains("owner", "can't be changed");
        assertThat(things.edit("{}", "{size: 'big'}").refused(422)).contains("size must be");
        things.edit("{name: 'renamed'}", "{size: 45}").ok();
        JsonNode ended = ADMIN.until("succeeded", things.run());
        assertThat(things.stored()).containsExactly("renamed 2", "new 45");
        assertThat(things.model().results().getLast()).contains("changed it", "\"size\":45");
        assertThat(audited(things.run())).contains("from 90 to 45");
        assertThat(FinishedRun.of(ended).replay("1").path("same").booleanValue())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ", rules: [{effect: 'block', when: '{{ $call.input.size > 100 }}'}]",
                ", filter: [{property: 'size', op: 'lte', value: 100}]"
            })
    void cellsThatTheAgentCouldNotHaveWrittenSaveNothing(String guard) {
        Things things = Things.guardedBy(guard, "");
        things.edit("{}", "{size: 101}").ok();
        ADMIN.until("succeeded", things.run());
        assertThat(things.stored()).containsExactly("old 1");
        assertThat(things.model().results().getLast()).contains("persist_s failed");
    }

    @Test
    void aRowThatWasSavedStillCountsAfterALaterEditOfIt() {
        String things =
                App.objectClass("{properties: [{name: 'name', type: 'string'}, {name: 'size', type: 'integer'}]}");
        FakeModel model = FakeModel.that(
                calls("create_s", "{name: 'a', size: 90}", "persist_s", "{}"),
                FakeTurn.given(results -> calls(
                        "update_s",
                        "{id: %s, name: 'b'}".formatted(json(results.getFirst()).path("id")),
                        "persist_s",
                        "{}")),
                calls("create_s", "{name: 'c', size: 90}"),
                FakeTurn.says("Done."));
        JsonNode run = model.flow("""
                {tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'update', 'persist'], approval: 'person',
                 rules: [{effect: 'block', when: '{{ ($call.input.size ?? 0) + $call.previous.reduce((sum, one) => sum + (one.input.size ?? 0), 0) > 100 }}'}]}]}""", "{dataSources: [{name: 's', class: '%s'}]}".formatted(things))
                .run();
        Waits.approve(ADMIN, run);
        JsonNode second = forApprovals(ADMIN, run, 1).getFirst();
        answer(ADMIN, second, "{approve: true, values: {%s: {name: 'edited'}}}".formatted(second.at("/changes/0/id")))
                .ok();
        ADMIN.until("succeeded", run);
        assertThat(each(ADMIN.objects(things), "name")).containsExactly("edited");
        assertThat(model.results().getLast()).contains("A rule blocks this call");
    }

    @Test
    void rowsThatTheToolCouldNotWriteCantBeEdited() {
        String things = App.objectClass("{properties: [{name: 'price', type: 'integer'}]}");
        FakeModel model = FakeModel.that(calls("persist_s"), FakeTurn.says("Done."));
        JsonNode run = App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'make', type: 'createObjects', dataSource: 's', values: {price: 50}},
                 {id: 'agent', type: 'agent', model: '%s', task: 'Save.', tools: [{type: 'dataSource', dataSource: 's', operations: ['query', 'persist'], approval: 'person'}]}]}""", things, model.name()).run();
        JsonNode asked = forApprovals(ADMIN, run, 1).getFirst();
        assertThat(answer(
                                ADMIN,
                                asked,
                                "{approve: true, values: {%s: {price: 0}}}".formatted(asked.at("/changes/0/id")))
                        .refused(422))
                .contains("Nothing can be changed");
    }

    @Test
    void whatAnotherBranchChangedMeanwhileIsNotSavedUnderAnEdit() {
        Client manager = App.user(role);
        Things things = Things.guardedBy(
                "",
                "{id: 'hold', type: 'approval', message: 'Meddle?', approvers: ['%s']}, {id: 'meddle', type: 'updateObjects', dataSource: 's', values: {name: 'meddled'}}"
                        .formatted(role));
        Waits.approve(manager, things.run());
        Awaitility.await()
                .until(() -> each(Json.of(ADMIN.events(things.run(), "node.finished")), "node")
                        .contains("meddle"));
        things.edit("{}", "{size: 45}").ok();
        JsonNode again = forApprovals(ADMIN, things.run(), 1).getFirst();
        assertThat(again.at("/changes/1/after").toString()).contains("meddled", "45");
        assertThat(things.stored()).containsExactly("old 1");
    }

    @Test
    void manyAreAnsweredAtOnceAndEachIsRefusedByItself() {
        JsonNode run = App.flow("""
                {nodes: [{id: 'each', type: 'forEach', items: [1, 2, 3], concurrency: 3, variables: [{name: 'n', type: 'integer', default: 0}],
                 nodes: [{id: 'ask', type: 'approval', message: '{{ item }}?', edit: ['n']}]}]}""").run();
        List<String> ids = each(Json.of(forApprovals(ADMIN, run, 3)), "id");
        JsonNode outcomes = ADMIN.post(
                        "approvals",
                        "{answers: {'%s': {approve: true}, '%s': {approve: true, values: {n: 'x'}}, '%s': {}, nonsense: {approve: true}}}"
                                .formatted(ids.toArray()))
                .ok();
        assertThat(outcomes.path("answered").propertyNames()).containsExactly(ids.getFirst());
        assertThat(outcomes.path("refused").findValuesAsString("code"))
                .containsExactly("validation", "validation", "not_found");
        assertThat(each(Json.of(Waits.waiting(ADMIN, run)), "id")).hasSameElementsAs(ids.subList(1, 3));
    }
}
