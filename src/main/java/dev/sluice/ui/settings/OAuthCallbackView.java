package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.server.VaadinSession;
import dev.sluice.access.User;
import dev.sluice.connect.Accounts;
import dev.sluice.connect.PendingSignIn;
import dev.sluice.ui.chats.ChatsView;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.value.Failure;
import jakarta.annotation.security.PermitAll;

/** Where a provider sends the browser back to. */
@Route(Accounts.CALLBACK)
@PageTitle("Connect an account · Sluice")
@PermitAll
public class OAuthCallbackView extends Div implements BeforeEnterObserver {
    private final CurrentUser currentUser;
    private final Accounts accounts;

    public OAuthCallbackView(CurrentUser currentUser, Accounts accounts) {
        this.currentUser = currentUser;
        this.accounts = accounts;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        VaadinSession session = VaadinSession.getCurrent();
        PendingSignIn pending = session.getAttribute(PendingSignIn.class);
        if (pending == null)
            throw Failure.conflict(
                    "No sign-in is under way in this browser. Start again from the link that you were given, or under Settings, Account.");
        session.setAttribute(PendingSignIn.class, null);
        Div outcome = div("stack");
        removeAll();
        add(
                div("bar", new H1("Connect an account")),
                div(
                        "page",
                        outcome,
                        div("row", ConnectAccountView.link("Start again", pending.service(), pending.isForTeam()))));
        User caller = currentUser.get();
        QueryParameters answer = event.getLocation().getQueryParameters();
        BackgroundTask.loadInto(
                outcome,
                "Connecting",
                () -> {
                    accounts.finish(
                            caller,
                            pending,
                            name -> answer.getSingleParameter(name).orElse(""));
                    return pending.service().name();
                },
                server -> {
                    outcome.getParent().orElseThrow().getChildren().skip(1).forEach(again -> again.setVisible(false));
                    return Components.empty(
                            "circle-check",
                            server + " is connected",
                            "Go back to your chat or your flow, and ask again.",
                            new RouterLink("Go to the chats", ChatsView.class));
                });
    }
}
