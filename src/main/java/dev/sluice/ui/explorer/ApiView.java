package dev.sluice.ui.explorer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.dom.Element;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.access.BrowserTokens;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.ui.kit.Assets;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import jakarta.annotation.security.PermitAll;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.web.util.UriUtils;

@Route("explorer")
@PageTitle("API · Sluice")
@PermitAll
public class ApiView extends Div implements BeforeEnterObserver {
    private final CurrentUser currentUser;
    private final Drafts drafts;
    private final Catalog catalog;
    private final BrowserTokens tokens;

    public ApiView(CurrentUser currentUser, Drafts drafts, Catalog catalog, BrowserTokens tokens) {
        this.currentUser = currentUser;
        this.drafts = drafts;
        this.catalog = catalog;
        this.tokens = tokens;
        setClassName("screen");
        UI.getCurrent().getPage().addJsModule("context://" + Assets.url("explorer.js"));
        UI.getCurrent().getPage().addStyleSheet("context://" + Assets.url("explorer.css"));
    }

    public static RouterLink link(String label, String flow) {
        var link = new RouterLink(label, ApiView.class);
        link.setQueryParameters(QueryParameters.of("flow", flow));
        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        show(Components.queryParameter(event, "flow"));
    }

    /** @param flow empty for Sluice's own API */
    private void show(String flow) {
        User caller = currentUser.get();
        Set<UUID> open = drafts.flowsWhere(heading -> heading.isOpenTo(caller));
        Stream<String> flows = catalog.snapshot().flows().values().stream()
                .filter(live -> open.contains(live.flowId())
                        || live.flow().actions().stream().anyMatch(action -> action.mayBeCalledBy(caller)))
                .map(live -> live.flow().name());
        Select<String> which = Components.select(
                "Description", Stream.concat(Stream.of(""), flows).toList(), flow, chosen -> {
                    Components.rememberInUrl("explorer", Map.of("flow", chosen));
                    show(chosen);
                });
        which.setItemLabelGenerator(name -> name.isEmpty() ? "All of Sluice" : name);
        String url = flow.isEmpty()
                ? "api/v1/openapi.json"
                : "api/v1/flows/%s/openapi.json".formatted(UriUtils.encodePathSegment(flow, UTF_8));
        Div explorer = div("scroll");
        explorer.getElement()
                .appendChild(new Element("sluice-explorer")
                        .setAttribute("url", url)
                        .setAttribute("token", tokens.issue(currentUser.signIn())));
        removeAll();
        add(
                div(
                        "bar",
                        new H1("API"),
                        which,
                        span("code clip grow", "/" + url),
                        caption("To try a route, press Authorize and give an API key.")),
                explorer);
    }
}
