package dev.sluice.ui.evaluations;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.rehearsal.Evaluations;
import dev.sluice.rehearsal.Scores;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.designer.FlowsView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ListAndDetail;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Texts;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import org.springframework.web.util.UriUtils;

@Route("flows/:flow/evaluations")
@PageTitle("Evaluations · Sluice")
@PermitAll
public class EvaluationsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public EvaluationsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    public static void open(String flow, String evaluation) {
        UI.getCurrent()
                .navigate(
                        EvaluationsView.class,
                        new RouteParameters("flow", flow),
                        evaluation.isEmpty() ? QueryParameters.empty() : QueryParameters.of("evaluation", evaluation));
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        String flow = UriUtils.decode(event.getRouteParameters().get("flow").orElseThrow(), UTF_8);
        List<Scores> all = services.evaluations().list(services.caller(), flow);
        Scores chosen = all.stream()
                .filter(one -> one.id().toString().equals(Components.queryParameter(event, "evaluation")))
                .findFirst()
                .or(() -> all.stream().findFirst())
                .orElse(null);
        // The cases are worth keeping, so a new one starts from the one that is open.
        NativeButton add = primary(
                "New evaluation",
                "plus",
                () -> EvaluationDialog.open(services, flow, chosen == null ? null : chosen.evaluation()));
        Div bar = div(
                "bar",
                div(
                        "row crumbs",
                        new RouterLink("Flows", FlowsView.class),
                        new Span("/"),
                        DesignerView.link(flow, flow, "", ""),
                        new Span("/"),
                        new H1("Evaluations")),
                div("grow"));
        removeAll();
        if (chosen == null) {
            add(
                    bar,
                    Components.empty(
                            "scale",
                            "No evaluations yet",
                            "An evaluation rehearses a table of cases with the real model, across versions or models, and shows each one's pass rate, cost and time.",
                            add));
            return;
        }
        bar.add(add);
        Div list = div("side scroll evaluations");
        all.forEach(one -> list.add(Components.markCurrent(
                Components.pressable(
                        "entry",
                        () -> open(flow, one.id().toString()),
                        Components.titled(
                                "%s, %s"
                                        .formatted(
                                                one.evaluation().action(),
                                                Texts.count(
                                                        one.evaluation().cases().size(), "case")),
                                one.variants().stream().map(Scores.Score::title).collect(joining(", "))),
                        new TimeLabel(one.createdAt(), "caption")),
                one.id().equals(chosen.id()))));
        var panes = new ListAndDetail("All evaluations", list, new ScoresPage(services, flow, chosen));
        if (all.size() == 1 || !Components.queryParameter(event, "evaluation").isEmpty()) panes.showDetail();
        add(bar, panes);
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            Evaluations evaluations,
            Drafts drafts,
            FlowVersions versions,
            Catalog catalog,
            ReferenceLabels.Factory labels)
            implements ScreenServices {}
}
