package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class DataScreenTest {
    private static void upload(Screen screen, String name, String text) {
        screen.page
                .locator("vaadin-upload input[type=file]")
                .setInputFiles(new FilePayload(name, "text/csv", text.getBytes(UTF_8)));
        assertThat(screen.page.locator("vaadin-upload-file[complete]")).hasCount(1);
    }

    private static String download(Screen screen, String link) throws IOException {
        return Files.readString(screen.page
                .waitForDownload(() -> screen.page.getByText(link).click())
                .path());
    }

    @Test
    void aClassIsMadeFilledFromASpreadsheetFilteredAndExported() throws IOException {
        String name = Documents.unique("Member");
        try (Screen screen = Screen.signedIn(App.user("admin"))) {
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

            assertThat(screen.page.locator("h1").last()).hasText(name);
            screen.press("Import");
            upload(screen, "members.csv", "Title;Born\nKari;03/04/2001\nOla;05/06/1999\n");
            screen.confirm("Import");
            screen.sees("Row 2, column born");
            screen.page.getByText("If the file is ambiguous").click();
            screen.choose(screen.setting("dates").locator("vaadin-select"), "dmy");
            screen.shoot("import");
            screen.confirm("Import");
            screen.sees("2001-04-03");

            screen.press("Filter");
            screen.press("Add condition");
            screen.field("Value").fill("Ola");
            screen.sees("1 object");
            screen.shoot("data");
            Assertions.assertThat(download(screen, "Export")).contains("Kari,2001-04-03");
        }
    }

    @Test
    void aFileIsUploadedWithAReferencePickedByItsLabel() throws IOException {
        String owners = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}]}", "{name: 'Corner Café'}", "{name: 'Tom'}");
        String docs = App.objectClass(
                "{file: true, properties: [{name: 'owner', type: 'reference', class: '%s'}]}".formatted(owners));
        try (Screen screen = Screen.signedIn(App.user("admin"))) {
            screen.page.navigate("/data?class=" + docs);
            screen.press("Upload a file");
            upload(screen, "terms.csv", "a,b");
            screen.page.getByRole(AriaRole.COMBOBOX).pressSequentially("corn");
            screen.page.getByRole(AriaRole.OPTION).getByText("Corner Café").click();
            screen.confirm("Save");
            assertThat(screen.page.locator("vaadin-grid")).containsText("Corner Café");
            screen.press("Open");
            Assertions.assertThat(download(screen, "Download")).isEqualTo("a,b");
            Assertions.assertThat(Documents.each(ADMIN.objects(docs), "name")).containsExactly("terms.csv");
        }
    }
}
