package dev.sluice.ui.dialogs;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;

import com.microsoft.playwright.Route;
import dev.sluice.testing.App;
import dev.sluice.testing.Screen;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What all dialogs share, tried in one of them. */
class ModalTest {
    private final String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
    private final Screen screen = Screen.ofAnAdmin();

    @BeforeEach
    void fillInAnObject() {
        screen.page.navigate("/data?class=" + things);
        screen.press("New object");
        screen.field("title").fill("Cup");
        screen.settle();
    }

    @AfterEach
    void close() {
        screen.close();
    }

    @Test
    void pressesThatAreMadeWhileTheServerIsSlowActOnce() {
        List<Route> held = new ArrayList<>();
        screen.page.route(Pattern.compile("v-r=uidl"), request -> {
            if (held.isEmpty()) held.add(request);
            else request.resume();
        });
        screen.field("title").press("Enter");
        screen.button("Save").click();
        screen.field("title").click();
        screen.keys("Enter");
        screen.button("Save").click();
        screen.page.waitForCondition(() -> !held.isEmpty());
        held.getFirst().resume();
        assertThat(screen.page.locator("vaadin-dialog")).hasCount(0);
        screen.settle();
        Assertions.assertThat(ADMIN.objects(things)).hasSize(1);
    }

    @Test
    void onlyTheFirstKeystrokeIsReportedToTheDialog() {
        List<String> sent = new ArrayList<>();
        screen.page.onRequest(request -> sent.add(String.valueOf(request.postData())));
        screen.field("title")
                .evaluate("field => field.closest('.stack').dispatchEvent(new Event('input', {bubbles: true}))");
        screen.settle();
        Assertions.assertThat(sent).noneMatch(body -> body.contains("\"input\""));
    }

    @Test
    void escapeAsksBeforeItThrowsAwayWhatWasTyped() {
        screen.keys("Escape");
        screen.sees("Discard what you have entered?");
        screen.fits("dialog-discard");
        screen.press("Keep editing");
        assertThat(screen.field("title")).hasValue("Cup");

        screen.field("title").press("Escape");
        screen.button("Discard").dblclick();
        assertThat(screen.page.locator("vaadin-dialog")).hasCount(0);

        screen.press("New object");
        screen.field("title").press("Escape");
        assertThat(screen.page.locator("vaadin-dialog")).hasCount(0);
        Assertions.assertThat(ADMIN.objects(things)).isEmpty();
    }
}
