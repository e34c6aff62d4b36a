package dev.sluice.ui;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SavingScreensTest {
    private final String items = App.objectClass(
            "{properties: [{name: 'name', type: 'string'}, {name: 'stock', type: 'integer'}]}",
            "{name: 'Cup', stock: 100}");
    private final String id = ADMIN.objects(items).at("/0/id").stringValue();

    private void setStock(int stock) {
        ADMIN.send(
                        "PATCH",
                        "classes/%s/objects/%s".formatted(items, id),
                        Json.object().put("stock", stock))
                .ok();
    }

    private int stock() {
        return ADMIN.objects(items).at("/0/stock").intValue();
    }

    @Test
    void anEditOnTheDataScreenOverwritesNothingUnseen() {
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/data?class=" + items);
            screen.page.locator("vaadin-grid").getByText("100").dblclick();
            screen.field("stock").fill("90");
            setStock(600);
            screen.keys("Enter");
            screen.sees("someone has changed this stock to 600");
            assertThat(stock()).isEqualTo(600);

            screen.press("Open");
            screen.field("stock").fill("590");
            setStock(50);
            screen.confirm("Save");
            screen.sees("stock is now 50");
            screen.shoot("object-conflict");
            assertThat(stock()).isEqualTo(50);
            screen.confirm("Save over their change");
            screen.sees("590");
            Awaitility.await().until(() -> stock() == 590);
        }
    }

    @Test
    void anUpdateIsMadeToAddInTheDesigner() {
        TestFlow flow = App.flow(
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'take', type: 'updateObjects', dataSource: 's', values: {stock: 1}}]}",
                items);
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/" + flow.name() + "?action=main&node=take");
            screen.choose(screen.setting("values").locator("vaadin-select"), "Add");
            flow.untilDraftHas("nodes/0/values/stock/add", "1");
            screen.field("stock").fill("-1");
            flow.untilDraftHas("nodes/0/values/stock/add", "-1");
            screen.shoot("update-add");
        }
        assertThat(flow.draft().path("problems")).isEmpty();
    }

    @Test
    void anApprovalShowsThatItHasGoneStaleAndTheRunThatNothingWasSaved() {
        String role = Documents.unique("manager");
        Client manager = App.user(role);
        FakeModel model = FakeModel.that(
                calls("query_items"),
                calls("update_items", "{id: '%s', stock: 90}".formatted(id), "persist_items", "{}"),
                says("Done."));
        JsonNode run = model.flow(
                        "{tools: [{type: 'dataSource', dataSource: 'items', operations: ['query', 'update', 'persist'], approval: 'person', approvers: ['%s']}]}"
                                .formatted(role),
                        "{dataSources: [{name: 'items', class: '%s'}]}".formatted(items))
                .run();
        try (Screen screen = Screen.signedIn(manager)) {
            screen.page.navigate("/approvals");
            screen.sees("Save changes to items");
            setStock(600);
            screen.sees("This is out of date");
            screen.shoot("approval-stale");
            screen.press("Approve");
            screen.sees("Nothing was saved");
        }
        ADMIN.until("succeeded", run);
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/runs?run=" + run.path("id").stringValue());
            screen.sees("Unsaved changes: 1 changed object in items was not saved.");
            screen.shoot("run-unsaved");
        }
        assertThat(stock()).isEqualTo(600);
    }

    @Test
    void theChatWarnsOfWhatTheAgentOnlyClaimsToHaveSaved() {
        TestChat chat = TestChat.of(
                FakeModel.that(calls("create_items", "{name: 'Plate'}"), says("I have added it.")),
                "{}",
                "{tools: [{type: 'dataSource', dataSource: 'items', operations: ['create', 'persist']}]}",
                "{dataSources: [{name: 'items', class: '%s'}]}".formatted(items));
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/chats?chat=" + chat.name());
            screen.field("Message").fill("Add a plate");
            screen.keys("Enter");
            assertThat(screen.page.locator("sluice-chat .notice.warning").innerText())
                    .contains("1 new object in items was not saved");
            screen.shoot("chat-unsaved");
        }
    }
}
