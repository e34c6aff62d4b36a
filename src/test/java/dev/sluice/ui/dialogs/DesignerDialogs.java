package dev.sluice.ui.dialogs;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.ui.dialogs.DialogSteps.audited;
import static dev.sluice.ui.dialogs.DialogSteps.count;
import static dev.sluice.ui.dialogs.DialogSteps.revisionOf;

import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.MailingAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

final class DesignerDialogs {
    private DesignerDialogs() {}

    private static final String MENU = "Flow menu";

    static final List<DialogRow> ALL = List.of(
            designer(
                    "ExportDialog",
                    "one flow",
                    (it, _) -> it.menu(MENU, "Export").downloadsOnce().closes()),
            designer("FlowMenu", "rename", (it, flow) -> {
                String name = unique("flow");
                it.menu(MENU, "Rename the flow")
                        .fill("Name", name)
                        .refusesAfter("Rename", () -> change(flow), "flows/%s/draft".formatted(flow.name()));
                it.open("flows/" + flow.name())
                        .menu(MENU, "Rename the flow")
                        .fill("Name", name)
                        .actsOnce(
                                "Rename",
                                () -> ADMIN.get("flows/%s/draft".formatted(name))
                                                        .status()
                                                == 200
                                        ? 1
                                        : 0);
            }),
            designer("ProjectDialogs", "project", (it, flow) -> {
                String name = unique("project");
                it.menu(MENU, "Project")
                        .fill("Project", name)
                        .refusesAfter(
                                "Save",
                                () -> ADMIN.send(
                                                "PUT",
                                                "flows/%s/project".formatted(flow.name()),
                                                Json.object().put("project", unique("project")))
                                        .is(204),
                                "projects");
                it.open("flows/" + flow.name())
                        .menu(MENU, "Project")
                        .fill("Project", name)
                        .actsOnce("Save", audited(name));
            }),
            designer(
                    "FlowMenu",
                    "duplicate",
                    (it, _) -> it.menu(MENU, "Duplicate the flow").actsOnce("Duplicate", count("flows"))),
            designer(
                    "FlowMenu",
                    "delete",
                    (it, flow) -> it.menu(MENU, "Delete the flow").actsOnce("Delete", audited(flow.name()))),
            designer("Command", "keys", (it, _) -> it.menu(MENU, "Keys").closes()),
            designer(
                    "Endpoints",
                    "endpoints",
                    (it, _) -> it.menu(MENU, "Endpoints")
                            .sees("Create a key for me")
                            .closes()),
            designer(
                    "VersionHistory",
                    "versions",
                    (it, _) -> it.menu(MENU, "Versions").closes()),
            designer(
                    "Designer",
                    "add an action",
                    (it, flow) ->
                            it.press("Add an action").fill("Name", "second").actsOnce("Add", revisionOf(flow))),
            designer(
                    "Palette",
                    "add a param",
                    (it, flow) -> it.press("Add param").fill("Name", "second").actsOnce("Add", revisionOf(flow))),
            designer("ClauseEditors", "add a value", (it, flow) -> {
                flow.edit("nodes/0", json("{id: 'set', type: 'http', url: 'https://shop.example'}"));
                it.open("flows/%s?action=main&node=set".formatted(flow.name()))
                        .screen
                        .setting("query")
                        .getByText("Add value")
                        .click();
                it.sees("Add to").fill("Name", "page").actsOnce("Add", revisionOf(flow));
            }),
            designer(
                    "DraftRunDialog",
                    "run",
                    (it, flow) -> it.press("Run")
                            .fill("reason", "why not")
                            .actsOnce("Run", count("runs?flow=" + flow.name()))),
            designer("DraftStatusBar", "problems", (it, flow) -> {
                flow.edit("nodes/0/variable", Json.of("missing"));
                it.open("flows/" + flow.name()).press("1 problem").closes();
            }),
            designer(
                    "DraftStatusBar",
                    "not saved",
                    (it, flow) -> typeOverAChange(it, flow)
                            .press("Not saved. See why")
                            .closes()),
            designer("DesignerView", "leave", (it, flow) -> {
                typeOverAChange(it, flow)
                        .screen
                        .page
                        .getByRole(AriaRole.LINK)
                        .getByText("Approvals")
                        .click();
                it.actsOnce(
                        "Leave",
                        () -> it.screen.page.locator("h1:text-is('Approvals')").count());
            }),
            designer("SaveIndicator", "typed text", (it, flow) -> {
                it.screen.page.route(Pattern.compile("v-r=uidl"), com.microsoft.playwright.Route::abort);
                it.fill("Value", "mine").sees("Saving").screen.page.navigate("about:blank");
                it.screen.page.unrouteAll();
                change(flow);
                it.open("flows/" + flow.name())
                        .sees("Something that you typed was not saved")
                        .closes();
            }),
            designer("PublishDialog", "publish", (it, flow) -> {
                change(flow);
                String versions = "flows/%s/versions".formatted(flow.name());
                it.open("flows/" + flow.name())
                        .press("Publish")
                        .refusesAfter("Publish", () -> flow.edit("nodes/0/value", Json.of("unseen")), versions);
                it.open("flows/" + flow.name()).press("Publish").actsOnce("Publish", count(versions));
            }),
            designer("PublishDialog", "publish tests", (it, flow) -> {
                FinishedRun.of(flow.run()).keepAs("first");
                JsonNode bundle =
                        ADMIN.get("flows/%s/export".formatted(flow.name())).ok();
                JsonEdits.put(bundle, "/flows/0/tests/0/name", Json.of("second"));
                ADMIN.post("apply?publish=false", bundle).ok();
                it.open("flows/" + flow.name())
                        .press("Publish")
                        .actsOnce("Publish", () -> (int) ADMIN.items("flows/%s/tests".formatted(flow.name()))
                                .valueStream()
                                .filter(test -> test.path("draft").booleanValue(false))
                                .count());
            }),
            designer("TestsDialog", "tests", (it, flow) -> {
                FinishedRun.of(flow.run()).keepAs("A ticket is closed and its owner is told");
                it.menu(MENU, "Tests").sees("The draft passes 1 of 1").closes();
            }),
            designer("TestsDialog", "delete", (it, flow) -> {
                FinishedRun.of(flow.run()).keepAs("first");
                it.menu(MENU, "Tests")
                        .press("Delete first")
                        .actsOnce("Delete", count("flows/%s/tests".formatted(flow.name())));
            }),
            new DialogRow(
                    "NodePicker",
                    "add a tool",
                    it -> it.open("flows/" + agent("{}").name())
                            .click("Add tool")
                            .closes()),
            new DialogRow("HttpToolDialog", "add", it -> {
                TestFlow flow = agent("{}");
                it.open("flows/" + flow.name())
                        .click("Add tool")
                        .screen
                        .page
                        .locator("vaadin-dialog")
                        .getByText("HTTP request")
                        .click();
                it.sees("Add an HTTP tool")
                        .fill("Name", "find_order")
                        .fill("Description", "Finds an order.")
                        .fill("URL", "https://shop.example/orders")
                        .actsOnce("Add the tool", revisionOf(flow));
            }),
            new DialogRow("McpToolsDialog", "edit", it -> {
                String shop = FakeMcp.connect(new FakeServer(new FakeMcp()).url(), "{}");
                TestFlow flow = agent("{tools: [{type: 'mcp', name: '%s'}]}".formatted(shop));
                flow.result();
                String lists = "flows/%s/mcp-tools".formatted(flow.name());
                it.open("flows/" + flow.name())
                        .menu(MENU, "MCP tools")
                        .click("find_order")
                        .merges(
                                () -> ADMIN.send(
                                                "PUT",
                                                lists,
                                                json("{server: '%s', allowed: ['find_order', 'who-am-i']}", shop))
                                        .ok(),
                                lists,
                                () -> ADMIN.items(lists).at("/0/allowed").size(),
                                "[\"who-am-i\"]");
            }),
            new DialogRow("TargetMends", "pin", it -> {
                TestFlow flow = mailingFlow(App.objectClass("{properties: [{name: 'email', type: 'string'}]}"));
                it.open("flows/" + flow.name())
                        .press("Publish")
                        .press("Pin \"address\"")
                        .fill("Value", "desk@shop.example")
                        .actsOnce("Pin", revisionOf(flow));
            }),
            new DialogRow("TargetMends", "trust", it -> {
                String customers = App.objectClass("{properties: [{name: 'email', type: 'string'}]}");
                it.open("flows/" + mailingFlow(customers).name())
                        .press("Publish")
                        .press("Trust %s.email".formatted(customers))
                        .actsOnce("Mark as trusted", audited(customers));
            }));

