package dev.sluice.ui.chats;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.BrowserTokens;
import dev.sluice.catalog.Drafts;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.Conversations;
import dev.sluice.chat.SharedConversations;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import jakarta.annotation.security.PermitAll;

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
        add(new ChatBrowser(services, Components.inUrl(event, "chat"), Components.inUrl(event, "conversation")));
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
