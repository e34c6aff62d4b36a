package dev.sluice.ui.batches;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.batch.Batch;
import dev.sluice.batch.BatchResults;
import dev.sluice.batch.BatchReview;
import dev.sluice.batch.Batches;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.util.UUID;

/** One batch: how far it has come, and its rows to review. */
@Route("runs/batches/:batch")
@PageTitle("Batch · Sluice")
@PermitAll
public class BatchView extends Div implements BeforeEnterObserver {
    private final Services services;

    public BatchView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    static RouteParameters parameters(UUID batch) {
        return new RouteParameters("batch", batch.toString());
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        String asked = event.getRouteParameters().get("batch").orElseThrow();
        Batch batch = services.batches()
                .get(services.caller(), ValueType.id(asked).orElseThrow(() -> Failure.notFound("batch", asked)));
        removeAll();
        add(new BatchPage(services, batch));
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            Batches batches,
            BatchReview review,
            BatchResults results,
            ReferenceLabels.Factory labels)
            implements ScreenServices {}
}
