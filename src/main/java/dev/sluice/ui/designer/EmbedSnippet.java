package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.AnchorTarget;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.access.BrowserTokens;
import dev.sluice.access.SignIn;
import dev.sluice.flow.Action;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.ui.kit.ChatWidget;
import dev.sluice.ui.kit.Components;
import java.util.List;
import org.springframework.web.util.HtmlUtils;

/** How to put a published chat or form on a site, with a way to try it. */
final class EmbedSnippet {
    private EmbedSnippet() {}

    static Div of(BrowserTokens tokens, SignIn signIn, String origin, ChatTrigger chat) {
        var preview = new ChatWidget(chat.name(), "");
        Div steps = div("stack");
        Div snippet = div("");
        Div choice = div("");
        show(false, origin, chat, choice, snippet);
        steps.add(choice, snippet);
        switch (chat.auth()) {
            case Auth.Token _ -> {
                TextField token =
                        Components.textField("A token to try it with", "", "Your app signs one for each of its users.");
                token.addValueChangeListener(
                        change -> preview.setToken(change.getValue().strip()));
                steps.add(token);
            }
            case Auth.Anyone _ ->
                steps.add(caption(
                        chat.origins().isEmpty()
                                ? "Any site can use it. List yours under Origins to change that."
                                : "It works on " + String.join(", ", chat.origins()) + "."));
            case Auth.ApiKey _, Auth.Basic _, Auth.Header _, Auth.Signed _ -> {
                preview.asUser(tokens, signIn);
                steps.add(
                        caption(
                                "It is under Chats for everyone who may run it. An API key doesn't belong in a public page: for your own site, make its auth Public or Token."));
            }
        }
        steps.add(Components.value(
                "For OpenAI's clients", "", "base URL  %s/v1\nmodel     %s".formatted(origin, chat.name())));
        return div("embedding", steps, preview);
    }

    static Div of(String origin, FormTrigger form, Action action) {
        String address = origin + form.address() + (form.auth() instanceof Auth.Token ? "?form.token=…" : "");
        Div steps = div("stack", Components.value("Address", form.title(), address));
        if (!(form.auth() instanceof Auth.Token)) {
            var open = new Anchor(form.address(), "Open the form", AnchorTarget.BLANK);
            open.setClassName("button");
            steps.add(div("row", open));
        }
        if (form.auth() instanceof Auth.ApiKey)
            steps.add(caption("It is on the home page of everyone who may run it."));
        else
            steps.add(Components.value(
                    "HTML",
                    "to embed it",
                    "<script src=\"%s/embed/form.js\" defer></script>\n<iframe src=\"%s\" title=\"%s\" style=\"width: 100%%; border: 0\"></iframe>"
                            .formatted(origin, address, HtmlUtils.htmlEscape(form.shownName(action), "UTF-8"))));
        return steps;
    }

    private static void show(boolean inline, String origin, ChatTrigger chat, Div choice, Div snippet) {
        choice.removeAll();
        choice.add(Components.segments(
                "Layout",
                List.of(false, true),
                inline,
                one -> one ? "Inline" : "Bubble",
                chosen -> show(chosen, origin, chat, choice, snippet)));
        snippet.removeAll();
        snippet.add(Components.value(
                "HTML",
                chat.title(),
                "<script src=\"%s/embed/chat.js\" defer></script>\n<sluice-chat chat=\"%s\"%s%s></sluice-chat>"
                        .formatted(
                                origin,
                                chat.name(),
                                inline ? "" : " bubble",
                                chat.auth() instanceof Auth.Anyone ? "" : " token=\"…\"")));
    }
}
