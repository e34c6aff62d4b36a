package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.rehearsal.FlowTests;
import dev.sluice.rehearsal.ReplayTestRunner;
import dev.sluice.run.log.Runs;
import dev.sluice.run.replay.Divergence;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.DivergenceView;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A flow's tests, each with how the draft does on it. */
final class TestsDialog {
    private final Factory services;
    private final DraftEditor editor;
    private final String flow;
    private final Div list = div("stack");

    private TestsDialog(Factory services, DraftEditor editor) {
        this.services = services;
        this.editor = editor;
        flow = editor.stored().name();
    }

    @FunctionalInterface
    private interface Before {
        void run(User caller) throws InterruptedException;
    }

    private record Outcome(
            List<FlowTests.Listed> tests, Map<String, ReplayTestRunner.Result> results, List<String> refusals) {}

    private void run(String doing, Before before) {
        editor.requireSaved();
        User caller = services.caller();
        BackgroundTask.loadInto(
                list,
                doing,
                () -> {
                    Map<String, ReplayTestRunner.Result> results = new HashMap<>();
                    List<String> refusals = new ArrayList<>();
                    // The list is of use even so, as a test can be deleted.
                    for (Before step : List.<Before>of(
                            before,
                            _ -> services.tests()
                                    .run(caller, flow)
                                    .forEach(result -> results.put(result.name(), result)))) {
                        try {
                            step.run(caller);
                        } catch (Failure refused) {
                            refusals.addAll(refused.reasons());
                        }
                    }
                    return new Outcome(services.tests().list(caller, flow), results, refusals);
                },
                this::show);
    }

    private Component show(Outcome outcome) {
        if (outcome.tests().isEmpty()) {
            var runs = new RouterLink("Open its runs", RunsView.class);
            runs.setQueryParameters(QueryParameters.of("flow", flow));
            return Components.empty(
                    "bookmark-check",
                    "No tests yet",
                    "Open a run that went as it should, and press Keep as test. Every later version must then do the same, or it is not published.",
                    runs);
        }
        long passed = outcome.results().values().stream()
                .filter(ReplayTestRunner.Result::passed)
                .count();
        Div all = div(
                "stack",
                caption("The draft passes %d of %d. Replaying calls no model and changes nothing."
                        .formatted(passed, outcome.tests().size())));
        outcome.refusals().forEach(reason -> all.add(Components.notice("danger", "circle-x", reason)));
        outcome.tests().forEach(test -> all.add(card(test, outcome.results().get(test.name()))));
        return all;
    }

    private Div card(FlowTests.Listed test, ReplayTestRunner.@Nullable Result result) {
        Div head = div(
                "row wrap boxed-head",
                result == null ? chip("", "ban", "Not run") : StatusBadges.verdict(result.passed()),
                span("strong clip", test.name()));
        if (test.action() != null && test.recordedAt() != null)
            head.add(caption(test.action()), new TimeLabel(test.recordedAt(), "caption"));
        else head.add(caption("Its recording can't be read. Delete it, and keep another run."));
        head.add(div("grow"));
        if (test.draft()) head.add(chip("", "pencil", "Goes live with the draft"));
        test.warnings().forEach(warning -> {
            Span chip = chip("warning", "shield-exclamation-point", "Personal data");
            chip.setTitle(warning.message());
            head.add(chip);
        });
        UUID source = test.run();
        if (source != null && services.runs().find(services.caller(), source).isPresent())
            head.add(RunsView.link("Its run", source));
        Divergence difference = result == null ? null : result.difference();
        if (difference != null)
            head.add(button(
                    "Record again",
                    "refresh-cw",
                    () -> run(
                            "Rehearsing it with the real model",
                            caller -> services.tests().recordAgain(caller, flow, test.name()))));
        head.add(iconButton(
                "Delete " + test.name(),
                "trash",
                () -> Modal.confirm(
                        "Delete the test %s?".formatted(test.name()),
                        "It no longer guards publishing.",
                        "Delete",
                        () -> run("Deleting it", caller -> services.tests().delete(caller, flow, test.name())))));
        return difference == null
                ? div("boxed", head)
                : div("boxed", head, div("padded", new DivergenceView(difference, "The draft")));
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, FlowTests tests, Runs runs) implements ScreenServices {
        void open(DraftEditor editor) {
            var dialog = new TestsDialog(this, editor);
            dialog.run("Replaying the tests on the draft", _ -> {});
            new Modal("Tests of " + dialog.flow, dialog.list)
                    .extraWide()
                    .closable()
                    .open();
        }
    }
}
