package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.flow.Event;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.DatabaseNotes;
import dev.sluice.rehearsal.Rehearsals;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.Runs;
import dev.sluice.run.ownership.Runner;
import dev.sluice.ui.approvals.ApprovalsView;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.designer.DraftRunDialog;
import dev.sluice.ui.designer.FlowsView;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ErrorNotice;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** What a rehearsal would do, and the choice to commit it. */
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
        add(new RehearsalPage(run));
    }

    /** Made anew on each navigation. Detaching the old one stops its background work. */
    private final class RehearsalPage extends Div {
        private final UUID id;
        private final TimelineSteps steps = new TimelineSteps();
        private final Div bar = div("bar rehearsal-bar");
        private final Div main = div("scroll stack rehearsal");
        private final CommitBar foot;
        private final LoadingPanel status = new LoadingPanel();
        private final RehearsalSidebar facts;
        private String form = "Table";

        RehearsalPage(Run first) {
            id = first.id();
            facts = new RehearsalSidebar(services);
            foot = new CommitBar(services, steps, this::showOutcome, this::rehearseAgain);
            main.getElement().setAttribute("tabindex", "0");
            setClassName("screen rehearsal-page");
            add(bar, div("workspace", div("middle", status, main, foot), facts));
            showHead(first);
            showProgress();
            BackgroundTask.follow(this, services.runs().follow(services.caller(), id, 0), events -> {
                events.forEach(steps::add);
                Run run = services.runs().get(services.caller(), id);
                showHead(run);
                if (steps.hasEnded) showOutcome();
                else showProgress();
            });
            // There is no last event to wait for.
            if (services.runs().log(services.caller(), id).isErased()) showOutcome();
        }

        private void showHead(Run run) {
            bar.removeAll();
            bar.add(
                    div(
                            "row crumbs",
                            new RouterLink("Flows", FlowsView.class),
                            new Span("/"),
                            new Span(run.flow() + " / " + run.action()),
                            new Span("/"),
                            new H1("Rehearsal")),
                    StatusBadges.chipOf(run.status()),
                    new TimeLabel(run.startedAt(), "caption").withSeconds(),
                    RunHeader.about(run));
            RouterLink back = DesignerView.link("Back to designer", run.flow(), run.action(), "");
            back.setClassName("button");
            bar.add(
                    back,
                    run.status().hasEnded()
                            ? button("Rehearse the draft", "flask-conical", this::rehearseAgain)
                            : button("Stop", "square", () -> services.runs().cancel(services.caller(), id)));
            facts.show(run, steps);
        }

        private void showProgress() {
            foot.setVisible(false);
            main.removeAll();
            main.add(
                    steps.awaitsApproval()
                            ? Components.empty(
                                    "user-check",
                                    "It is waiting for approval",
                                    "Approvals ask in a rehearsal too. A yes saves and sends nothing.",
                                    new RouterLink("Open Approvals", ApprovalsView.class))
                            : Components.empty(
                                    "loader-circle",
                                    "Rehearsing",
                                    "It uses the real model and real data. Nothing is saved or sent."));
        }

        private void showOutcome() {
            showOutcome(Optional.empty());
        }

        /** @param refused why the commit has just failed */
        private void showOutcome(Optional<Failure> refused) {
            User caller = services.caller();
            status.load(
                    "Comparing with the data as it is now",
                    () -> services.reports().report(caller, id),
                    report -> {
                        showReport(report);
                        refused.ifPresent(failure -> main.addComponentAtIndex(
                                1, Components.notice("danger", "circle-x", inWords(failure, report))));
                    });
        }

        /** A failure names objects by their ids. Where the table shows the conflicts, it has their labels. */
        private String inWords(Failure refused, ChangeReports.Report report) {
            if (refused.code().equals(Failure.CONFLICT)
                    && !report.preview().conflicts().isEmpty())
                return "Nothing was saved, as the data has changed since the rehearsal.";
            ReferenceLabels labels = services.labels().create();
            labels.markNew(report.schema(), report.changes());
            return labels.withoutStandIns(refused.inWords());
        }

        private void showReport(ChangeReports.Report report) {
            Run run = report.run();
            main.removeAll();
            String state = switch (run.changes()) {
                case null -> "Nothing has been saved or sent.";
                case COMMITTED -> "Its changes have been saved. Nothing was sent.";
                case DISCARDED -> "It has been discarded.";
                case UNDONE -> "Its changes were saved, and then undone.";
                case CONTINUED -> throw new IllegalStateException("No rehearsal is continued");
            };
            main.add(div(
                    "row wrap",
                    div(
                            "words",
                            new H2("This run would " + RunChangesPanel.inWords(report)),
                            span("quiet", "It used the real model and real data. " + state)),
                    Components.segments("Form", List.of("Table", "JSON"), form, name -> name, name -> {
                        form = name;
                        showReport(report);
                    })));
            Failure.Info error = run.error();
            if (error != null)
                main.add(
                        span("strong", "It failed, so this is only what it did up to then."),
                        new ErrorNotice(error, services.caller(), label -> steps.linkToFailure(label, run)));
            if (report.hasBackdrop() && run.changes() == null)
                main.add(
                        Components.notice(
                                "warning",
                                "triangle-exclamation-point",
                                "It saw the data as if an earlier run had been undone. Undo that run before you commit this one, or they will conflict or the work will be done twice."));
            if (run.changes() == null)
                DatabaseNotes.ofCommit(report.schema(), report.changes())
                        .forEach(note -> main.add(Components.notice("", "database", note)));
            steps.lastAgent()
                    .flatMap(TimelineStep::agentOutcome)
                    .map(Event.AgentFinished::lastMessage)
                    .ifPresent(
                            reply -> main.add(Components.value("Reply", "the agent's last message", Json.of(reply))));
            if (form.equals("Table"))
                main.add(new RunChangesPanel(services.labels().create(), report, steps));
            else
                main.add(
                        Components.value("Changes", "", Json.of(report.changes())),
                        Components.value(
                                "Calls", "held back", Json.of(report.preview().calls())));
            foot.show(report);
        }

        private void rehearseAgain() {
            open(services.rehearsals().again(services.caller(), id).id());
        }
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
