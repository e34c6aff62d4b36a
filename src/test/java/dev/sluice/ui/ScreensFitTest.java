package dev.sluice.ui;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.vaadin.flow.router.HasErrorParameter;
import com.vaadin.flow.router.Route;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Screen;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestMailAccount;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.ui.approvals.ApprovalsView;
import dev.sluice.ui.automations.AutomationsView;
import dev.sluice.ui.batches.BatchView;
import dev.sluice.ui.batches.BatchesView;
import dev.sluice.ui.chats.ChatsView;
import dev.sluice.ui.data.DataView;
import dev.sluice.ui.databases.TablesView;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.designer.FlowsView;
import dev.sluice.ui.evaluations.EvaluationsView;
import dev.sluice.ui.explorer.ApiView;
import dev.sluice.ui.home.HomeView;
import dev.sluice.ui.runs.OverviewView;
import dev.sluice.ui.runs.RehearsalView;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.ui.settings.ConnectAccountView;
import dev.sluice.ui.settings.OAuthCallbackView;
import dev.sluice.ui.settings.SettingsView;
import dev.sluice.value.Json;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Every screen, with something in it, has nothing clipped or overlapping on a phone or a laptop. */
class ScreensFitTest {
    /** @param path sets up what the screen shows */
    record Row(Class<?> view, String name, String shows, Supplier<String> path) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final String LONG = "_for_the_northern_warehouse";
    private static final Supplier<TicketClosingFlow> CLOSING =
            org.springframework.util.function.SingletonSupplier.of(TicketClosingFlow::ofThree);

    private static Row settings(String tab, String shows, Runnable setUp) {
        return new Row(SettingsView.class, "settings-" + tab, shows, () -> {
            setUp.run();
            return "settings?tab=" + tab;
        });
    }

    private static String rehearsal() {
        return FinishedRun.rehearsalOf(CLOSING.get().flow()).id();
    }

    private static TestBatch batch() {
        String tickets = TestBatch.tickets(Store.OWN, "Broken", "Shelves" + LONG);
        return TestBatch.ofClass(ADMIN, TestBatch.closing(tickets), "{class: '%s'}", tickets)
                .atRest();
    }

    private static String server() {
        return FakeMcp.connect(
                new FakeServer(new FakeMcp()).url(),
                "{credentials: {type: 'oauth'}, sharedWith: ['builder', 'support']}");
    }

