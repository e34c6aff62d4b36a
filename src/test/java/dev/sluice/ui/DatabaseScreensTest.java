package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Screen;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.JsonNode;

class DatabaseScreensTest {
    private static Screen screen;
    private static TeamDatabase shop;

    @BeforeAll
    static void open() {
        shop = TeamDatabase.fresh(true);
        screen = Screen.ofAnAdmin();
        screen.page.setViewportSize(1280, 800);
    }

    @AfterAll
    static void close() {
        screen.close();
    }

    private static Locator cell(String text) {
        return screen.page
                .locator("vaadin-grid-cell-content")
                .getByText(text, new Locator.GetByTextOptions().setExact(true));
    }

    private static Locator tick(String label) {
        return screen.page.getByRole(
                AriaRole.CHECKBOX, new Page.GetByRoleOptions().setName(label).setExact(true));
    }

    /** Applies the classes that the tables suggest, and gives their names. */
    private static List<String> classesOn(String... tables) {
        JsonNode bundle = ADMIN.post(
                        "databases/%s/classes".formatted(shop.name()),
                        Json.object().set("tables", Json.of(List.of(tables))))
                .ok();
        ADMIN.post("apply", bundle).ok();
        return Documents.each(bundle.path("classes"), "name");
    }

    /** With only one model there is none to choose, which saves two of these. Other tests have connected more. */
    @Test
    void fromAConnectionStringToAnAnswerInTenClicks() {
        TeamDatabase music = TeamDatabase.fresh(true);
        ADMIN.send("DELETE", "databases/" + music.name(), null).is(204);
        music.sql("""
                create table band (id $key, name varchar(80), email varchar(80));
                create table gig (id $key, band_id integer references band, fee numeric(8, 2));
                insert into band (name, email) values ('The Kettles', 'kettles@example.com'), ('Low Tide', 'tide@example.com');
                insert into gig (band_id, fee) values (1, 200), (2, 150.25), (2, 120)""");
        FakeModel model = FakeModel.that(
                calls(
                        "run_sql",
                        "{show: 'table', query: 'select name, sum(fee) as fees from Gig g join Band b on b.id = g.band_id group by name order by 2 desc'}",
                        "run_sql",
                        "{query: 'select email from Band'}"),
                says("Low Tide earns the most."));
        screen.visit("data");
        screen.page.evaluate("() => { window.presses = 0; addEventListener('pointerdown', () => presses++, true) }");

        screen.press("Databases Make classes of your own tables");
        screen.press("Connect a database");
        assertThat(screen.field("Connection string")).isFocused();
        screen.page
                .keyboard()
                .insertText(music.url(music.port())
                        .replace("://", "://reader:%s@".formatted(UriUtils.encode(TeamDatabase.PASSWORD, UTF_8))));
        assertThat(screen.field("Name")).hasValue(music.name());
        screen.confirm("Connect");
        tick("All 2 tables").check();
        screen.press("Review the classes");
        screen.sees("On public.band · personal: email");
        screen.press("Save the classes");
        screen.press("Chat with these tables");
        screen.choose(screen.page.locator("vaadin-dialog vaadin-select"), model.name() + " · ");
        screen.confirm("Create");
        assertThat(screen.field("Message")).isFocused();
        screen.page.keyboard().type("Who earns the most?\n");

        screen.sees("Low Tide earns the most.");
        assertThat(screen.page.locator(".result td"))
                .hasText(new String[] {"Low Tide", "270.25", "The Kettles", "200.00"});
        Assertions.assertThat((Integer) screen.page.evaluate("presses")).isBetween(1, 10);
        Assertions.assertThat(model.results().getLast()).contains("email").doesNotContain("@example.com");
        Assertions.assertThat(Documents.each(ADMIN.items("databases/%s/uses".formatted(music.name())), "name"))
                .contains("Band", "Gig", "ask_" + music.name());
    }

