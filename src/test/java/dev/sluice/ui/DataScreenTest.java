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
            screen.page.getByText("If the file is ambiguous").click();
            screen.choose(screen.setting("dates").locator("vaadin-select"), "dmy");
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
            screen.sees("1 object");
            screen.shoot("data");
            Assertions.assertThat(screen.download("Export")).contains("Karin,2001-04-03", "Ola,1999-05-06");
        }
    }

    @Test
    void aFileIsUploadedWithAReferencePickedByItsLabel() throws IOException {
        String owners = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}]}", "{name: 'Corner Café'}", "{name: 'Tom'}");
        String docs = App.objectClass(
                "{file: true, properties: [{name: 'owner', type: 'reference', class: '%s'}]}".formatted(owners));
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/data?class=" + docs);
            screen.press("Upload a file");
            screen.upload("terms.csv", "a,b".getBytes(UTF_8));
            screen.page.getByRole(AriaRole.COMBOBOX).pressSequentially("corn");
            screen.page.getByRole(AriaRole.OPTION).getByText("Corner Café").click();
            screen.confirm("Save");
            assertThat(screen.page.locator("vaadin-grid")).containsText("Corner Café");
            screen.press("Open");
            Assertions.assertThat(screen.download("Download")).isEqualTo("a,b");
            Assertions.assertThat(Documents.each(ADMIN.objects(docs), "name")).containsExactly("terms.csv");
        }
    }

    /** Each answer draws the columns again. */
    private static void match(Screen screen, String column, String property) {
        Locator row = screen.page.locator(".columns .entry").filter(new Locator.FilterOptions().setHasText(column));
        ElementHandle drawn = row.elementHandle();
        screen.choose(row.locator("vaadin-select"), property);
        drawn.waitForElementState(ElementState.HIDDEN);
    }
}
