package dev.sluice.ui.runs;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.Backend;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.util.UUID;

@Route("runs/:run/rehearsal")
@PageTitle("Rehearsal · Sluice")
@PermitAll
public class RehearsalView extends Div implements BeforeEnterObserver {
    private final Backend backend;

    public RehearsalView(Backend backend) {
        this.backend = backend;
        setClassName("screen");
    }

    public static RouterLink link(String label, UUID run) {
        var link = new RouterLink(label, RehearsalView.class, new RouteParameters("run", run.toString()));
        link.setClassName("button primary");
        return link;
    }

    static void open(UUID run) {
        UI.getCurrent().navigate(RehearsalView.class, new RouteParameters("run", run.toString()));
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        String asked = event.getRouteParameters().get("run").orElseThrow();
        Run run = ValueType.id(asked)
                .flatMap(id -> backend.runs().find(backend.caller(), id))
                .filter(found -> found.rehearsal() && backend.changes().mayWorkWith(backend.caller(), found.id()))
                .orElseThrow(() -> Failure.notFound("rehearsal", asked));
        removeAll();
        add(new RehearsalPage(backend, run));
    }
}
