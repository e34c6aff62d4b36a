package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Mouse;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.BoundingBox;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.ScreenshotAnimations;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.value.Json;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A browser tab, and what a person does in one. Screenshots go to target/screenshots. */
final class Screen implements AutoCloseable {
    static final String PASSWORD = "a long enough password";
    private static final Browser BROWSER = launch();

    final Page page;
    private final List<String> scriptErrors = new ArrayList<>();

    Screen() {
        page = BROWSER.newContext(new Browser.NewContextOptions()
                        .setViewportSize(1440, 900)
                        .setBaseURL(App.ADDRESS)
                        .setLocale("en-GB")
                        .setPermissions(List.of("clipboard-read", "clipboard-write")))
                .newPage();
        page.onPageError(scriptErrors::add);
    }

    private static Browser launch() {
        Path chromium = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(folder -> Stream.of("chromium", "chromium-browser", "google-chrome")
                        .map(name -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .or(() -> Optional.ofNullable(System.getenv("SLUICE_TEST_BROWSER"))
                        .map(Path::of))
                .orElseThrow(() -> new AssertionError(
                        "The browser tests need chromium on PATH, or the path of a Chrome in SLUICE_TEST_BROWSER."));
        com.microsoft.playwright.assertions.PlaywrightAssertions.setDefaultAssertionTimeout(20_000);
        return Playwright.create().chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(chromium));
    }

    static Screen signedIn(Client user) {
        App.ADMIN
                .send("PUT", "users/" + user.name() + "/password", Json.object().put("password", PASSWORD))
                .ok();
        var screen = new Screen();
        screen.signIn(user.name(), PASSWORD);
        screen.sees("Flows");
        return screen;
    }

    void signIn(String name, String password) {
        page.navigate("/login");
        page.locator("input[name=username]").fill(name);
        page.locator("input[name=password]").fill(password);
        page.keyboard().press("Enter");
    }

    Locator button(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    void press(String name) {
        button(name).last().click();
    }

    /** In the dialog that is open. */
    void confirm(String name) {
        Locator button = page.locator("vaadin-dialog[opened]")
                .last()
                .getByRole(
                        AriaRole.BUTTON,
                        new Locator.GetByRoleOptions().setName(name).setExact(true));
        button.click();
    }

    Locator field(String label) {
        return page.getByRole(
                        AriaRole.TEXTBOX,
                        new Page.GetByRoleOptions().setName(label).setExact(true))
                .last();
    }

    void choose(Locator select, String option) {
        select.click();
        page.getByRole(AriaRole.OPTION, new Page.GetByRoleOptions().setName(option))
                .first()
                .click();
    }

    /** The inspector's field whose place ends so. */
    Locator setting(String ending) {
        return page.locator("[data-place$='/" + ending + "']");
    }

    void sees(String text) {
        assertThat(page.getByText(text)
                        .filter(new Locator.FilterOptions().setVisible(true))
                        .first())
                .isVisible();
    }

    /** With the mouse, in steps, and without letting go. */
    void dragOver(Locator from, Locator to) {
        from.hover();
        page.mouse().down();
        BoundingBox target = to.boundingBox();
        page.mouse()
                .move(target.x + target.width / 2, target.y + target.height / 2, new Mouse.MoveOptions().setSteps(12));
    }

    void drag(Locator from, Locator to) {
        dragOver(from, to);
        page.mouse().up();
    }

    void shoot(String name) {
        for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
            page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
            Path file = Path.of("target/screenshots", name + "-" + scheme.name().toLowerCase(Locale.ROOT) + ".png");
            page.screenshot(new Page.ScreenshotOptions().setPath(file).setAnimations(ScreenshotAnimations.DISABLED));
        }
    }

    @Override
    public void close() {
        page.screenshot(new Page.ScreenshotOptions().setPath(Path.of("target/screenshots/last.png")));
        page.context().close();
        org.assertj.core.api.Assertions.assertThat(scriptErrors).isEmpty();
    }
}
