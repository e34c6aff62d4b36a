package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.debug.Steps;
import dev.sluice.flow.Event;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.RunFilter;
import dev.sluice.run.log.RunLog;
import dev.sluice.run.log.Runs;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run: its figures, its timeline, and what it changed. While the run goes on, the page grows with it. */
final class RunPage extends Div {
    private static final List<String> TABS =
            List.of("Timeline", "Transcript", "Changes", "Params and result", "Children");
    private static final int MAX_CHILDREN = 200;

    private final Factory services;
    private final RunLog log;
    private final Consumer<String> stepChosen;
    private final TimelineSteps steps = new TimelineSteps();
    private final Timeline timeline = new Timeline(key -> steps.tree.find(key).ifPresent(this::reveal));
    private final boolean mayWorkWith;
    private final RunHeader head;
    private final StepDetail detail;
    private final Div tabs = div("tabs");
    private final RedrawOnChange failures = new RedrawOnChange("row");
    private final Div waterfall = div("screen", timeline);
    private final Div legend =
            div("row bar-legend caption", span("agent", "Agent"), span("model", "Model"), span("", "Tool or node"));
    private final Div tabContent = div("screen");
    private final Div truncationNotice = Components.notice(
            "",
            "info",
            "Past the first %s, only failures and top-level steps are shown. The API has every event."
                    .formatted(Texts.count(StepTree.MAX_STEPS, "step")));
    private Run run;
    private String tab = TABS.getFirst();
    private @Nullable TimelineStep selected;

    /** Empty until the reader picks a step; until then the page picks. */
    private String chosen;

    private RunPage(Factory services, UUID id, String step, Consumer<String> stepChosen) {
        this.services = services;
        this.stepChosen = stepChosen;
        chosen = step;
        log = services.runs().log(services.caller(), id);
        run = log.summary();
        mayWorkWith = !log.isErased() && services.changes().mayWorkWith(services.caller(), id);
        head = services.headers().create(mayWorkWith, () -> {
            run = log.summary();
            draw();
            showTab(tab);
        });
        boolean inDesigner = !services.drafts()
                .flowsWhere(flow -> flow.name().equals(run.flow()) && flow.isOpenTo(services.caller()))
                .isEmpty();
        boolean seesData = !log.isErased() && services.steps().maySee(services.caller(), id);
        User caller = services.caller();
        detail = new StepDetail(
                id,
                at -> at.node()
                        .filter(_ -> seesData && at.end != null)
                        .map(_ -> () -> services.steps().find(caller, id, new Steps.Wanted(at.key, null, null))),
                this::choose,
                inDesigner ? run.flow() : null,
                at -> ForkDialog.iterationOf(at)
                        .filter(_ -> mayWorkWith && steps.hasEnded)
                        .map(iteration -> () -> services.forkDialog().open(id, iteration)),
                services.labels());
        if (log.isErased()) {
            waterfall.removeAll();
            waterfall.add(Components.empty(
                    "eye-off",
                    "No log was kept",
                    "It has been erased, or an action that this run reached has its logs turned off."));
        }
        waterfall.add(truncationNotice);
        setClassName("screen run-page");
        add(
                head,
                div(
                        "workspace",
                        div("middle", div("bar run-tabs", tabs, div("grow"), legend, failures), waterfall, tabContent),
                        detail));
        showTab(tab);
        draw();
        BackgroundTask.follow(this, services.runs().follow(services.caller(), id, 0), events -> {
            events.forEach(steps::add);
            run = log.summary();
            draw();
            if (events.stream().anyMatch(logged -> logged.event() instanceof Event.RunFinished)) showTab(tab);
        });
    }

    private void choose(TimelineStep step) {
        showChosen(step);
        timeline.select(step);
    }

    /** On a phone the step's detail is below the timeline, and may be out of sight. */
    private void reveal(TimelineStep step) {
        showChosen(step);
        detail.getElement().executeJs("this.scrollIntoView({ block: 'nearest' })");
    }

    private void showChosen(TimelineStep step) {
        chosen = step.key;
        stepChosen.accept(chosen);
        selected = step;
        detail.show(step);
    }

    private void draw() {
        head.show(run, steps);
        truncationNotice.setVisible(steps.tree.isTruncated());
        if (timeline.getParent().isPresent()) timeline.add(steps.tree.takeChanged(), run);
        steps.tree.find(chosen).or(this::defaultStep).ifPresent(step -> {
            if (!step.equals(selected)) timeline.select(step);
            selected = step;
            detail.show(step);
        });
        int count = steps.tree.failures().size();
        failures.show(count, () -> {
            if (count > 0)
                failures.add(Components.pressable(
                                "chip danger",
                                this::previousFailure,
                                new Icon("circle-x"),
                                new Span(Texts.count(count, "failure")))
                        .repeating());
        });
    }

