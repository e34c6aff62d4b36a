package dev.sluice.ui.approvals;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.run.Approvals;
import dev.sluice.run.Runs;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;

@Route("approvals")
@PageTitle("Approvals · Sluice")
@PermitAll
public class ApprovalsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public ApprovalsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new ApprovalList(services, ValueType.id(Components.inUrl(event, "id"))));
    }

    @SpringComponent
    record Services(CurrentUser currentUser, Approvals approvals, Runs runs, ReferenceLabels.Factory labels)
            implements ScreenServices {}
}
