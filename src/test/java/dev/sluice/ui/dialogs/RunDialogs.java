package dev.sluice.ui.dialogs;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.ui.dialogs.DialogSteps.audited;
import static dev.sluice.ui.dialogs.DialogSteps.count;

import dev.sluice.testing.App;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import java.util.List;
import java.util.function.BiConsumer;

/** The dialogs of runs, evaluations, automations and conversations. */
final class RunDialogs {
    private RunDialogs() {}

    private static final String RUN = "runs?run=";

    static final List<DialogRow> ALL = List.of(
            new DialogRow(
                    "ReplayDialog",
                    "replay",
                    it -> it.open(RUN + runOf(logging()))
                            .press("Replay")
                            .sees("does the same")
                            .closes()),
            new DialogRow("KeepAsTestDialog", "keep", it -> {
                TestFlow flow = logging();
                it.open(RUN + runOf(flow))
                        .press("Keep as test")
                        .actsOnce("Keep", count("flows/%s/tests".formatted(flow.name())));
            }),
            new DialogRow("RunHeader", "erase", it -> {
                String run = runOf(logging());
                it.open(RUN + run).press("Erase its content").actsOnce("Erase", audited(run));
            }),
            new DialogRow("RunHeader", "run-again", it -> {
                TestFlow flow = App.triggered(
                        App.account(),
                        "{type: 'schedule', cron: '0 3 1 1 *'}",
                        "{nodes: [{id: 'no', type: 'throw', message: 'No'}]}");
                Clocks.tick(flow);
                it.open(RUN + flow.untilRuns("failed").getFirst().path("id").stringValue())
                        .press("Run again")
                        .actsOnce("Run", () -> flow.allRuns().size());
            }),
            new DialogRow("RunHeader", "continue", it -> {
                TestFlow flow = App.flow("{nodes: [{id: 'no', type: 'throw', message: 'No'}]}");
                it.open(RUN + runOf(flow))
                        .press("Continue")
                        .actsOnce("Continue", () -> flow.allRuns().size());
            }),
            new DialogRow("PinButtons", "result", it -> {
                TestFlow flow = App.flow(
                        "{variables: [{name: 'v', type: 'json'}], nodes: [{id: 'set', type: 'setVariable', variable: 'v', value: {a: [1]}}]}");
                runOf(flow);
                it.open("flows/%s?action=main&node=set".formatted(flow.name()))
                        .press("Edit result")
                        .actsOnce(
                                "Pin",
                                () -> it.screen
                                        .user()
                                        .items("flows/%s/pins".formatted(flow.name()))
                                        .size());
            }),
            new DialogRow("ForkDialog", "fork", it -> {
                String run = runOf(TicketClosingFlow.ofThree().flow());
                it.open(RUN + run)
                        .screen
                        .page
                        .locator(".step")
                        .getByText("Iteration 2")
                        .click();
                it.press("Fork from here").actsOnce("Fork", count("runs?parent=" + run));
            }),
            new DialogRow("UndoDialog", "undo", it -> {
                String run = runOf(TicketClosingFlow.ofThree().flow());
                it.open(RUN + run).press("Undo").actsOnce("Undo", audited(run));
            }),
            new DialogRow("UndoDialog", "spared", it -> {
                TicketClosingFlow closing = TicketClosingFlow.ofThree();
                String run = runOf(closing.flow());
                closing.edit(1, "{status: 'urgent'}");
                it.open(RUN + run)
                        .press("Undo")
                        .sees("What the run did")
                        .press("Undo")
                        .sees("spared these")
                        .closes();
            }),
            new DialogRow(
                    "CaseDialog",
                    "case",
                    it -> newEvaluation(it, logging())
                            .actsOnce(
                                    "Keep the case",
                                    () -> it.screen
                                            .page
                                            .locator("vaadin-dialog .entry")
                                            .count())),
            new DialogRow("EvaluationDialog", "start", it -> {
                TestFlow flow = logging();
                newEvaluation(it, flow)
                        .press("Keep the case")
                        .actsOnce("Start", count("flows/%s/evaluations".formatted(flow.name())));
            }),
            new DialogRow("AutomationRow", "archive", it -> {
                TestFlow flow = App.triggered(App.account(), "{type: 'schedule', at: '2099-07-01T00:00:00Z'}", "{}");
                it.open("automations?flow=" + flow.name())
                        .press("More for", flow.name())
                        .click("Archive")
                        .actsOnce("Archive", audited(flow.name()));
            }),
            new DialogRow("AutomationRow", "turn on", it -> {
                String robot = App.account();
                String things = App.objectClass("{permissions: [{role: '%s', operations: ['read']}]}".formatted(robot));
                TestFlow flow = App.triggered(robot, "{type: 'dataChange', class: '%s'}".formatted(things), "{}");
                flow.make("paused").ok();
                ADMIN.post("classes/%s/objects".formatted(things), "{}").ok();
                it.open("automations?flow=" + flow.name()).press("Resume").actsOnce("Turn on", audited(flow.name()));
            }),
            conversation(
                    "share",
                    (it, _) -> it.press("Share")
                            .press("Make a link")
                            .sees("Revoke the link")
                            .closes()),
            conversation(
                    "delete",
                    (it, talk) -> it.press("Delete")
                            .actsOnce(
                                    "Delete",
                                    () -> talk.owner().items("conversations").size())),
            conversation(
                    "rename",
                    (it, talk) -> it.press("Rename")
                            .fill("Title", "Ours!")
                            .refusesAfter(
                                    "Rename",
                                    () -> talk.owner()
                                            .send("PATCH", talk.path(), "{title: 'Ours'}")
                                            .ok(),
                                    talk::get)
                            .press("Load their version")
                            .sees("as you had it")
                            .fill("Title", "Ours!")
                            .actsOnce(
                                    "Rename",
                                    () -> talk.get().path("title").stringValue().length())));

    private static TestFlow logging() {
        return App.flow("{nodes: [{id: 'say', type: 'log', message: 'Hello'}]}");
    }

    private static String runOf(TestFlow flow) {
        return FinishedRun.of(flow.run()).id();
    }

    private static DialogSteps newEvaluation(DialogSteps it, TestFlow flow) {
        return it.open("flows/%s/evaluations".formatted(flow.name()))
                .press("New evaluation")
                .press("Add a case");
    }

    private static DialogRow conversation(String name, BiConsumer<DialogSteps, TestChat.Conversation> steps) {
        return new DialogRow("ConversationActions", name, it -> {
            TestChat.Conversation talk =
                    TestChat.of(FakeModel.that(FakeTurn.says("Hello."))).begin(it.screen.user());
            talk.send("Hi").ok();
            steps.accept(it.open("chats?conversation=" + talk.get().path("id").stringValue()), talk);
        });
    }
}
