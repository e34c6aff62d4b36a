package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ElementState;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.Screen;
import java.io.IOException;
import java.util.List;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class DataScreenTest {

    @Test
    void aClassIsMadeFilledFromASpreadsheetFilteredAndExported() throws IOException {
        String name = Documents.unique("Member");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/data");
            screen.press("New class");
            screen.field("Name").fill(name);
            for (String property : List.of("title", "born")) {
                screen.setting("properties").getByText("Add").click();
                Locator field = screen.setting("properties/" + (property.equals("title") ? 0 : 1) + "/name")
                        .locator("input");
                field.fill(property);
                field.blur();
            }
            screen.choose(screen.setting("properties/1/type").locator("vaadin-select"), "date");
            screen.shoot("class");
            screen.confirm("Save");

            assertThat(screen.page.locator(".bar h2")).hasText(name);
            screen.press("Import");
            screen.upload(
                    "members.csv",
                    "Members\nNavn;Fødselsdag;Notat\nKari;03/04/2001;x\nOla;05/06/1999;y\n".getBytes(UTF_8));
            screen.sees("Choose a property for each column");
            match(screen, "Navn", "title");
            match(screen, "Fødselsdag", "born");
            match(screen, "Notat", "Leave it out");
            screen.sees("Row 3, column born");
            assertThat(screen.page.locator("vaadin-dialog[opened]")).not().containsText("dmy");
            screen.fits("data-import-question");
            screen.choose(select(screen, "Dates"), "Day first");
            screen.sees("2 rows to import");
            screen.shoot("import");
            screen.confirm("Import");
            screen.sees("Imported 2 rows");

            screen.page.locator("vaadin-grid").getByText("1999-06-05").dblclick();
            screen.field("born").fill("soon");
            screen.keys("Enter");
            screen.sees("born must be");
            screen.field("born").fill("1999-05-06");
            screen.shoot("cell");
            screen.keys("Enter");
            screen.sees("1999-05-06");
            screen.page.locator("vaadin-grid").getByText("Kari").dblclick();
            screen.field("title").fill("Karin");
            screen.sees("2001-04-03");
            screen.page.locator("h1").click();
            assertThat(screen.field("title")).hasCount(0);

            screen.press("Filter");
            screen.press("Add condition");
            screen.field("Value").fill("Ola");
            screen.sees("1 of 2 objects");
            screen.shoot("data");
            screen.press("Export");
            Assertions.assertThat(screen.download("CSV")).isEqualTo("\uFEFFtitle,born\r\nOla,1999-05-06\r\n");
            screen.confirm("Close");
            screen.press("Remove title is Ola");
            screen.sees("Karin");
        }
    }

    @Test
    void ordersAreUpdatedFromASheetFilteredByCustomerAndDeleted() throws IOException {
        String customers = App.objectClass(
                "{properties: [{name: 'name', type: 'string', unique: true}, {name: 'number', type: 'integer', unique: true}]}",
                "{name: 'Zeta Ltd', number: 1}",
                "{name: 'Acme', number: 2}");
        String orders = App.objectClass(
                "{properties: [{name: 'code', type: 'string', unique: true, searchable: true}, {name: 'customer', type: 'reference', class: '%s'}]}"
                        .formatted(customers),
                "{code: 'A1'}");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/data?class=" + orders);
            screen.press("Import");
            screen.upload("orders.csv", "Code,Customer\nA1,zeta ltd\nA2,Acme\nA3,Acme\nB4,Acme\n".getBytes(UTF_8));
            screen.sees("4 rows to import");
            screen.confirm("Import");
            screen.sees("already has this code");
            screen.press("Update the existing ones by code");
            screen.sees("3 new, 1 to update");
            assertThat(screen.page.locator(".table")).containsText("Zeta Ltd");
            screen.keys("Escape");
            screen.sees("Nothing has been imported yet.");
            screen.press("Keep editing");
            screen.fits("data-import");
            screen.confirm("Import");
            screen.sees("3 new, 1 updated");

            screen.press("Filter");
            screen.press("Add condition");
            screen.choose(screen.page.locator(".clause vaadin-select").first(), "customer");
            screen.choose(screen.page.locator(".clause vaadin-combo-box input"), "Acme");
            screen.field("Search").fill("a");
            screen.sees("2 of 4 objects");

            for (int click = 0; click < 2; click++)
                screen.page.locator("vaadin-grid-sorter").getByText("code").click();
            screen.page.waitForURL(address -> address.contains("true"));

            screen.page.reload();
            screen.sees("customer is Acme");
            screen.press("Filter");
            screen.fits("data-filter");
            screen.press("Filter");
            screen.press("Export");
            screen.choose(select(screen, "Name each customer by"), "number");
            Assertions.assertThat(screen.download("CSV")).isEqualTo("\uFEFFcode,customer\r\nA3,2\r\nA2,2\r\n");
            screen.confirm("Close");

            screen.page.locator("vaadin-grid vaadin-checkbox:visible").first().click();
            screen.sees("1 selected");
            screen.fits("data-selected");
            screen.press("Delete all 2");
            screen.confirm("Delete 2 objects");
            screen.sees("No object matches.");
            Assertions.assertThat(Documents.each(ADMIN.objects(orders), "code")).containsExactly("A1", "B4");
        }
    }

    @Test
    void filesAreStoredOnlyOnSaveAndACorrectedOneReplacesItsOldVersion() throws IOException {
        String owners = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}]}", "{name: 'Corner Café'}", "{name: 'Tom'}");
        String docs = App.objectClass(
                "{file: true, properties: [{name: 'owner', type: 'reference', class: '%s', required: true}, {name: 'folder', type: 'string', default: 'hr'}]}"
                        .formatted(owners));
        String tom = Documents.each(ADMIN.objects(owners), "id").getLast();
        ADMIN.upload(docs, "terms.txt", "old".getBytes(UTF_8), "owner", tom).ok();
        ADMIN.upload(docs, "prices.txt", "public".getBytes(UTF_8), "owner", tom, "folder", "public")
                .ok();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/data?class=" + docs);
            screen.press("Upload files");
            screen.page.locator("vaadin-upload").evaluate("""
                    upload => {
                      const dataTransfer = new DataTransfer();
                      for (const name of ['terms.txt', 'prices.txt', 'private.txt'])
                        dataTransfer.items.add(new File(['new'], name, {type: 'text/plain'}));
                      upload.dispatchEvent(new DragEvent('drop', {dataTransfer}));
                    }""");
            assertThat(screen.page.locator(".received .entry")).hasCount(3);
            screen.keys("Escape");
            screen.press("Keep editing");
            screen.sees("Will be added beside a stored file of this name, whose owner is Tom");
            screen.press("Remove private.txt");
            screen.confirm("Save");
            screen.sees("Not saved. owner is required.");
            screen.fits("data-upload");
            screen.page.getByRole(AriaRole.COMBOBOX).pressSequentially("corn");
            screen.page.getByRole(AriaRole.OPTION).getByText("Corner Café").click();
            screen.page.getByText("Also those that have other values").click();
            screen.sees("Will replace the stored file, whose owner is Tom");
            screen.confirm("Save");
            assertThat(screen.page.locator("vaadin-grid")).containsText("Corner Café");
            screen.button("Open").first().click();
            Assertions.assertThat(screen.download("Download")).isEqualTo("new");
            Assertions.assertThat(ADMIN.objects(docs).values())
                    .extracting(file -> file.path("folder").stringValue() + "/"
                            + file.path("name").stringValue() + " " + file.path("size"))
                    .containsExactly("hr/terms.txt 3", "public/prices.txt 6", "hr/prices.txt 3");
        }
    }

    @Test
    void someoneWhoMayOnlyReadIsOfferedNoChange() {
        String role = Documents.unique("reader");
        String notes = App.objectClass(
                "{properties: [{name: 'text', type: 'string'}], permissions: [{role: '%s', operations: ['read'], direct: true}]}"
                        .formatted(role),
                "{text: 'Look only'}");
        try (Screen screen = Screen.signedIn(App.user(role))) {
            screen.follow("data?filter=nonsense&class=" + notes);
            screen.sees("can't be used, so everything is shown");
            screen.sees("Look only");
            assertThat(screen.page.locator(".objects-page .button:visible")).hasText(new String[] {"Filter", "Export"});
            assertThat(screen.page.locator("vaadin-grid vaadin-checkbox")).hasCount(0);
            screen.press("Open");
            assertThat(screen.field("text")).not().isEditable();
            assertThat(screen.page.locator("vaadin-dialog[opened] .button")).hasText("Close");
        }
    }

    private static Locator select(Screen screen, String label) {
        return screen.page
                .locator("vaadin-select")
                .filter(new Locator.FilterOptions()
                        .setHas(screen.page.locator("label").getByText(label)))
                .locator("vaadin-select-value-button");
    }

    /** Each answer draws the columns again. */
    private static void match(Screen screen, String column, String property) {
        Locator row = screen.page.locator(".columns .entry").filter(new Locator.FilterOptions().setHasText(column));
        ElementHandle drawn = row.elementHandle();
        screen.choose(row.locator("vaadin-select"), property);
        drawn.waitForElementState(ElementState.HIDDEN);
    }
}
