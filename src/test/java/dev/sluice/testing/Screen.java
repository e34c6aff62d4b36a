package dev.sluice.testing;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Mouse;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.BoundingBox;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.Cookie;
import com.microsoft.playwright.options.FilePayload;
import com.microsoft.playwright.options.ReducedMotion;
import com.microsoft.playwright.options.ScreenshotAnimations;
import com.microsoft.playwright.options.ViewportSize;
import dev.sluice.value.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** A browser tab, and what a person does in one. With {@code -Dsluice.pictures=true}, screenshots go to target/screenshots. */
public final class Screen implements AutoCloseable {
    public static final String PASSWORD = "a long enough password";

    private static final String AXE =
            org.assertj.core.util.Files.contentOf(new File("frontend/node_modules/axe-core/axe.min.js"), UTF_8);
    private static final String LAYOUT_FAULTS =
            org.assertj.core.util.Files.contentOf(new File("src/test/resources/layout-faults.js"), UTF_8);

    private static final String FAULTS = """
            async (onlyColours) => {
              const { violations } = await axe.run({ preload: false, resultTypes: ['violations'], ...(onlyColours && { runOnly: ['color-contrast', 'link-in-text-block'] }) });
              const icons = [...document.querySelectorAll('sluice-icon[name]')].map(icon => icon.getAttribute('name'));
              const sprite = icons.length ? await (await fetch('/assets/icons.svg')).text() : '';
              const drawn = [...document.querySelectorAll('sluice-chat')].flatMap(chat => [...chat.shadowRoot.querySelectorAll('svg')]);
              return [
                ...violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
                  .flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`)),
                ...icons.filter(name => !sprite.includes(`id="${name}"`)).map(name => `no icon ${name}`),
                ...drawn.filter(svg => !svg.firstChild).map(svg => `no icon in ${svg.parentElement.className}`),
              ];
            }""";

    public final Page page;
    private Client user = App.NOBODY;
    private final List<String> scriptErrors = new ArrayList<>();

    public Screen() {
        this(Browsers.newPage());
    }

    /** In a browser whose language is another than English. */
    public static Screen inLocale(String locale) {
        return new Screen(Browsers.newPage(locale));
    }

    private Screen(Page page) {
        this.page = page;
        page.onPageError(scriptErrors::add);
        page.onConsoleMessage(message -> {
            if (message.text().contains("Content Security Policy")) scriptErrors.add(message.text());
        });
        page.setDefaultTimeout(20_000);
        page.onDialog(com.microsoft.playwright.Dialog::accept);
    }

    public static Screen signedIn(Client user) {
        App.ADMIN
                .send("PUT", "users/" + user.name() + "/password", Json.object().put("password", PASSWORD))
                .ok();
        var screen = new Screen();
        screen.user = user;
        screen.signInAgain();
        return screen;
    }

    /** Hashing a password is slow on purpose, so one admin signs in once, and its cookie begins each further session. It has no page yet. */
    public static Screen ofAnAdmin() {
        var screen = new Screen();
        screen.user = SharedAdmin.USER;
        screen.page.context().addCookies(SharedAdmin.COOKIES);
        return screen;
    }

    private static final class SharedAdmin {
        static final Client USER = App.user("admin");
        static final List<Cookie> COOKIES = cookies();

        private static List<Cookie> cookies() {
            try (Screen screen = signedIn(USER)) {
                return screen.page.context().cookies().stream()
                        .filter(cookie -> !cookie.name.equals("JSESSIONID"))
                        .toList();
            }
        }
    }

    public Client user() {
        return user;
    }

    /** In a new session. */
    public void signInAgain() {
        page.context().clearCookies();
        signIn(user.name(), PASSWORD);
        assertThat(page.locator("h1")).hasText(Pattern.compile("^(Flows|Home)$"));
    }

    public void signIn(String name, String password) {
        page.navigate("/login");
        page.locator("input[name=username]").fill(name);
        page.locator("input[name=password]").fill(password);
        page.keyboard().press("Enter");
    }

