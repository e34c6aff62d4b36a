package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.debug.Continuations;
import dev.sluice.flow.Event;
import dev.sluice.flow.TerminationReason;
import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.RunErasure;
import dev.sluice.run.log.Runs;
import dev.sluice.trigger.FailedRuns;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ErrorNotice;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** What a run was, how it went, and its figures. The reason, iterations and limits are its last top-level agent's. */
final class RunHeader extends Div {
    private final Factory services;
    private final boolean mayWorkWith;
    private final Runnable undone;
    private final RedrawOnChange bar = new RedrawOnChange("bar");
    private final Div figures = div("figures");
    private final Div failure = div("");

    private RunHeader(Factory services, boolean mayWorkWith, Runnable undone) {
        this.mayWorkWith = mayWorkWith;
        this.undone = undone;
        this.services = services;
        setClassName("run-head");
        add(bar, figures, failure);
    }

    static Span about(Run run) {
        String id = run.id().toString();
        String text = "%s · %s · from %s as %s"
                .formatted(
                        id.substring(id.length() - 8),
                        run.version() == null ? "draft" : "v" + run.version(),
                        run.trigger(),
                        run.user());
        Span about = span("caption about", text);
        about.setTitle(id + text.substring(8));
        return about;
    }

    private Div actions(Run run, TimelineSteps steps) {
        Div actions = div("row wrap");
        if (run.status() == Run.Status.FAILED && services.continuations().mayContinue(services.caller(), run.id()))
            actions.add(button("Continue", "step-forward", () -> confirmContinuing(run)));
        if (run.changes() == Run.Fate.CONTINUED)
            services.continuations()
                    .next(run.id())
                    .ifPresent(next -> actions.add(RunsView.link("The run that continues it", next)));
        if (run.status() == Run.Status.FAILED && services.failedRuns().mayRunAgain(services.caller(), run.id()))
            actions.add(button("Run again", "play", () -> confirmRunningAgain(run)));
        if (run.status().hasEnded() && mayWorkWith) {
            if (steps.isWholeCall)
                actions.add(
                        button(
                                "Replay",
                                "rotate-ccw-clock",
                                () -> services.replayDialog().open(run)),
                        button(
                                "Keep as test",
                                "bookmark-check",
                                () -> services.keepDialog().open(run)));
            if (run.rehearsal()) actions.add(RehearsalView.link("Review", run.id()));
            else if (run.changes() == null)
                actions.add(button("Undo", "undo-2", () -> services.undoDialog().open(run.id(), steps, undone)));
        }
        if (run.status().hasEnded() && services.caller().isAdmin())
            actions.add(iconButton("Erase its content", "eraser", () -> confirmErasure(run)));
        if (!run.status().hasEnded() && !services.caller().onlyViews())
            actions.add(button("Cancel the run", "square", () -> services.runs().cancel(services.caller(), run.id())));
        return actions;
    }

    private void confirmContinuing(Run run) {
        var modal = new Modal(
                "Continue from the failed step?",
                new Paragraph(
                        "A new run takes over what this one finished, makes the failed step again and goes on. Nothing that was saved or sent is repeated."),
                new Paragraph("It is a real run, as %s, of %s. Mend the cause first."
                        .formatted(
                                run.user(),
                                run.version() == null
                                        ? "the draft as it is now"
                                        : "the version that is published now")));
        modal.offering(Problem.Code.NEEDS_FORCE, "Continue anyway")
                .withAction(
                        "Continue",
                        () -> open(services.continuations()
                                .start(services.caller(), run.id(), modal.hasAccepted(Problem.Code.NEEDS_FORCE))
                                .id()))
                .open();
    }

    private static void open(UUID run) {
        UI.getCurrent().navigate(RunsView.class, QueryParameters.of("run", run.toString()));
    }

    private void confirmRunningAgain(Run run) {
        Modal.confirm(
                "Run this again?",
                "The published version gets the same event, and starts from the beginning. What this run has already saved or sent is done a second time.",
                "Run",
                () -> open(services.failedRuns()
                        .runAgain(services.caller(), run.id())
                        .id()));
    }

    private void confirmErasure(Run run) {
        Modal.confirm(
                "Erase this run's content?",
                "Its log, params, result and messages go for good, and so do those of the runs that it started. Who ran what, how it ended and what it cost stay, and so do the objects that it saved.",
                "Erase",
                () -> {
                    services.erasure().eraseRun(services.caller(), run.id());
                    UI.getCurrent().getPage().reload();
                });
    }

