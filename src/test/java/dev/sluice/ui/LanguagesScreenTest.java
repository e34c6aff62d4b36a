package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class LanguagesScreenTest {
    private static void say(Screen screen, String text) {
        screen.field("Nachricht").fill(text);
        screen.keys("Enter");
    }

    @Test
    void aVisitorReadsTheirBrowsersLanguageAndTheBuildersWords() {
        String account = App.account();
        String sales = App.objectClass(
                "{properties: [{name: 'shop', type: 'string'}, {name: 'sales', type: 'decimal'}], permissions: [{role: '%s', operations: ['read']}]}"
                        .formatted(account),
                "{shop: 'Wien', sales: 523.06}");
        FakeModel model = FakeModel.that(
                calls(
                        "run_sql",
                        "{show: 'bar', title: 'Umsatz nach Filiale', query: 'select shop, sales from %s'}"
                                .formatted(sales)),
                calls("refund", "{amount: 264, orderNo: '10494'}"),
                FakeTurn.fails(400, "No."));
        TestChat chat = TestChat.of(
                model,
                """
                {auth: {type: 'public'}, runAs: '%s', label: 'Help', greeting: 'How can we help?', words: [
                  {key: 'label', language: 'de', text: 'Hilfe'}, {key: 'greeting', language: 'de', text: 'Wie können wir helfen?'},
                  {key: 'send', language: 'de', text: 'Los'}, {key: 'caption', text: '<b>Fernhill</b>'},
                  {key: 'send', language: 'sv', text: 'Skicka'}]}""".formatted(account),
                "{tools: [{type: 'sql', classes: [{class: '%s'}]}, %s]}"
                        .formatted(sales, RefundAgent.tools("{}").get(0)),
                "{}",
                RefundAgent.action(RefundAgent.newBank()));
        try (Screen screen = Screen.inLocale("de-AT")) {
            screen.page.navigate(WidgetTest.site(
                            "<sluice-chat chat='%s' bubble usage ask-first></sluice-chat>".formatted(chat.name()))
                    .url());
            Locator widget = screen.page.locator("sluice-chat");
            screen.press("Chat öffnen");
            screen.sees("Wie können wir helfen?");
            assertThat(widget.locator(".header .words")).hasText("Hilfe<b>Fernhill</b>");
            assertThat(widget.locator(".root")).hasAttribute("lang", "de");

            screen.field("Nachricht").fill("Bitte erstatten Sie meine Mühle.");
            screen.press("Los");
            screen.sees("Ihre Genehmigung ist nötig");
            assertThat(widget.locator(".result")).containsText("523,06");
            say(screen, "Und die Filter");
            screen.sees("Wartet auf diesen Schritt");
            screen.fits("widget-german");

            widget.evaluate("chat => chat.lang = 'fr'");
            screen.sees("Votre approbation est requise");
            screen.sees("How can we help?");
            screen.fits("widget-french");
            widget.evaluate("chat => chat.lang = 'sv'");
            assertThat(screen.button("Skicka")).isVisible();
            assertThat(screen.button("Approve")).isVisible();
            widget.evaluate("chat => chat.removeAttribute('lang')");

            screen.press("Entfernen");
            screen.press("Genehmigen");
            assertThat(widget.locator(".message .notice"))
                    .containsText("Was er bis dahin gespeichert oder gesendet hat, bleibt bestehen.");
            Locator alert = screen.page.getByRole(AriaRole.ALERT);
            assertThat(alert).hasText("Etwas ist schiefgelaufen, daher gibt es keine Antwort.");
            screen.shoot("widget-german-failed");

            widget.locator("input[type=file]")
                    .setInputFiles(new FilePayload("a.zip", "application/zip", new byte[] {1}));
            say(screen, "Hier ist die Rechnung");
            assertThat(alert).containsText("a.zip kann nicht angehängt werden.");
            chat.flow().make("paused").ok();
            screen.press("Los");
            assertThat(alert).containsText("Dieser Chat ist zurzeit nicht verfügbar.");

            // The longest caption.
            widget.evaluate("chat => chat.toggleAttribute('incognito')");
            screen.sees("Inkognito");
            screen.fits("widget-german-incognito");
        }
    }

    @Test
    void aSharedConversationFollowsTheReadersLanguage() {
        TestChat.Conversation talk = TestChat.of(FakeModel.that(says("Hei."))).begin(ADMIN);
        talk.send("Hei").ok();
        String token =
                ADMIN.post(talk.path() + "/share", null).ok().path("token").stringValue();
        try (Screen screen = Screen.inLocale("nn-NO")) {
            screen.page.navigate("/shared/" + token);
            assertThat(screen.page).hasTitle("En delt samtale");
            assertThat(screen.page.locator("html")).hasAttribute("lang", "nb");
            screen.sees("Skrivebeskyttet kopi fra");
        }
    }

    @Test
    void aBuilderFindsAWordByItsEnglishText() {
        TestChat chat = TestChat.of(FakeModel.that(says("Hello.")));
        Assertions.assertThat(ADMIN.get("chats/" + chat.name()).ok().has("words"))
                .isFalse();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/%s?at=/actions/0/triggers/0".formatted(chat.name()));
            screen.setting("words")
                    .getByText("Add", new Locator.GetByTextOptions().setExact(true))
                    .click();
            screen.setting("words/0/key").locator("input").fill("larger than");
            Locator option = screen.page.getByRole(AriaRole.OPTION);
            assertThat(option).hasText("fileTooLarge · {name} is larger than {size} MB.");
            screen.keep("words-picker");
            option.click();
            chat.flow().untilDraftHas("triggers/0/words/0/key", "fileTooLarge");
            screen.settle();
            screen.setting("words/0/language").locator("input").fill("sv");
            chat.flow().untilDraftHas("triggers/0/words/0/language", "sv");
            screen.setting("words/0/text").locator("textarea").fill("{file} är för stor.");
            screen.sees("fileTooLarge has no placeholder {file}. Use one of: {name}, {size}.");
            screen.shoot("words-setting");

            // Sluice's own screens keep the widget in English, whatever the browser's language.
            screen.page.navigate("/chats");
            assertThat(screen.page.locator("sluice-chat")).hasAttribute("lang", "en");
        }
    }
}