    static Stream<Row> rows() {
        return Stream.of(
                new Row(LoginView.class, "login", "Sign in to Sluice", () -> "login"),
                new Row(SetupView.class, "setup", "This link no longer works", () -> "setup/used"),
                new Row(NotFoundView.class, "not-found", "There is no page", () -> "nowhere"),
                new Row(FailureView.class, "failure", "This can't be opened", () -> "flows/gone"),
                new Row(OAuthCallbackView.class, "connected", "No sign-in is under way", () -> "connected"),
                new Row(ConnectAccountView.class, "connect", "Sign in at", () -> "connect/" + server()),
                new Row(ApiView.class, "explorer", "/api/v1/apply", () -> "explorer"),
                new Row(FlowsView.class, "flows", "v1 is live", () -> {
                    CLOSING.get().flow().edit("label", Json.of("Close the tickets"));
                    return "flows?search=" + CLOSING.get().flow().name();
                }),
                new Row(
                        DesignerView.class,
                        "designer",
                        "Page the desk",
                        () -> "flows/" + CLOSING.get().flow().name()),
                new Row(
                        DesignerView.class,
                        "inspector",
                        "Task",
                        () -> "flows/%s?action=main&node=agent"
                                .formatted(CLOSING.get().flow().name())),
                new Row(EvaluationsView.class, "evaluations", "Pass rate", () -> {
                    String flow = CLOSING.get().flow().name();
                    ADMIN.post(
                                    "flows/%s/evaluations".formatted(flow),
                                    "{action: 'main', variants: [{version: 'draft'}, {version: '1'}], cases: [{name: 'Closes what is stale'}]}")
                            .ok();
                    return "flows/%s/evaluations".formatted(flow);
                }),
                new Row(RunsView.class, "runs", "Rehearsal", () -> {
                    rehearsal();
                    return "runs?flow=" + CLOSING.get().flow().name();
                }),
                new Row(RunsView.class, "run", "Iteration 2", () -> "runs?run=" + rehearsal()),
                new Row(
                        RehearsalView.class,
                        "rehearsal",
                        "This run would change",
                        () -> "runs/%s/rehearsal".formatted(rehearsal())),
                new Row(BatchesView.class, "batches", "1 failed", () -> {
                    batch();
                    return "runs/batches";
                }),
                new Row(BatchView.class, "batch", "It is beyond repair.", () -> "runs/" + batch().path()),
                new Row(OverviewView.class, "overview", "Overview", () -> {
                    RefundAgent.of("{}", 5).flow().run();
                    return "runs/overview";
                }),
                new Row(DataView.class, "classes", "New class", () -> "data"),
                new Row(
                        DataView.class,
                        "objects",
                        "Printer",
                        () -> "data?class=" + CLOSING.get().tickets()),
                new Row(TablesView.class, "tables", "Choose tables", () -> {
                    Store.POSTGRESQL.objectClass("{properties: [{name: 'title', type: 'string'}]}");
                    return TablesView.address(Store.POSTGRESQL.database().name());
                }),
                new Row(DataView.class, "memory", "Prefers mail", () -> {
                    ADMIN.post(
                                    "memories",
                                    json(
                                            "{namespace: 'customers', key: '%s', value: 'Prefers mail, and never before ten.', ttlSeconds: 9999}",
                                            unique("key") + LONG))
                            .ok();
                    return "data?class=$Memory";
                }),
                new Row(DataView.class, "skills", "When a customer", () -> {
                    ADMIN.send(
                                    "PUT",
                                    "skills/" + unique("refund-policy"),
                                    "{description: 'When a customer wants their money back.', instructions: 'Ask.', agentsMayEdit: true}")
                            .ok();
                    return "data?class=$Skill";
                }),
                new Row(HomeView.class, "home", "Ask for leave", () -> {
                    App.flow(
                            "{triggers: [{type: 'form', path: '%s', auth: {type: 'key'}, label: 'Ask for leave', introduction: '%s'}]}",
                            unique("leave"), LONG);
                    return "home";
                }),
                new Row(ChatsView.class, "chats", "Chats", () -> "chats"),
                new Row(ChatsView.class, "chat", "It left on Monday", () -> {
                    TestChat.Conversation talk = TestChat.of(FakeModel.that(
                                    FakeTurn.says("It left on Monday, and should be with you by Friday.")))
                            .begin(screen.user());
                    talk.send("Where is the order that I placed for the northern warehouse?")
                            .ok();
                    return "chats?conversation=" + talk.get().path("id").stringValue();
                }),
                new Row(ApprovalsView.class, "approvals", "A refund over 100.", () -> {
                    JsonNode run = RefundAgent.of(
                                    "{params: {orderNo: '10494'}, rules: [{when: true, effect: 'ask', message: 'A refund over 100.'}]}",
                                    264)
                            .flow()
                            .run(screen.user(), "{}");
                    return "approvals?id="
                            + screen.user()
                                    .items("approvals")
                                    .valueStream()
                                    .filter(one -> one.get("run").equals(run.get("id")))
                                    .findFirst()
                                    .orElseThrow()
                                    .path("id")
                                    .stringValue();
                }),
                new Row(AutomationsView.class, "automations", "Last run", () -> {
                    TestFlow flow = App.triggered(
                            App.account(),
                            "{type: 'schedule', at: '2099-07-01T00:00:00Z'}",
                            "{nodes: [{id: 'stop', type: 'log', message: '{{ null.x }}'}]}");
                    ADMIN.post(
                                    "automations/%s/runs"
                                            .formatted(
                                                    flow.automation().path("id").stringValue()),
                                    "{}")
                            .ok();
                    flow.untilRuns("failed");
                    return "automations?flow=" + flow.name();
                }),
                settings("models", "Connect a model", () -> FakeModel.that(FakeTurn.says("Hello."))),
                settings("connections", "MCP servers", ScreensFitTest::server),
                settings(
                        "secrets",
                        "Only for",
                        () -> ADMIN.send(
                                        "PUT",
                                        "secrets/" + (unique("KEY") + LONG).toUpperCase(Locale.ROOT),
                                        "{value: 'the first value', hosts: ['warehouse.shop.example']}")
                                .ok()),
                settings(
                        "apps",
                        "Connected apps",
                        () -> App.ADMIN
                                .send(
                                        "PUT",
                                        "apps/notes/connections/" + Documents.unique("notes" + LONG),
                                        "{site: 'acme', key: 'k'}")
                                .ok()),
                settings("mail", "Mail accounts", () -> new TestMailAccount().connected()),
                settings("databases", "Writable", Store.POSTGRESQL::database),
                settings(
                        "values",
                        "Add a value",
                        () -> App.ADMIN
                                .send(
                                        "PUT",
                                        "env/" + unique("API_URL"),
                                        "{value: 'https://api.shop.example/a/rather/long/path/that/has/to/fit/a/phone'}")
                                .ok()),
                settings("users", "Service account", App::account),
                settings(
                        "rules",
                        "Nobody has the role",
                        () -> ADMIN.post(
                                        "rules",
                                        json(
                                                "{flow: '%s', tool: 'delete_*', effect: 'ask', approvers: ['%s'], message: 'Deleting needs a yes.'}",
                                                App.flow("{}").name(), unique("role") + LONG))
                                .ok()),
                settings(
                        "allowances",
                        "a month",
                        () -> ADMIN.send(
                                        "PUT",
                                        "allowances/role/" + unique("role") + LONG,
                                        "{maxCost: 5, maxTokens: 2000000}")
                                .ok()),
                settings("usage", "Input tokens", ScreensFitTest::rehearsal),
                settings("audit", "user.added", App::account),
                settings("plugins", "Plug-ins", () -> {}),
                settings("storage", "By kind", () -> {}),
                settings("installation", "Time zone", () -> {}),
                settings("account", "API keys", ScreensFitTest::server));
    }

