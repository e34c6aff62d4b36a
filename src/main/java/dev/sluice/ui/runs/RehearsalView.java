package dev.sluice.ui.runs;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.Rehearsals;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.Runner;
import dev.sluice.run.Runs;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.designer.DraftRunDialog;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.util.UUID;

@Route("runs/:run/rehearsal")
@PageTitle("Rehearsal · Sluice")
@PermitAll
public class RehearsalView extends Div implements BeforeEnterObserver {
    private final Services services;

    public RehearsalView(Services services) {
        this.services = services;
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
                .flatMap(id -> services.runs().find(services.caller(), id))
                .filter(found -> found.rehearsal() && services.changes().mayWorkWith(services.caller(), found.id()))
                .orElseThrow(() -> Failure.notFound("rehearsal", asked));
        removeAll();
        add(new RehearsalPage(services, run));
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            Runs runs,
            RunChanges changes,
            ChangeReports reports,
            Rehearsals rehearsals,
            Runner runner,
            ReferenceLabels.Factory labels,
            UndoDialog undoDialog,
            DraftRunDialog.Factory runDialog)
            implements ScreenServices {}
}
