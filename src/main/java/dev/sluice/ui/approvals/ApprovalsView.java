package dev.sluice.ui.approvals;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;

@Route("approvals")
@PageTitle("Approvals · Sluice")
@PermitAll
public class ApprovalsView extends Div implements BeforeEnterObserver {
    private final Backend backend;

    public ApprovalsView(Backend backend) {
        this.backend = backend;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new ApprovalList(backend, ValueType.id(Components.inUrl(event, "id"))));
    }
}
