package dev.sluice.ui.chats;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Components;
import jakarta.annotation.security.PermitAll;

@Route("chats")
@PageTitle("Chats · Sluice")
@PermitAll
public class ChatsView extends Div implements BeforeEnterObserver {
    private final Backend backend;

    public ChatsView(Backend backend) {
        this.backend = backend;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new ChatBrowser(backend, Components.inUrl(event, "chat"), Components.inUrl(event, "conversation")));
    }
}
