package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.ObjectKey;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.RunFilter;
import dev.sluice.run.log.Runs;
import dev.sluice.ui.batches.BatchesView;
import dev.sluice.ui.home.HomeView;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.ListAndDetail;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The live list of runs, beside the one that is open. */
@Route("runs")
@PageTitle("Runs · Sluice")
@PermitAll
public class RunsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public RunsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    public static RouterLink link(String label, UUID run) {
        return link(label, "run", run);
    }

    /** To the runs that changed that object. */
    public static RouterLink link(String label, ObjectKey object) {
        return linkBy(label, "object", object.toString());
    }

    /** @param by what the id is of: a run, or the parent or automation whose runs are listed */
    public static RouterLink link(String label, String by, UUID id) {
        return linkBy(label, by, id.toString());
    }

    private static RouterLink linkBy(String label, String by, String value) {
        var link = new RouterLink(label, RunsView.class);
        link.setQueryParameters(QueryParameters.of(by, value));
        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new RunBrowser(event));
    }

    /** Made anew on each navigation. Detaching the old one stops its background work. */
    private final class RunBrowser extends Div {
        private static final int PAGE = 50;
        private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

        private final RunFilters filters;
        private final RunList list = new RunList(this::choose);
        private final RedrawOnChange foot = new RedrawOnChange("row list-foot");
        private final Div main = div("screen");
        private final ListAndDetail panes;
        private @Nullable BackgroundTask polling;
        private boolean isOpen;

        RunBrowser(BeforeEnterEvent event) {
            filters = new RunFilters(event, () -> poll(PAGE));
            var overview = new RouterLink("Overview", OverviewView.class);
            overview.setClassName("link-button");
            Component batches = BatchesView.link();
            batches.setVisible(HomeView.designs(services.caller(), services.drafts()));
            setClassName("screen");
            panes = new ListAndDetail(
                    "All runs",
                    div(
                            "side",
                            div(
                                    "bar",
                                    new H1("Runs"),
                                    new Icon("radio", "accent"),
                                    caption("Live"),
                                    div("grow"),
                                    batches,
                                    overview),
                            div(
                                    "filters",
                                    filters.search(),
                                    filters.flow(services.drafts().list(services.caller())),
                                    filters.period(null),
                                    filters.status(),
                                    filters.rehearsals(),
                                    filters.reason(),
                                    filters.fromLinks()),
                            list,
                            foot),
                    main);
            add(panes);
            String asked = filters.get("run");
            if (!asked.isEmpty()) {
                open(ValueType.id(asked).orElseThrow(() -> Failure.notFound("run", asked)));
                panes.showDetail();
            }
            poll(PAGE);
        }

        private void poll(int count) {
            if (polling != null) polling.stop();
            RunFilter wanted = filters.wanted();
            Supplier<User> user = services.currentUser().lookup();
            polling = BackgroundTask.start(this, background -> {
                while (background.isActive()) {
                    long started = System.nanoTime();
                    Page<Run> page = services.runs().list(user.get(), wanted, null, count);
                    background.show(() -> show(page, wanted, count));
                    // A search that has to go through every run is repeated less often.
                    Thread.sleep(POLL_INTERVAL.plusNanos(20 * (System.nanoTime() - started)));
                }
            });
        }

        private void show(Page<Run> page, RunFilter wanted, int count) {
            list.show(page.items());
            boolean more = page.next() != null;
            foot.show(List.of(page.items().size(), more), () -> {
                foot.add(span(
                        "caption grow",
                        (more ? "The newest " : "") + Texts.count(page.items().size(), "run")));
                if (more && count < Page.MAX_SIZE)
                    foot.add(Components.linkButton("Show older", "", () -> poll(count + PAGE)));
            });
            if (isOpen) return;
            main.removeAll();
            if (!page.items().isEmpty()) open(page.items().getFirst().id());
            else
                main.add(
                        Components.empty(
                                "activity",
                                wanted.equals(RunFilter.of(_ -> null)) ? "No runs yet" : "No runs match",
                                "Every run of a flow shows here, with each of its steps. Press Run in the designer, or call an endpoint."));
        }

        private void choose(UUID run) {
            filters.remember("step", "");
            filters.remember("run", run.toString());
            open(run);
            panes.showDetail();
        }

        private void open(UUID run) {
            isOpen = true;
            list.mark(run.toString());
            main.removeAll();
            main.add(services.runPages().create(run, filters.get("step"), step -> {
                filters.remember("run", run.toString());
                filters.remember("step", step);
            }));
        }
    }

    @SpringComponent
    record Services(CurrentUser currentUser, Drafts drafts, Runs runs, RunPage.Factory runPages)
            implements ScreenServices {}
}
