package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Download;
import dev.sluice.data.FileContent;
import dev.sluice.data.text.PlainText;
import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.nio.file.Files;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class FileScreensTest {
    @Test
    void aFileFlowIsSetUpAndWhatItsRehearsalMakesIsDownloaded() throws IOException {
        TestFlow flow = App.flow(
                """
                {dataSources: [{name: 'orders', class: '%s'}, {name: 'reports', class: '%s'}], nodes: [
                 {id: 'export', type: 'exportObjects', dataSource: 'orders', saveTo: 'reports', saveAs: 'orders.xlsx'},
                 {id: 'import', type: 'importObjects', from: 'reports', dataSource: 'orders', batch: 500, nodes: [{id: 'save', type: 'persistObjects', dataSources: ['orders', 'reports']}]}]}""",
                App.objectClass("{properties: [{name: 'customer', type: 'string'}]}", "{customer: 'Ada'}"),
                App.objectClass("{file: true}"));
        try (var screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/%s?at=/actions/0/nodes/1".formatted(flow.name()));
            screen.field("Search nodes").fill("excel");
            assertThat(screen.page.locator(".palette .kinds .pick")).hasCount(4);
            screen.press("Read file");

            // The only data source of a file class is chosen.
            flow.untilDraftHas("nodes/2/dataSource", "reports");
            screen.choose(screen.setting("as").locator("vaadin-select"), "Rows");
            screen.choose(screen.setting("into").locator("vaadin-select"), "New variable");
            flow.untilDraftHas("variables/0/type", "json");
            screen.shoot("read-file");

            screen.page.navigate(
                    "/runs/%s/rehearsal".formatted(FinishedRun.rehearsalOf(flow).id()));
            Download file = screen.page.waitForDownload(
                    screen.page.locator(".class-changes").getByText("Download")::click);
            Assertions.assertThat(PlainText.of(
                            new FileContent(file.suggestedFilename(), "", Files.readAllBytes(file.path()))))
                    .contains("| customer |\n| Ada |");
            screen.fits("rehearsed-file");
        }
    }
}