    @Test
    void aPersonalKeyIsShownAsSuchAndOnlyATablesClassHasAKey() {
        shop.sql("""
                create table guest (email varchar(50) primary key, city varchar(20));
                create table stay (id $key, booked_by varchar(50) references guest, nights integer)""");
        screen.visit("data/databases/" + shop.name());
        tick("guest").check();
        tick("stay").check();
        screen.press("Review the classes");
        screen.sees("personal: booked_by");
        screen.press("Properties of Guest");
        assertThat(tick("email")).isDisabled();
        screen.fits("review-personal-key");
        screen.press("Save the classes");
        screen.sees("2 classes are ready");

        Map<String, Integer> keyTicks =
                Map.of("Guest", 1, App.objectClass("{properties: [{name: 'email', type: 'string'}]}"), 0);
        keyTicks.forEach((name, count) -> {
            screen.visit("data?class=" + name);
            screen.press("Edit class");
            screen.page
                    .locator("vaadin-dialog")
                    .getByText("email", new Locator.GetByTextOptions().setExact(true))
                    .first()
                    .click();
            assertThat(tick("Required")).isVisible();
            assertThat(tick("Primary key")).hasCount(count);
            screen.fits("class-with-%d-keys".formatted(count));
            screen.press("Cancel");
        });

        TestFlow flow = FakeModel.that(says("Done."))
                .flow(
                        "{tools: [{type: 'dataSource', dataSource: 'guests'}]}",
                        "{dataSources: [{name: 'guests', class: 'Guest'}]}");
        screen.visit("flows/" + flow.name());
        screen.page.getByText("Data source · 1 of 2 properties").first().click();
        screen.sees("Hidden from the agent, and so are this tool's ids");
        screen.fits("ticks-personal-key");
    }

    @Test
    void rowsAreEditedAndAChangedTableIsFollowed() {
        shop.sql("""
                create table shelf (id $key, title varchar(40));
                create table slot (shelf_id integer references shelf, place integer, note varchar(40), old integer, primary key (shelf_id, place));
                insert into shelf (title) values ('Top'); insert into slot select 1, n, 'Note ' || n, 0 from generate_series(1, 300) n""");
        String slot = classesOn("shelf", "slot").getLast();
        screen.visit("data?class=" + slot);
        screen.sees("Table public.slot in the database " + shop.name());
        cell("1 · Top").first().dblclick();
        screen.sees("shelf_id is part of the table's key");
        cell("Note 1").dblclick();
        screen.field("note").fill("Cups".repeat(11));
        screen.keys("Enter");
        screen.sees("note can have at most 40 characters");
        screen.field("note").fill("Cups");
        screen.keys("Enter");
        assertThat(cell("Cups")).isVisible();
        Assertions.assertThat(shop.sql("select note from slot where place = 1")).containsExactly("Cups");
        Awaitility.await()
                .pollInSameThread()
                .until(() -> screen.page
                        .locator("vaadin-grid")
                        .evaluate("grid => (grid.scrollToIndex(grid.size), grid.size)")
                        .equals(300));

        shop.sql("alter table slot drop column old, add column width integer, add column depth integer");
        screen.visit("data?class=" + slot);
        screen.sees("there is no column old");
        screen.press("Follow the table");
        tick("width").check();
        screen.confirm("Apply");
        assertThat(cell("Cups")).isVisible();
        Assertions.assertThat(
                        ADMIN.get("classes/%s/objects/1,1".formatted(slot)).ok().propertyNames())
                .containsExactly("id", "shelf_id", "place", "note", "width");
    }

    @Test
    void aSlowOrLostDatabaseHoldsUpOnlyItsOwnRows() {
        shop.sql("create view slow as select 1 as n, pg_sleep(20)::text as pause");
        String slow = classesOn("slow").getFirst();
        shop.connect(shop.name(), "writer", shop.port(), "{writable: true, timeoutSeconds: 1}")
                .ok();
        try {
            screen.visit("data?class=" + slow);
            screen.sees("its table is a view");
            screen.sees("Reading the rows");
            screen.sees("took more than its time limit of 1 s");
            ADMIN.send("DELETE", "databases/" + shop.name(), null).is(204);
            screen.press("Try again");
            screen.sees("is not connected");
        } finally {
            shop.connect(shop.name(), "writer", shop.port(), "{writable: true}").ok();
        }
    }

