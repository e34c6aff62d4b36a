package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.checkbox.Checkbox;
import dev.sluice.access.BrowserTokens;
import dev.sluice.access.SignIn;
import dev.sluice.words.Languages;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** The widget that sites embed, inside one of Sluice's own screens. */
@Tag("sluice-chat")
public final class ChatWidget extends Component {
    /** @param conversation empty for a new one */
    public ChatWidget(String chat, String conversation) {
        getElement()
                .setAttribute("chat", chat)
                .setAttribute("conversation", conversation)
                .setAttribute("theme", "inherit")
                // The screen around it is in English.
                .setAttribute("lang", Languages.ENGLISH);
        UI.getCurrent().getPage().addJavaScript("context://" + Assets.versioned("embed/chat.js"));
    }

    /** It talks as the signed-in user, with a token that is renewed well before it is over. */
    public ChatWidget asUser(BrowserTokens tokens, SignIn signIn) {
        setToken(tokens.issue(signIn));
        addAttachListener(_ ->
                BackgroundTask.poll(BrowserTokens.LIFE.dividedBy(3), this, () -> tokens.issue(signIn), this::setToken));
        return with("usage");
    }

    public void setToken(String token) {
        getElement().setAttribute("token", token);
    }

    public void setChat(String chat) {
        getElement().setAttribute("chat", chat);
    }

    /** In the browser, as a message that is sent right after the tick must not be stored while the server has yet to hear of it. */
    public void bindIncognito(Checkbox box) {
        box.getElement()
                .executeJs(
                        "this.addEventListener('change', () => $0.toggleAttribute('incognito', this.checked))",
                        getElement());
    }

    /** Once a dialog that is closing has given the focus back. */
    public void focusComposer() {
        getElement().executeJs("""
                const focus = () => this.isConnected && (document.querySelector('vaadin-dialog') || !this.shadowRoot ? setTimeout(focus, 20)
                    : this.shadowRoot.querySelector('textarea').focus());
                setTimeout(focus)""");
    }

    public ChatWidget with(String flag) {
        getElement().setAttribute(flag, true);
        return this;
    }

    public void on(String event, Consumer<JsonNode> listener) {
        getElement()
                .addEventListener(
                        "sluice-" + event,
                        heard -> listener.accept(heard.getEventData().path("event.detail.id")))
                .addEventData("event.detail.id");
    }
}
