package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.rehearsal.Replays;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.DivergenceView;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks for a version, and shows where it would first go another way than a run did. */
final class ReplayDialog {
    private static final int DRAFT = 0;

    private final Factory services;
    private final Run run;
    private final Div outcome = div("stack");
    private @Nullable BackgroundTask replaying;

    private ReplayDialog(Factory services, Run run) {
        this.services = services;
        this.run = run;
    }

    private static String title(int version) {
        return version == DRAFT ? "The draft" : "Version " + version;
    }

    private void replay(int version) {
        if (replaying != null) replaying.stop();
        User caller = services.caller();
        replaying = BackgroundTask.loadInto(
                outcome,
                "Replaying",
                () -> services.replays().replay(caller, run.id(), version == DRAFT ? null : version),
                replayed -> Optional.ofNullable(replayed.difference())
                        .<Component>map(difference -> new DivergenceView(difference, title(version)))
                        .orElseGet(() -> Components.notice(
                                "success",
                                "circle-check",
                                "%s does the same: the same requests to the model, the same changes and the same result."
                                        .formatted(title(version)))));
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, FlowVersions versions, Replays replays) implements ScreenServices {
        void open(Run run) {
            var dialog = new ReplayDialog(this, run);
            List<Integer> numbers = Stream.concat(
                            Stream.of(DRAFT),
                            versions.history(currentUser.get(), run.flow()).stream()
                                    .map(FlowVersions.Publication::version))
                    .toList();
            Select<Integer> version = Components.select("Version", numbers, DRAFT, dialog::replay);
            version.setItemLabelGenerator(ReplayDialog::title);
            new Modal(
                            "Replay this run",
                            div(
                                    "row",
                                    version,
                                    caption(
                                            "It runs against the recorded replies and reads. No model is called, and nothing changes.")),
                            dialog.outcome)
                    .extraWide()
                    .closable()
                    .open();
            dialog.replay(DRAFT);
        }
    }
}
