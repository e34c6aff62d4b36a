package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.server.VaadinSession;
import dev.sluice.access.User;
import dev.sluice.connect.McpAccounts;
import dev.sluice.connect.McpServer;
import dev.sluice.connect.McpServers;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import jakarta.annotation.security.PermitAll;
import java.net.URL;
import org.springframework.web.util.UriUtils;

/** Where someone starts to connect an account. It needs a click on a button, so that another site can't start it with a link. */
@Route("connect/:server")
@PageTitle("Connect an account · Sluice")
@PermitAll
public class ConnectAccountView extends Div implements BeforeEnterObserver {
    private final CurrentUser currentUser;
    private final McpServers mcpServers;
    private final McpAccounts accounts;

    public ConnectAccountView(CurrentUser currentUser, McpServers mcpServers, McpAccounts accounts) {
        this.currentUser = currentUser;
        this.mcpServers = mcpServers;
        this.accounts = accounts;
        setClassName("screen");
    }

    static RouterLink link(String label, String server, boolean forTeam) {
        var link = new RouterLink(label, ConnectAccountView.class, new RouteParameters("server", server));
        if (forTeam) link.setQueryParameters(QueryParameters.of("for", "team"));
        link.setClassName("button");
        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        McpServer server = mcpServers.get(
                UriUtils.decode(event.getRouteParameters().get("server").orElseThrow(), UTF_8));
        boolean forTeam = Components.queryParameter(event, "for").equals("team");
        Div progress = div("stack");
        removeAll();
        add(
                div("bar", new H1("Connect an account")),
                Components.empty(
                        "plug",
                        "Connect %s account at %s".formatted(forTeam ? "the team's" : "your", server.name()),
                        "You sign in at its provider. %s can then act as that account there. Admins can have a flow use it too. No model is ever shown your password or a token."
                                .formatted(forTeam ? "Flows that ask for the team's" : "Agents that you run"),
                        div(
                                "stack",
                                primary(
                                        "Sign in at " + server.name(),
                                        "log-in",
                                        () -> UI.getCurrent()
                                                .getPage()
                                                .fetchCurrentURL(url -> begin(server, forTeam, url, progress))),
                                progress)));
    }

    private void begin(McpServer server, boolean forTeam, URL here, Div progress) {
        User caller = currentUser.get();
        BackgroundTask.loadInto(
                progress,
                "Finding its provider",
                () -> accounts.begin(caller, server, forTeam, here.getProtocol() + "://" + here.getAuthority()),
                pending -> {
                    VaadinSession.getCurrent().setAttribute(McpAccounts.Pending.class, pending);
                    UI.getCurrent().getPage().setLocation(pending.url());
                    return caption("Taking you there…");
                });
    }
}