    public Locator button(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    public void press(String name) {
        button(name).last().click();
        settle();
    }

    /** In the dialog that is open. */
    public void confirm(String name) {
        Locator button = page.locator("vaadin-dialog[opened]")
                .last()
                .getByRole(
                        AriaRole.BUTTON,
                        new Locator.GetByRoleOptions().setName(name).setExact(true));
        button.click();
    }

    public Locator field(String label) {
        return page.getByRole(
                        AriaRole.TEXTBOX,
                        new Page.GetByRoleOptions().setName(label).setExact(true))
                .last();
    }

    public void choose(Locator select, String option) {
        select.click();
        page.getByRole(AriaRole.OPTION, new Page.GetByRoleOptions().setName(option))
                .first()
                .click();
        settle();
    }

    /** The server's answer may draw a form again, which drops a click on the old one, and puts the focus back a task later. */
    public void settle() {
        page.waitForFunction("""
                async () => {
                  const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
                  do await frame(); while (Object.values(window.Vaadin?.Flow?.clients ?? {}).some(client => client.isActive?.()));
                  await frame();
                  return true;
                }""");
    }

    /** Opens the address with no dialog left over, and loads the page only if it must. */
    public void visit(String path) {
        // This outlasts a reload that is under way, which evaluate() would not.
        Object state = page.waitForFunction(
                        "window.isStaying && !document.querySelector('vaadin-dialog, sluice-saving[failed]') ? 'ready' : 'not ready'")
                .jsonValue();
        if (state.equals("ready")) follow(path + (path.contains("?") ? "&" : "?") + Documents.unique("visit"));
        else {
            page.navigate("/" + path);
            settle();
            page.evaluate("window.isStaying = true; addEventListener('beforeunload', () => window.isStaying = false)");
        }
    }

    /** As a link inside the app does, which is much quicker than loading the page. */
    public void follow(String path) {
        page.waitForResponse(
                response -> String.valueOf(response.request().postData()).contains("ui-navigate"),
                () -> page.evaluate("""
                        href => {
                          const link = Object.assign(document.createElement('a'), { href });
                          link.setAttribute('router-link', '');
                          document.body.appendChild(link).click();
                          link.remove();
                        }""", path));
        settle();
    }

    /** The inspector's field whose place ends so. */
    public Locator setting(String ending) {
        return page.locator("[data-place$='/" + ending + "']");
    }

    public void sees(String text) {
        assertThat(page.getByText(text)
                        .filter(new Locator.FilterOptions().setVisible(true))
                        .first())
                .isVisible();
    }

    /** With the mouse, in steps, and without letting go. */
    public void dragOver(Locator from, Locator to) {
        from.hover();
        page.mouse().down();
        BoundingBox target = to.boundingBox();
        page.mouse()
                .move(target.x + target.width / 2, target.y + target.height / 2, new Mouse.MoveOptions().setSteps(12));
    }

    public void drag(Locator from, Locator to) {
        dragOver(from, to);
        page.mouse().up();
    }

    /** Takes screenshots in both themes, and checks axe-core's rules and that all icons exist. */
    public void shoot(String name) {
        // Not as a script tag, which the page's content security policy would refuse.
        if (page.evaluate("typeof axe").equals("undefined")) page.evaluate(AXE + ";0");
        for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
            page.emulateMedia(
                    new Page.EmulateMediaOptions().setColorScheme(scheme).setReducedMotion(ReducedMotion.REDUCE));
            keep(name + "-" + scheme.name().toLowerCase(Locale.ROOT));
            org.assertj.core.api.Assertions.assertThat((List<?>) page.evaluate(FAULTS, scheme == ColorScheme.DARK))
                    .as("%s, %s", name, scheme)
                    .isEmpty();
        }
    }

    /** Takes screenshots at a phone's width and a laptop's, and fails if anything is clipped or overlaps in one. */
    public void fits(String name) {
        List<String> faults = new ArrayList<>();
        ViewportSize before = page.viewportSize();
        for (int width : List.of(390, 1280)) {
            page.setViewportSize(width, 800);
            settle();
            keep(name + "-" + width);
            ((List<?>) page.evaluate("() => {" + LAYOUT_FAULTS + "return layoutFaults() }"))
                    .forEach(fault -> faults.add("At %d px, %s".formatted(width, fault)));
        }
        page.setViewportSize(before.width, before.height);
        org.assertj.core.api.Assertions.assertThat(faults).as(name).isEmpty();
    }

    public void keep(String name) {
        if (!Boolean.getBoolean("sluice.pictures")) return;
        page.screenshot(new Page.ScreenshotOptions()
                .setPath(Path.of("target/screenshots", name + ".png"))
                .setAnimations(ScreenshotAnimations.DISABLED));
    }

    /** The card of the node with that id. */
    public Locator node(String id) {
        return page.locator("[data-node='" + id + "']").last();
    }

    public void keys(String... keys) {
        for (String key : keys) page.keyboard().press(key);
    }

    public void menu(String opener, String item) {
        press(opener);
        page.getByRole(AriaRole.MENUITEM)
                .getByText(item, new Locator.GetByTextOptions().setExact(true))
                .click();
    }

    public void upload(String name, byte[] content) {
        page.locator("vaadin-upload input[type=file]").setInputFiles(new FilePayload(name, "text/csv", content));
        assertThat(page.locator(".picked")).containsText(name);
    }

    public String download(String link) throws IOException {
        return Files.readString(page.waitForDownload(() ->
                        page.getByRole(AriaRole.LINK).getByText(link).last().click())
                .path());
    }

    @Override
    public void close() {
        keep("last");
        Browsers.close(page);
        org.assertj.core.api.Assertions.assertThat(scriptErrors).isEmpty();
    }
}
