package dev.sluice.ui.chats;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatAccess.ChatCredentials;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** A conversation's title, and what its owner can do with it. */
record ConversationActions(ChatsView.Services services, UUID id, Runnable changed, Runnable deleted) {
    private ChatAccess.OpenedConversation conversation() {
        return services.access()
                .open(
                        id,
                        new ChatCredentials(
                                "Bearer "
                                        + services.tokens()
                                                .issue(services.currentUser().signIn()),
                                ""));
    }

    List<Component> bar() {
        ChatAccess.OpenedConversation conversation = conversation();
        String title = conversation.title().isEmpty() ? "New conversation" : conversation.title();
        String with = conversation
                .chat()
                .map(chat -> "with " + chat.trigger().shownName())
                .orElse("Its chat is no longer published");
        List<Component> parts = new ArrayList<>(List.of(Components.heading(title, with)));
        conversation
                .chat()
                .filter(chat -> !services.drafts()
                        .flowsWhere(flow -> flow.name().equals(chat.flow()) && flow.isOpenTo(services.caller()))
                        .isEmpty())
                .ifPresent(chat -> parts.add(new RouterLink(
                        "Open in the designer", DesignerView.class, new RouteParameters("flow", chat.flow()))));
        parts.addAll(List.of(
                button(services.shares().token(conversation).isPresent() ? "Shared" : "Share", "link", this::share),
                iconButton(
                        "Rename",
                        "pencil",
                        () -> Modal.edit(() -> Optional.of(conversation().title()), this::renaming)),
                iconButton(
                        "Delete",
                        "trash",
                        () -> Modal.confirm(
                                "Delete this conversation?",
                                "Its messages, its files, the logs of its runs and any link to it go for good.",
                                "Delete",
                                () -> {
                                    services.conversations().delete(conversation());
                                    deleted.run();
                                }))));
        return parts;
    }

    private Modal renaming(String title) {
        TextField field = Components.textField("Title", title, "");
        return new Modal("Rename the conversation", field).withAction("Rename", () -> {
            services.conversations().rename(conversation(), field.getValue());
            changed.run();
        });
    }

    private void share() {
        UI.getCurrent().getPage().executeJs("return location.origin").then(String.class, origin -> {
            Modal modal = new Modal("Share the conversation").wide().closable();
            showLink(modal, origin);
            modal.open();
        });
    }

    private void showLink(Modal modal, String origin) {
        Function<Consumer<ChatAccess.OpenedConversation>, Runnable> doing = work -> () -> {
            if (modal.attempt(() -> work.accept(conversation()))) showLink(modal, origin);
            changed.run();
        };
        modal.body().removeAll();
        modal.body()
                .add(
                        new Paragraph(
                                "Anyone with the link can read the messages as they were when you made it, without signing in. They get no files and no later messages."));
        services.shares()
                .token(conversation())
                .ifPresentOrElse(
                        token -> modal.body()
                                .add(
                                        Components.value("Link", "", origin + "/shared/" + token),
                                        div(
                                                "row",
                                                button(
                                                        "Bring it up to date",
                                                        "",
                                                        doing.apply(services.shares()::share)),
                                                button("Revoke the link", "", doing.apply(services.shares()::revoke)))),
                        () -> modal.body()
                                .add(div(
                                        "row", primary("Make a link", "link", doing.apply(services.shares()::share)))));
    }
}
