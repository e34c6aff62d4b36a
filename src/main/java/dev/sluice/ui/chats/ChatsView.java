package dev.sluice.ui.chats;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.BrowserTokens;
import dev.sluice.catalog.Drafts;
import dev.sluice.chat.Chat;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.Conversations;
import dev.sluice.chat.SharedConversations;
import dev.sluice.ui.kit.ChatWidget;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ListAndDetail;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The user's conversations, beside the one that is open. */
@Route("chats")
@PageTitle("Chats · Sluice")
@PermitAll
public class ChatsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public ChatsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new ChatBrowser(
                Components.queryParameter(event, "chat"), Components.queryParameter(event, "conversation")));
    }

    /** Made anew on each navigation. Detaching the old one stops its background work. */
    private final class ChatBrowser extends Div {
        private static final int PAGE = 100;

        private final List<Chat> chats;
        private final Div list = div("scroll");
        private final Div bar = div("bar chat-bar");
        private final Div main = div("screen");
        private final ListAndDetail panes;
        private String search = "";
        private int shown = PAGE;
        private @Nullable UUID current;

        ChatBrowser(String chat, String conversation) {
            chats = services.access().chatsOf(services.caller());
            Div head = div("bar", new H1("Chats"), div("grow"));
            if (services.caller().builds())
                head.add(iconButton(
                        "New agent", "bot", () -> services.newAgentDialog().open()));
            if (!chats.isEmpty()) head.add(button("New chat", "square-pen", () -> openNew(chats.getFirst())));
            list.getElement().setAttribute("data-walk", "select");
            panes = new ListAndDetail(
                    "All chats",
                    div(
                            "side",
                            head,
                            div(
                                    "filters",
                                    Components.search("Search conversations", "Search conversations", "", text -> {
                                        search = text;
                                        showList();
                                    })),
                            list),
                    main);
            panes.addClassName("chats");
            setClassName("screen");
            add(panes);

            if (!conversation.isEmpty())
                open(ValueType.id(conversation).orElseThrow(() -> Failure.notFound("conversation", conversation)));
            else if (!chat.isEmpty())
                openNew(chats.stream()
                        .filter(one -> one.trigger().name().equals(chat))
                        .findFirst()
                        .orElseThrow(() -> Failure.notFound("chat", chat)));
            else showStart();
        }

        /** A new chat beside the list. A phone starts with the list, unless that is empty. */
        private void showStart() {
            Components.rememberInUrl("chats", Map.of());
            newDefaultChat();
            if (services.conversations()
                    .list(services.caller(), "", null, 1)
                    .items()
                    .isEmpty()) panes.showDetail();
            else panes.showList();
        }

        private void newDefaultChat() {
            if (!chats.isEmpty()) {
                newChat(chats.getFirst());
                return;
            }
            boolean builds = services.caller().builds();
            Component[] steps = builds
                    ? new Component[] {
                        primary(
                                "New agent",
                                "plus",
                                () -> services.newAgentDialog().open())
                    }
                    : new Component[0];
            show(
                    null,
                    Components.empty(
                            "messages-square",
                            "There is nobody to talk to yet",
                            builds
                                    ? "An agent is a flow with an Agent node and a chat trigger. Make one here, and give it tools in the designer."
                                    : "Chats that one of your roles may run will show here.",
                            steps));
        }

        private void openNew(Chat chat) {
            remember(chat);
            newChat(chat).focusComposer();
            panes.showDetail();
        }

        /** The widget stays the same one whatever is chosen above it, and so keeps what has been typed and attached. */
        private ChatWidget newChat(Chat first) {
            ChatWidget widget = widget(first.trigger().name(), "");
            Select<Chat> with = Components.select("Agent", chats, first, other -> {
                remember(other);
                widget.setChat(other.trigger().name());
            });
            with.setItemLabelGenerator(one -> one.trigger().shownName());
            var incognito = new Checkbox("Incognito");
            widget.bindIncognito(incognito);
            bar.removeAll();
            bar.add(with, div("grow"), incognito);
            widget.on("conversation", id -> {
                if (incognito.getValue()) showIncognitoBar(with.getValue());
                else remember(UUID.fromString(id.stringValue()));
            });
            show(null, bar, widget);
            return widget;
        }

        private void showIncognitoBar(Chat chat) {
            bar.removeAll();
            bar.add(
                    Components.heading(chat.trigger().shownName(), "Never stored, and gone when you leave"),
                    chip("", "hat-glasses", "Incognito"));
        }

        private void open(UUID id) {
            // On a phone, the way back from the list leads to the conversation as it was left.
            if (!id.equals(current)) {
                remember(id);
                show(id, bar, widget("", id.toString()));
            }
            panes.showDetail();
        }

        private void remember(Chat chat) {
            Components.rememberInUrl("chats", Map.of("chat", chat.trigger().name()));
        }

        private void remember(UUID id) {
            current = id;
            showBar(id);
            Components.rememberInUrl("chats", Map.of("conversation", id.toString()));
        }

        private ChatWidget widget(String chat, String conversation) {
            ChatWidget widget = new ChatWidget(chat, conversation)
                    .asUser(services.tokens(), services.currentUser().signIn())
                    .with("plain");
            widget.on("message", _ -> changed());
            return widget;
        }

        private void show(@Nullable UUID id, Component... parts) {
            current = id;
            main.removeAll();
            main.add(parts);
            showList();
        }

        private void changed() {
            if (current != null) showBar(current);
            showList();
        }

        private void showBar(UUID id) {
            var actions = new ConversationActions(services, id, this::changed, this::showStart);
            bar.removeAll();
            bar.add(actions.bar());
        }

        private void showList() {
            Page<Conversations.Listed> page = services.conversations().list(services.caller(), search, null, shown);
            list.removeAll();
            for (Conversations.Listed one : page.items()) {
                list.add(Components.markCurrent(
                        Components.pressable(
                                "entry",
                                () -> open(one.id()),
                                div(
                                        "words",
                                        span("strong clip", one.title()),
                                        div(
                                                "row",
                                                span(
                                                        "caption clip grow",
                                                        requireNonNullElse(one.chat(), "No longer published")),
                                                new TimeLabel(one.updatedAt(), "caption")))),
                        one.id().equals(current)));
            }
            if (page.items().isEmpty())
                list.add(div(
                        "entry caption",
                        new Span(
                                search.isEmpty()
                                        ? "Your conversations will show here, to you alone."
                                        : "No conversation matches.")));
            if (page.next() != null)
                list.add(div("entry", Components.linkButton("Show older", "", () -> {
                    shown += PAGE;
                    showList();
                })));
        }
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            ChatAccess access,
            BrowserTokens tokens,
            Conversations conversations,
            Drafts drafts,
            SharedConversations shares,
            NewAgentDialog newAgentDialog)
            implements ScreenServices {}
}
