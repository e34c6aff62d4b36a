package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.flow.Event;
import dev.sluice.rehearsal.ChangeReports;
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
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import jakarta.annotation.security.PermitAll;
import java.util.List;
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
        private final Div foot = div("row verdict");
        private final RehearsalSidebar facts;
        private String form = "Table";

        RehearsalPage(Run first) {
            id = first.id();
            facts = new RehearsalSidebar(services);
            main.getElement().setAttribute("tabindex", "0");
            setClassName("screen rehearsal-page");
            add(bar, div("workspace", div("middle", main, foot), facts));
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
            ChangeReports.Report report = services.reports().report(services.caller(), id);
            Run run = report.run();
            main.removeAll();
            String state = switch (run.changes()) {
                case null -> "Nothing has been saved or sent.";
                case COMMITTED -> "Its changes have been saved. Nothing was sent.";
                case DISCARDED -> "It has been discarded.";
                case UNDONE -> "Its changes were saved, and then undone.";
            };
            main.add(div(
                    "row wrap",
                    div(
                            "words",
                            new H2("This run would " + RunChangesPanel.inWords(report)),
                            span("quiet", "It used the real model and real data. " + state)),
                    Components.segments("Form", List.of("Table", "JSON"), form, name -> name, name -> {
                        form = name;
                        showOutcome();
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
            showCommitBar(report);
        }

        private void showCommitBar(ChangeReports.Report report) {
            int count = report.changes().size();
            foot.removeAll();
            foot.setVisible(report.run().changes() == Run.Fate.COMMITTED
                    || (report.run().changes() == null
                            && count + report.preview().unseen() > 0));
            if (report.run().changes() == Run.Fate.COMMITTED) {
                foot.add(
                        new Icon("circle-check", "success"),
                        Components.titled("Committed", "Undo spares the values that someone has changed since."),
                        button("Undo", "undo-2", () -> services.undoDialog().open(id, steps, this::showOutcome)));
                return;
            }
            int conflicts = report.preview().conflicts().size();
            String refusal = report.preview().refusal();
            boolean isClear = conflicts == 0 && refusal == null;
            NativeButton commit =
                    primary(count == 0 ? "Commit" : "Commit " + Texts.count(count, "change"), "check", this::commit);
            if (isClear)
                foot.add(
                        new Icon("shield-check", "success"),
                        Components.titled(
                                "No one has changed these values since the rehearsal",
                                "Commit saves all of them or none, and can be undone. It sends nothing."));
            else
                foot.add(
                        new Icon("triangle-exclamation-point", "warning"),
                        refusal != null
                                ? Components.titled("You can't commit this", refusal)
                                : Components.titled(
                                        Texts.count(conflicts, "conflict"),
                                        report.hasBackdrop()
                                                ? "Undo the earlier run first. If a conflict remains, rehearse again."
                                                : "The data has moved on since the rehearsal. Rehearse again on what it is now."));
            foot.add(
                    button(
                            "Discard",
                            "",
                            () -> runAndRedraw(() -> services.changes().discard(services.caller(), id))),
                    commit);
            if (isClear) return;
            commit.setEnabled(false);
            commit.removeClassName("primary");
            if (!report.hasBackdrop()) foot.add(primary("Rehearse again", "flask-conical", this::rehearseAgain));
        }

        private void commit() {
            try {
                runAndRedraw(() -> services.changes().commit(services.caller(), id));
            } catch (Failure refused) {
                // Its problems name objects by their ids, and the table now shows each by its label.
                if (!refused.code().equals(Failure.CONFLICT)
                        || refused.problems().isEmpty()) throw refused;
                main.addComponentAtIndex(
                        1,
                        Components.notice(
                                "danger",
                                "circle-x",
                                "Nothing was saved, as the data has changed since the rehearsal."));
            }
        }

        /** Redraws after a failure too, as that may be due to a conflict that is not shown yet. */
        private void runAndRedraw(Runnable how) {
            try {
                how.run();
            } finally {
                showOutcome();
            }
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
