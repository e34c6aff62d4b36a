package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** The short ways to what a first flow needs. */
class FromNothingTest {
    @Test
    void aClassComesFromAFileAndAToolAnAccountAndATrialFileFromTheDesigner() {
        String products = App.objectClass("{}");
        String scans = App.objectClass("{file: true}");
        FakeModel model = FakeModel.that(FakeTurn.says("Done."));
        TestFlow flow = model.flow("{}", """
                {triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 'scans', class: '%s', input: true}],
                 nodes: [{id: 'save', type: 'persistObjects', dataSources: ['scans']}]}""".formatted(model.name(), scans));
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/data?class=" + products);
            screen.press("Import");
            screen.upload("products.csv", "Name,Cost price,Code\nKettle,19.90,0150\n".getBytes(UTF_8));
            screen.press("Add these to the class");
            screen.confirm("Save");
            screen.sees("1 row to import");
            screen.confirm("Import");
            screen.sees("Imported 1 row");
            Assertions.assertThat(ADMIN.objects(products).get(0).asObject().retain("costPrice", "code"))
                    .isEqualTo(json("{costPrice: 19.90, code: '0150'}"));

            screen.follow("flows/" + flow.name());
            screen.page.getByText("Add tool").first().click();
            screen.page
                    .locator("vaadin-dialog")
                    .getByText(products, new Locator.GetByTextOptions().setExact(true))
                    .click();
            flow.untilDraftHas("dataSources/1/class", products);

            screen.press("Rehearse");
            screen.upload("cups.csv", "a".getBytes(UTF_8));
            screen.shoot("trial-file");
            screen.confirm("Rehearse");
            String run = flow.untilRuns("succeeded").getFirst().path("id").stringValue();
            Assertions.assertThat(ADMIN.objects(scans)).isEmpty();
            ADMIN.post("runs/" + run + "/commit", null).ok();
            Assertions.assertThat(Documents.each(ADMIN.objects(scans), "name")).containsExactly("cups.csv");

            flow.edit("triggers/0/auth", json("{type: 'public'}"));
            screen.page.reload();
            screen.page.getByText("/hooks/" + model.name()).first().click();
            screen.press("Make an account for this flow");
            flow.untilDraftHas("runBy/0", flow.name() + "_robot");
            screen.sees("It will fail to read " + products);
            screen.shoot("new-account");
            screen.press("Publish");
            screen.confirm("Publish");
            assertThat(screen.page.locator("vaadin-dialog[opened]")).containsText("-F 'scans=@file.pdf'");
        }
    }
}