    /** The newest step of a live run; else the last failure, the last agent, or the first step. */
    private Optional<TimelineStep> defaultStep() {
        if (!run.status().hasEnded()) return steps.newest();
        return steps.tree.failures().reversed().stream()
                .findFirst()
                .or(steps::lastAgent)
                .or(() -> steps.all().findFirst());
    }

    /** Selects the failure before the selected one, and wraps around. */
    private void previousFailure() {
        List<TimelineStep> all = steps.tree.failures();
        int at = all.indexOf(selected);
        if (!tab.equals(TABS.getFirst())) showTab(TABS.getFirst());
        choose(all.get((at > 0 ? at : all.size()) - 1));
    }

    private void showTab(String name) {
        tab = name;
        getElement().setAttribute("data-tab", name);
        tabs.removeAll();
        TABS.forEach(one -> tabs.add(Components.markCurrent(
                Components.pressable("tab", () -> showTab(one), new Span(one)), one.equals(tab))));
        // Hidden by CSS, as Vaadin sends an invisible component no updates and it must keep getting new steps.
        waterfall.getStyle().set("display", name.equals(TABS.getFirst()) ? null : "none");
        tabContent.setVisible(!name.equals(TABS.getFirst()));
        legend.setVisible(!tabContent.isVisible());
        tabContent.removeAll();
        switch (name) {
            case "Transcript" -> tabContent.add(transcript());
            case "Changes" -> tabContent.add(changes());
            case "Params and result" ->
                tabContent.add(div(
                        "scroll stack padded",
                        Components.value("Params", "", steps.params),
                        Components.value("Result", "", Json.of(run.result()))));
            case "Children" -> tabContent.add(children());
            default -> Optional.ofNullable(selected).ifPresent(timeline::select);
        }
    }

    private Component changes() {
        if (!mayWorkWith)
            return Components.empty(
                    "eye-off",
                    "Its changes are not shown",
                    "They are for admins, and for a flow's editors on their own runs, as long as the run has its log.");
        if (!run.status().hasEnded())
            return Components.empty("hourglass", "It has not ended yet", "Its changes are listed here once it has.");
        var status = new LoadingPanel();
        Div place = div("screen", status);
        User caller = services.caller();
        UUID id = run.id();
        status.load(
                "Comparing with the data as it is now",
                () -> services.reports().report(caller, id),
                report -> place.add(changesIn(report)));
        return place;
    }

    private Component changesIn(ChangeReports.Report report) {
        var sheet = new RunChangesPanel(services.labels().create(), report, steps);
        if (sheet.getComponentCount() == 0)
            return Components.empty(
                    "database",
                    "No changes to show",
                    "The objects that a run creates, updates or deletes in the database are listed here.");
        Div list = div("scroll padded", sheet);
        list.getElement().setAttribute("tabindex", "0");
        return list;
    }

    private Component children() {
        Page<Run> children = services.runs()
                .list(services.caller(), RunFilter.of(Map.of("parent", run.id().toString())::get), null, MAX_CHILDREN);
        if (children.items().isEmpty())
            return Components.empty(
                    "git-fork",
                    "It started no runs",
                    "Its agents' workers show here, flows that it starts without waiting, and runs that its changes to data set off.");
        var list = new RunList(
                child -> UI.getCurrent().navigate(RunsView.class, QueryParameters.of("run", child.toString())));
        list.show(children.items());
        if (children.next() != null) list.add(div("entry", RunsView.link("All of them", "parent", run.id())));
        return list;
    }

    private Component transcript() {
        return Optional.ofNullable(selected).stream()
                .flatMap(TimelineStep::outwards)
                .filter(step -> step.category == TimelineStep.Category.AGENT)
                .findFirst()
                .or(steps::lastAgent)
                .<Component>map(AgentTranscript::new)
                .orElseGet(() -> Components.empty(
                        "bot", "No agent ran", "What an agent's model was sent, and what it said, shows here."));
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            Runs runs,
            Steps steps,
            RunChanges changes,
            Drafts drafts,
            ChangeReports reports,
            RunHeader.Factory headers,
            ForkDialog forkDialog,
            ReferenceLabels.Factory labels)
            implements ScreenServices {
        RunPage create(UUID id, String step, Consumer<String> stepChosen) {
            return new RunPage(this, id, step, stepChosen);
        }
    }
}