    /** Begins in the designer, with a published flow's first node in the inspector. */
    private static DialogRow designer(String source, String name, BiConsumer<DialogSteps, TestFlow> steps) {
        return new DialogRow(source, name, it -> {
            TestFlow flow = App.flow(
                    "{params: [{name: 'reason', type: 'string'}], variables: [{name: 'out', type: 'json'}], nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: 'first'}]}");
            steps.accept(
                    it.open("flows/%s?action=main&node=set".formatted(flow.name()))
                            .sees("Saved"),
                    flow);
        });
    }

    private static void change(TestFlow flow) {
        flow.edit("nodes/0/value", Json.of("theirs"));
    }

    private static DialogSteps typeOverAChange(DialogSteps it, TestFlow flow) {
        change(flow);
        return it.fill("Value", "mine").sees("Not saved");
    }

    private static TestFlow agent(String settings) {
        return FakeModel.that(FakeTurn.says("Done.")).flow(settings, "{}");
    }

    /** Anyone may call it, and nothing vouches for the address that it mails to. */
    private static TestFlow mailingFlow(String customers) {
        var mailing = new MailingAgent();
        var flow = new TestFlow(unique("inbox"));
        JsonNode main = mailing.model()
                .action(
                        mailing.agent(
                                "{tools: [{type: 'dataSource', dataSource: 'customers', operations: ['query']}]}"),
                        mailing.filled("""
                {runBy: ['ROBOT'], params: [{name: 'task', type: 'string'}], dataSources: [{name: 'customers', class: '%s'}],
                 triggers: [{type: 'http', path: '%s', auth: {type: 'public'}, runAs: 'ROBOT'}]}""".formatted(customers, flow.name())));
        ADMIN.post("flows", flow.document(main, mailing.mailAction())).ok();
        return flow;
    }
}
