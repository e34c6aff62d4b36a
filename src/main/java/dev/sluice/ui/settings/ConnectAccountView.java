package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteAlias;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.server.VaadinSession;
import dev.sluice.access.User;
import dev.sluice.connect.Accounts;
import dev.sluice.connect.Connections;
import dev.sluice.connect.McpServers;
import dev.sluice.connect.OAuthService;
import dev.sluice.connect.PendingSignIn;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import jakarta.annotation.security.PermitAll;
import java.net.URL;
import org.springframework.web.util.UriUtils;

/** Where someone starts to connect an account. It needs a click on a button, so that another site can't start it with a link. */
@Route("connect/:server")
@RouteAlias("connections/:connection/connect")
@PageTitle("Connect an account · Sluice")
@PermitAll
public class ConnectAccountView extends Div implements BeforeEnterObserver {
    private final CurrentUser currentUser;
    private final McpServers mcpServers;
    private final Connections connections;
    private final Accounts accounts;

    public ConnectAccountView(
            CurrentUser currentUser, McpServers mcpServers, Connections connections, Accounts accounts) {
        this.connections = connections;
        this.currentUser = currentUser;
        this.mcpServers = mcpServers;
        this.accounts = accounts;
        setClassName("screen");
    }

    static Anchor link(String label, OAuthService service, boolean forTeam) {
        var link = new Anchor(service.connectPath() + (forTeam ? "?for=team" : ""), label);
        link.setClassName("button");
        return link;
    }

    static String originOf(URL page) {
        return page.getProtocol() + "://" + page.getAuthority();
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        RouteParameters named = event.getRouteParameters();
        OAuthService service = named.get("server")
                .map(name -> mcpServers.oauth(mcpServers.get(UriUtils.decode(name, UTF_8))))
                .orElseGet(() -> connections.oauth(
                        UriUtils.decode(named.get("connection").orElseThrow(), UTF_8)));
        boolean forTeam = Components.queryParameter(event, "for").equals("team");
        Div progress = div("stack");
        removeAll();
        add(
                div("bar", new H1("Connect an account")),
                Components.empty(
                        "plug",
                        "Connect %s account at %s".formatted(forTeam ? "the team's" : "your", service.name()),
                        "You sign in at its provider. %s can then act as that account there. Admins can have a flow use it too. No model is ever shown your password or a token."
                                .formatted(forTeam ? "Flows that ask for the team's" : "Flows and agents that you run"),
                        div(
                                "stack",
                                primary(
                                        "Sign in at " + service.name(),
                                        "log-in",
                                        () -> UI.getCurrent()
                                                .getPage()
                                                .fetchCurrentURL(url -> begin(service, forTeam, url, progress))),
                                progress)));
    }

    private void begin(OAuthService service, boolean forTeam, URL here, Div progress) {
        User caller = currentUser.get();
        BackgroundTask.loadInto(
                progress,
                "Finding its provider",
                () -> accounts.begin(caller, service, forTeam, originOf(here)),
                pending -> {
                    VaadinSession.getCurrent().setAttribute(PendingSignIn.class, pending);
                    UI.getCurrent().getPage().setLocation(pending.url());
                    return caption("Taking you there…");
                });
    }
}