    private static Screen screen;

    @BeforeAll
    static void open() {
        screen = Screen.ofAnAdmin();
        screen.page.setViewportSize(1280, 800);
    }

    @AfterAll
    static void close() {
        screen.close();
    }

    @ParameterizedTest
    @MethodSource("rows")
    void fits(Row row) {
        screen.visit(row.path().get());
        screen.sees(row.shows());
        screen.fits("screen-" + row.name());
    }

    @Test
    void everyScreenHasARow() {
        Stream<Class<?>> views = new ClassFileImporter()
                .importPackages("dev.sluice.ui").stream()
                        .filter(type ->
                                type.isAnnotatedWith(Route.class) || type.isAssignableTo(HasErrorParameter.class))
                        .map(JavaClass::reflect);
        assertThat(rows().<Class<?>>map(Row::view)).hasSameElementsAs(views.toList());
    }

    @Test
    void soHasEveryTabOfTheSettings() {
        screen.visit("approvals");
        screen.page.setViewportSize(390, 800);
        screen.menu("More", "Settings");
        screen.sees("Connect a model");
        screen.page.setViewportSize(1280, 800);
        assertThat(screen.page.locator(".tab").allInnerTexts()).hasSize((int)
                rows().filter(row -> row.view() == SettingsView.class).count());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <p style="width:30px;overflow:hidden">Approve</p>                       | is cut
            <button style="margin-left:380px">Approve</button>                      | is off the edge
            <p>Approve</p><p style="margin-top:-34px">Deny</p>                      | overlaps
            <p style="width:30px">Its words go one to a line</p>                    | is squeezed
            """)
    void theCheckFinds(String html, String fault) {
        try (var blank = new Screen()) {
            blank.page.setContent(html);
            assertThatThrownBy(() -> blank.fits("faulty")).hasMessageContaining(fault);
        }
    }
}