    @Test
    void grantsKeepTheirColumnsAndTheScreenKeepsToThem() throws IOException {
        Client clerk = App.user("clerk");
        String staff = Store.POSTGRESQL.objectClass("""
                {properties: [{name: 'title', type: 'string', searchable: true}, {name: 'desk', type: 'string'}, {name: 'spare', type: 'string'},
                              {name: 'salary', type: 'integer'}, {name: 'remarks', type: 'string', searchable: true}],
                 permissions: [{role: 'clerk', operations: ['read'], direct: true},
                               {role: 'clerk', operations: ['update'], direct: true, properties: ['desk', 'spare']}]}""", "{title: 'Mira', desk: 'A1', salary: 4100, remarks: 'Late'}");
        screen.visit("data?class=" + staff);
        screen.press("Edit class");
        screen.page.locator("[data-head$='/permissions/0']").click();
        screen.press("Only those ticked");
        tick("salary").uncheck();
        tick("remarks").uncheck();
        screen.page.locator("[data-head$='/properties/1']").click();
        screen.setting("properties/1/name").getByRole(AriaRole.TEXTBOX).fill("seat");
        screen.page.locator("[data-head$='/properties/2']").click();
        screen.setting("properties/2/name").waitFor();
        screen.press("Remove");
        screen.confirm("Save");
        assertThat(cell("seat")).isVisible();

        try (Screen theirs = Screen.signedIn(clerk)) {
            theirs.follow("data?class=" + staff);
            theirs.field("Search").fill("Mira");
            theirs.sees("1 of 1 object");
            assertThat(theirs.page.locator("vaadin-grid-sorter")).hasText(new String[] {"id", "title", "seat"});
            theirs.press("Export");
            Assertions.assertThat(theirs.download("CSV")).contains("Mira").doesNotContain("salary", "4100");
            theirs.confirm("Close");
            theirs.press("Open");
            theirs.sees("None of your grants lets you change title.");
            theirs.field("seat").fill("B2");
            theirs.confirm("Save");
            assertThat(theirs.page.locator("vaadin-dialog[opened]")).hasCount(0);
        }
        Assertions.assertThat(Store.POSTGRESQL.database().sql("select desk, salary from \"%s\"", staff))
                .containsExactly("B2|4100");
    }

    @Test
    void aRehearsalTellsObjectsWithTheSameIdApartAndCallsANewOneNew() {
        shop.sql("""
                create table buyer (id $key, name varchar(40)); create table basket (id $key, buyer_id integer references buyer, items integer);
                insert into buyer (name) values ('Ada'); insert into basket (buyer_id, items) values (1, 2)""");
        List<String> classes = classesOn("buyer", "basket");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'buyers', class: '%s'}, {name: 'baskets', class: '%s'}], nodes: [
                  {id: 'a', type: 'readObjects', dataSource: 'buyers'}, {id: 'b', type: 'readObjects', dataSource: 'baskets'},
                  {id: 'c', type: 'updateObjects', dataSource: 'buyers', values: {name: 'Ada L'}},
                  {id: 'd', type: 'updateObjects', dataSource: 'baskets', values: {items: 3}},
                  {id: 'e', type: 'createObjects', dataSource: 'baskets', values: {buyer_id: '1', items: 9}},
                  {id: 'f', type: 'persistObjects', dataSources: ['buyers', 'baskets']}]}""", classes.toArray());
        String review =
                "runs/%s/rehearsal".formatted(FinishedRun.rehearsalOf(flow).id());
        shop.sql("update basket set items = 7");
        screen.visit(review);
        screen.sees("The rehearsal sent no write to the database " + shop.name());
        assertThat(screen.page.locator(".tag")).hasText(new Pattern[] {
            Pattern.compile("id 1Conflict"), Pattern.compile("Createnew$"), Pattern.compile("id 1$")
        });

        shop.sql("update basket set items = 2; alter table basket add constraint few check (items < 9)");
        screen.visit(review);
        screen.press("Commit 3 changes");
        screen.sees("by its constraint few");
        assertThat(screen.page.locator(".rehearsal")).not().containsText(Pattern.compile("\\d{16}"));
        shop.sql("alter table basket drop constraint few");
        screen.press("Commit 3 changes");
        screen.press("Undo");
        screen.sees("It can't know what triggers and cascades did there");
        screen.confirm("Undo");
        screen.sees("Reverted 3 objects");
        screen.visit("data?class=" + classes.getFirst());
        screen.press("Open");
        screen.page.getByText("Runs that changed it").click();
        screen.sees(flow.name());
    }
}
