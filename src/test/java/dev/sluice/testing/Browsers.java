package dev.sluice.testing;

import com.google.gson.JsonObject;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.options.ReducedMotion;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The one Chromium that the tests share, and its windows. */
final class Browsers {
    private static final Browser BROWSER = launch();

    /** Without cookies or storage, but with the scripts in their caches. */
    private static final Deque<BrowserContext> SPARE = new ArrayDeque<>();

    private static final String USUAL_LOCALE = "en-GB";

    /** These are not used again, as a context's locale can't be changed. */
    private static final Set<BrowserContext> IN_OTHER_LOCALES = new HashSet<>();

    private Browsers() {}

    static Page newPage() {
        return (SPARE.isEmpty() ? newContext(USUAL_LOCALE) : SPARE.pop()).newPage();
    }

    static Page newPage(String locale) {
        BrowserContext context = newContext(locale);
        IN_OTHER_LOCALES.add(context);
        return context.newPage();
    }

    static void close(Page page) {
        // The server hears that the screen is gone only from a page that is left, and would keep it up to date for
        // minutes.
        page.navigate("about:blank");
        BrowserContext context = page.context();
        if (IN_OTHER_LOCALES.remove(context)) {
            context.close();
            return;
        }
        var storage = new JsonObject();
        storage.addProperty("origin", App.ADDRESS);
        storage.addProperty("storageTypes", "local_storage");
        context.newCDPSession(page).send("Storage.clearDataForOrigin", storage);
        context.pages().forEach(Page::close);
        context.clearCookies();
        SPARE.push(context);
    }

    private static BrowserContext newContext(String locale) {
        return BROWSER.newContext(new Browser.NewContextOptions()
                .setViewportSize(1440, 900)
                .setBaseURL(App.ADDRESS)
                .setLocale(locale)
                .setReducedMotion(ReducedMotion.REDUCE)
                .setPermissions(List.of("clipboard-read", "clipboard-write")));
    }

    private static Browser launch() {
        // The headless shell is the same engine without a browser's own windows, and much quicker.
        Path chromium = Stream.of("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .or(() -> Optional.ofNullable(System.getenv("SLUICE_TEST_BROWSER"))
                        .map(Path::of))
                .orElseThrow(() -> new AssertionError(
                        "The browser tests need chromium on PATH, or the path of a Chrome in SLUICE_TEST_BROWSER."));
        com.microsoft.playwright.assertions.PlaywrightAssertions.setDefaultAssertionTimeout(20_000);
        return Playwright.create()
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(chromium)
                        .setArgs(List.of( // Without a graphics card, emulating one takes more time than all the rest.
                                "--disable-gpu",
                                "--disable-software-rasterizer",
                                "--use-fake-device-for-media-stream",
                                "--use-fake-ui-for-media-stream")));
    }
}
