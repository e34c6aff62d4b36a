package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.flow.TerminationReason;
import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.Overview;
import dev.sluice.run.log.RunFilter;
import dev.sluice.run.log.Runs;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Texts;
import jakarta.annotation.security.PermitAll;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs, termination reasons, tokens and cost over time, and their totals for each flow and model. */
@Route("runs/overview")
@PageTitle("Overview · Sluice")
@PermitAll
public class OverviewView extends Div implements BeforeEnterObserver {
    private final Services services;

    public OverviewView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new OverviewPage(event));
    }

    /** Made anew on each navigation. Detaching the old one stops its background work. */
    private final class OverviewPage extends Div {
        private final RunFilters filters;
        private final Div split = div("row");
        private final Div page = div("page overview");
        private @Nullable BackgroundTask loading;

        OverviewPage(BeforeEnterEvent event) {
            filters = new RunFilters(event, this::load);
            Div bar = div(
                    "bar",
                    div("row crumbs grow", new RouterLink("Runs", RunsView.class), new Span("/"), new H1("Overview")),
                    split,
                    filters.flow(services.drafts().list(services.caller())));
            if (services.caller().builds())
                bar.add(filters.model(services.catalog().snapshot().models().keySet()));
            bar.add(filters.period(Overview.Period.DAY), filters.rehearsals());
            bar.addClassName("overview-bar");
            Div scroll = div("scroll", page);
            scroll.getElement().setAttribute("tabindex", "0");
            setClassName("screen");
            add(bar, scroll);
            load();
        }

        private void load() {
            boolean byFlow = filters.get("by").equals("flow");
            split.removeAll();
            split.add(
                    caption("Tokens and cost by"),
                    Components.segments(
                            "Tokens and cost by",
                            List.of("model", "flow"),
                            byFlow ? "flow" : "model",
                            Texts::label,
                            by -> filters.change("by", by)));
            User caller = services.caller();
            RunFilter wanted = filters.wanted();
            UI.getCurrent()
                    .getPage()
                    .executeJs("return Intl.DateTimeFormat().resolvedOptions().timeZone")
                    .then(String.class, name -> {
                        ZoneId zone = services.zones()
                                .chosenFor(caller)
                                .orElseGet(() ->
                                        ZoneId.getAvailableZoneIds().contains(name) ? ZoneId.of(name) : TimeZones.UTC);
                        if (loading != null) loading.stop();
                        loading = BackgroundTask.start(this, background -> {
                            Overview overview = services.runs().overview(caller, wanted, zone);
                            background.show(() -> show(overview, byFlow ? Overview.Used::flow : Overview.Used::model));
                        });
                    });
        }

        private void show(Overview overview, Function<Overview.Used, String> series) {
            page.removeAll();
            long runs = count(overview.runs().stream());
            if (runs == 0) {
                page.add(
                        Components.empty(
                                "chart-column",
                                "No runs in this period",
                                "Runs, their termination reasons, tokens and cost are charted here. Choose a longer period, or run a flow."));
                return;
            }
            long failed = failed(overview.runs().stream());
            Usage usage = total(overview.usage().stream());
            List<Instant> slices = overview.slices();

            page.add(
                    div(
                            "figures",
                            RunHeader.figure("Runs", Formats.number(runs), ""),
                            RunHeader.figure(
                                    "Failed",
                                    Formats.number(failed),
                                    String.format(Locale.ROOT, "%.1f%%", 100.0 * failed / runs)),
                            RunHeader.figure(
                                    "Tokens",
                                    Formats.number(usage.tokens()),
                                    "(%s in, %s out)"
                                            .formatted(
                                                    Formats.number(usage.inputTokens()),
                                                    Formats.number(usage.outputTokens()))),
                            RunHeader.figure("Cost", Formats.money(usage.cost()), "")),
                    new Chart("Runs", "", slices, points(overview.runs(), Texts::label)),
                    new Chart(
                            "Termination reasons",
                            "",
                            slices,
                            points(overview.terminationReasons(), TerminationReason::labelOf)),
                    new Chart(
                            "Tokens",
                            "",
                            slices,
                            overview.usage().stream()
                                    .map(used -> new Chart.Point(used.at(), series.apply(used), (double)
                                            usageOf(used).tokens()))),
                    new Chart(
                            "Cost",
                            "$",
                            slices,
                            overview.usage().stream()
                                    .map(used -> new Chart.Point(
                                            used.at(),
                                            series.apply(used),
                                            used.cost().doubleValue()))),
                    flows(overview),
                    models(overview));
        }

        private static Stream<Chart.Point> points(List<Overview.Count> counts, UnaryOperator<String> label) {
            return counts.stream()
                    .map(count -> new Chart.Point(count.at(), label.apply(count.of()), (double) count.runs()));
        }

        private static Component flows(Overview overview) {
            Map<String, List<Overview.Used>> usage =
                    overview.usage().stream().collect(Collectors.groupingBy(Overview.Used::flow));
            return Components.table(
                    "Flows",
                    List.of("Flow", "Runs", "Failed", "Tokens", "Cost"),
                    overview.runs().stream()
                            .collect(Collectors.groupingBy(Overview.Count::flow, TreeMap::new, Collectors.toList()))
                            .entrySet()
                            .stream()
                            .map(flow -> {
                                Usage used = total(usage.getOrDefault(flow.getKey(), List.of()).stream());
                                return List.of(
                                        flow.getKey(),
                                        Formats.number(count(flow.getValue().stream())),
                                        Formats.number(failed(flow.getValue().stream())),
                                        Formats.number(used.tokens()),
                                        Formats.money(used.cost()));
                            })
                            .toList());
        }

        private static Component models(Overview overview) {
            return Components.table(
                    "Models",
                    List.of("Model", "Input tokens", "Output tokens", "Cost"),
                    overview.usage().stream()
                            .collect(Collectors.toMap(
                                    Overview.Used::model, OverviewPage::usageOf, Usage::plus, TreeMap::new))
                            .entrySet()
                            .stream()
                            .map(model -> List.of(
                                    model.getKey(),
                                    Formats.number(model.getValue().inputTokens()),
                                    Formats.number(model.getValue().outputTokens()),
                                    Formats.money(model.getValue().cost())))
                            .toList());
        }

        private static long count(Stream<Overview.Count> counts) {
            return counts.mapToLong(Overview.Count::runs).sum();
        }

        private static long failed(Stream<Overview.Count> counts) {
            return count(counts.filter(count -> count.of().equals(Run.Status.FAILED.toString())));
        }

        private static Usage total(Stream<Overview.Used> usage) {
            return usage.map(OverviewPage::usageOf).reduce(Usage.NONE, Usage::plus);
        }

        private static Usage usageOf(Overview.Used used) {
            return new Usage(used.inputTokens(), used.outputTokens(), used.cost());
        }
    }

    @SpringComponent
    record Services(CurrentUser currentUser, Drafts drafts, Catalog catalog, TimeZones zones, Runs runs)
            implements ScreenServices {}
}