    void show(Run run, TimelineSteps steps) {
        bar.show(Arrays.asList(run.status(), run.changes(), steps.isWholeCall), () -> {
            Div name = div(
                    "row wrap",
                    new H2(span("quiet", run.flow() + " / "), new Span(run.action())),
                    StatusBadges.chipOf(run.status()));
            StatusBadges.changesChip(run).ifPresent(name::add);
            Div origin = div("row wrap", new TimeLabel(run.startedAt(), "caption").withSeconds(), about(run));
            UUID parent = run.parent();
            if (parent != null) origin.add(RunsView.link("Parent run", parent));
            bar.add(div("words", name, origin), actions(run, steps));
        });

        Instant end = requireNonNullElse(run.endedAt(), Instant.now());
        Duration waited = steps.waited(end);
        Optional<TimelineStep> agent = steps.lastAgent();
        figures.removeAll();
        agent.ifPresent(last -> figures.add(figure(
                "Termination reason",
                last.agentOutcome()
                        .map(outcome -> TerminationReason.labelOf(outcome.terminationReason()))
                        .orElse("…"),
                "")));
        figures.add(figure(
                "Duration",
                Formats.duration(Duration.between(run.startedAt(), end).minus(waited)),
                waited.isZero() ? "" : "plus %s waiting".formatted(Formats.duration(waited))));
        Instant until = steps.until;
        Optional<TimelineStep> blocked =
                steps.blockedStep().filter(_ -> !run.status().hasEnded());
        if (blocked.isPresent()) figures.add(blockedFigure(blocked.get()));
        else if (run.status() == Run.Status.WAITING && until != null)
            figures.add(div(
                    "",
                    caption(steps.awaitsApproval() ? "Waits for approval until" : "Goes on"),
                    div("row", new TimeLabel(until, "strong").withSeconds())));
        agent.ifPresent(last -> showAgent(last, run.usage(), steps));

        failure.removeAll();
        String unsaved = run.unsaved();
        if (unsaved != null) failure.add(Components.notice("warning", "triangle-exclamation-point", unsaved));
        Failure.Info error = run.error();
        if (error != null)
            failure.add(new ErrorNotice(error, services.caller(), label -> steps.linkToFailure(label, run)));
    }

    /** Whoever may not open the flow is told neither the key nor the run. */
    private static Div blockedFigure(TimelineStep wait) {
        if (wait.opening.event() instanceof Event.CallbackAwaited callback)
            return div(
                    "",
                    caption("Waits for a callback until"),
                    div("row", new TimeLabel(callback.until(), "strong").withSeconds()));
        Div row = wait.opened(Event.LockAwaited.class)
                .filter(_ -> !wait.opening.isRedacted())
                .map(lock -> div(
                        "row",
                        span("strong clip", Texts.shorten(lock.key(), 60)),
                        RunsView.link("The run that had it", lock.heldBy())))
                .orElseGet(() -> div("row", span("strong clip", "its key")));
        return div("", caption("Waits its turn for"), row);
    }

    private void showAgent(TimelineStep agent, Usage usage, TimelineSteps steps) {
        boolean scripted = agent.isScriptedAgent() && usage.tokens() == 0;
        JsonNode limits = agent.agentStarted == null ? Json.NULL : agent.agentStarted.limits();
        UnaryOperator<String> limit = key -> Json.spliced(limits.path(key));
        figures.add(figure(
                "Tokens",
                Formats.number(usage.tokens()),
                scripted
                        ? "scripted model"
                        : "(%s in, %s out)"
                                .formatted(Formats.number(usage.inputTokens()), Formats.number(usage.outputTokens()))));
        if (usage.cost().signum() > 0)
            figures.add(figure(
                    "Cost", Formats.money(usage.cost()), limit.apply("maxCost").replaceFirst("^.", "of \\$$0")));
        figures.add(
                figure(
                        "Iterations",
                        agent.agentOutcome()
                                .map(outcome -> String.valueOf(outcome.iterations()))
                                .orElse("…"),
                        limit.apply("maxIterations").replaceFirst("^.", "of $0")),
                figure(
                        "Tool calls",
                        Formats.number(steps.toolCalls),
                        steps.failedToolCalls == 0 ? "" : "(%d failed)".formatted(steps.failedToolCalls)));
    }

    static Div figure(String name, String value, String remark) {
        return div("", caption(name), div("row", span("strong", value), caption(remark)));
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            RunErasure erasure,
            Runs runs,
            FailedRuns failedRuns,
            Continuations continuations,
            ReplayDialog.Factory replayDialog,
            KeepAsTestDialog keepDialog,
            UndoDialog undoDialog)
            implements ScreenServices {
        /** @param undone redraws the run */
        RunHeader create(boolean mayWorkWith, Runnable undone) {
            return new RunHeader(this, mayWorkWith, undone);
        }
    }
}
