package dev.sluice.ui.dialogs;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.Client;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** The way to a dialog, and what must hold of it. */
final class DialogSteps {
    /** The main buttons of the dialogs that can write over something stored. */
    private static final Set<String> SAVING = Set.of("Save", "Rename");

    /** An option such as force=true, a JSON Pointer, or a setting's key in brackets. */
    private static final Pattern API_WORDS = Pattern.compile("[a-z]=\\w|[a-z]/\\d+/[a-z]|\\([a-z]+[A-Z]\\w*\\)");

    final Screen screen;
    final String picture;
    private boolean hasMetAChange;
    private boolean hasEnded;

    DialogSteps(Screen screen, DialogRow row) {
        this.screen = screen;
        picture = "dialog-%s-%s".formatted(row.source(), row.name().replace(' ', '-'));
    }

    static IntSupplier count(String list) {
        return () -> ADMIN.items(list).size();
    }

    static IntSupplier audited(String subject) {
        return count("audit?search=" + Client.encoded(subject));
    }

    static IntSupplier revisionOf(TestFlow flow) {
        return () -> flow.draft().path("revision").intValue();
    }

    DialogSteps open(String path) {
        screen.visit(path);
        return this;
    }

    DialogSteps press(String button) {
        screen.press(button);
        return this;
    }

    /** In the entry of a list that has that text. */
    DialogSteps press(String button, String entry) {
        screen.page
                .locator(".entry", new Page.LocatorOptions().setHasText(entry))
                .getByRole(AriaRole.BUTTON, new Locator.GetByRoleOptions().setName(button))
                .click();
        screen.settle();
        return this;
    }

    DialogSteps click(String text) {
        screen.page
                .getByText(text)
                .filter(new Locator.FilterOptions().setVisible(true))
                .last()
                .click();
        screen.settle();
        return this;
    }

    DialogSteps menu(String opener, String item) {
        screen.menu(opener, item);
        screen.settle();
        return this;
    }

    DialogSteps fill(String label, String text) {
        screen.field(label).fill(text);
        return this;
    }

    DialogSteps upload(String name, String content) {
        screen.upload(name, content.getBytes(java.nio.charset.StandardCharsets.UTF_8));
        return this;
    }

    DialogSteps sees(String text) {
        screen.sees(text);
        return this;
    }

    private Locator dialogs() {
        return screen.page.locator("vaadin-dialog[opened]");
    }

    private Locator button(String name) {
        return dialogs()
                .last()
                .getByRole(
                        AriaRole.BUTTON,
                        new Locator.GetByRoleOptions().setName(name).setExact(true));
    }

    /** Someone else changes what the dialog edits. Its button must then be refused, and leave what is stored as it is. */
    DialogSteps refusesAfter(String button, Runnable theirChange, Supplier<JsonNode> stored) {
        button(button).waitFor();
        theirChange.run();
        JsonNode theirs = stored.get();
        button(button).click();
        assertThat(dialogs().last().locator(".notice.danger")).isVisible();
        Assertions.assertThat(stored.get()).isEqualTo(theirs);
        hasMetAChange = true;
        return this;
    }

    DialogSteps refusesAfter(String button, Runnable theirChange, String path) {
        return refusesAfter(button, theirChange, () -> read(path));
    }

    /** A list is read to its last page. */
    private static JsonNode read(String path) {
        JsonNode first = ADMIN.get(path).ok();
        return first.has("items") ? ADMIN.items(path) : first;
    }

    /** After such a refusal, their version is loaded and saved. What is stored then holds all of these. */
    void merges(Runnable theirChange, String path, IntSupplier saves, String... stored) {
        refusesAfter("Save", theirChange, path)
                .press("Load their version")
                .sees("This is their version")
                .actsOnce("Save", saves);
        Assertions.assertThat(read(path).toString()).contains(stored);
    }

    /** A double click on the button moves that number by one, closes the dialog and shows no error. */
    void actsOnce(String button, IntSupplier number) {
        if (SAVING.contains(button))
            Assertions.assertThat(hasMetAChange)
                    .as("An editor is saved from a stale tab")
                    .isTrue();
        movesOnce(button, number);
    }

    /** For a dialog that only makes something new, and so has nothing to write over. */
    void savesNewOnce(IntSupplier number) {
        movesOnce("Save", number);
    }

    private void movesOnce(String button, IntSupplier number) {
        int before = number.getAsInt();
        doubleClick(button);
        Awaitility.await().pollInterval(Duration.ofMillis(30)).until(number::getAsInt, now -> now != before);
        Assertions.assertThat(Math.abs(number.getAsInt() - before)).isOne();
    }

    DialogSteps downloadsOnce() {
        return downloadsOnce("Download");
    }

    DialogSteps downloadsOnce(String link) {
        List<Download> files = new ArrayList<>();
        Consumer<Download> collect = files::add;
        screen.page.onDownload(collect);
        screen.page
                .waitForDownload(() -> dialogs().last().getByText(link).dblclick())
                .path();
        screen.settle();
        screen.page.offDownload(collect);
        Assertions.assertThat(files).hasSize(1);
        return this;
    }

    /** For a dialog that only shows something. */
    void closes() {
        button("Close").waitFor();
        int before = dialogs().count();
        doubleClick("Close");
        assertThat(dialogs()).hasCount(before - 1);
    }

    private void doubleClick(String name) {
        button(name).waitFor();
        screen.fits(picture);
        Assertions.assertThat(dialogs().last().locator(".notice").allInnerTexts())
                .noneMatch(API_WORDS.asPredicate());
        dialogs().last().evaluate("dialog => dialog.dataset.pressed = ''");
        button(name).dblclick();
        assertThat(screen.page.locator("vaadin-dialog[opened][data-pressed]")).hasCount(0);
        screen.settle();
        assertThat(screen.page.locator("vaadin-notification-card[theme~=error]"))
                .hasCount(0);
        hasEnded = true;
    }

    boolean hasEnded() {
        return hasEnded;
    }
}
