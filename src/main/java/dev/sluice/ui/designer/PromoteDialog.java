package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.HasSize;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.combobox.MultiSelectComboBox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.Promotions;
import dev.sluice.catalog.publish.Projects;
import dev.sluice.connect.OtherInstallations;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Shows what a project or some flows would change at another installation, and applies just that there. */
final class PromoteDialog {
    private static final String SOME_FLOWS = "";

    /** A plan, with what it was asked for. */
    private record Shown(
            String installation,
            Promotions.Selection selection,
            Promotions.Options options,
            Promotions.Outcome outcome) {}

    private final Factory services;
    private final Select<String> target;
    private final Select<String> project;
    private final MultiSelectComboBox<String> flows;
    private final Checkbox createAccounts = option("Make the service accounts that are missing there");
    private final Checkbox drop = option("Delete the values and tests that would be lost there");
    private final Checkbox force = option("Promote it in spite of what is objected to below");
    private final LoadingPanel loading = new LoadingPanel();
    private final Div plan = div("stack");
    private final Modal modal;
    private @Nullable Shown shown;

    private PromoteDialog(Factory services) {
        this.services = services;
        User caller = services.caller();
        List<String> others = Named.names(services.installations().list(caller));
        // With several, none is chosen for the admin.
        target = Components.select("To", others, others.size() == 1 ? others.getFirst() : null, _ -> choose());
        // Projects come first, as only they can be taken back.
        List<String> choices = Stream.concat(
                        services.projects().list(caller).stream()
                                .filter(one -> !one.flows().isEmpty())
                                .map(Projects.Project::name),
                        Stream.of(SOME_FLOWS))
                .toList();
        project = Components.select("What", choices, choices.getFirst(), _ -> choose());
        project.setItemLabelGenerator(name -> name.isEmpty() ? "Some flows" : "The project " + name);
        flows = new MultiSelectComboBox<>(
                "Flows", services.catalog().snapshot().flows().keySet());
        flows.setHelperText("As they are published, with the classes, models and flows that they use.");
        flows.addValueChangeListener(_ -> choose());
        target.setLabel("To");
        project.setLabel("What");
        Stream.<HasSize>of(target, project, flows).forEach(HasSize::setWidthFull);
        modal = new Modal("Promote", target, project, flows, createAccounts, drop, force, loading, plan).wide();
        modal.getFooter().add(button("Check again", "refresh-cw", () -> modal.attempt(this::refresh)), div("grow"));
        modal.withAction("Promote", this::promote);
    }

    private Checkbox option(String label) {
        var tick = new Checkbox(label, change -> {
            if (change.isFromClient()) refresh();
        });
        tick.setVisible(false);
        return tick;
    }

    /** What was agreed to was about the earlier choice. */
    private void choose() {
        Stream.of(createAccounts, drop, force).forEach(tick -> {
            tick.setValue(false);
            tick.setVisible(false);
        });
        flows.setVisible(project.getValue().isEmpty());
        project.setHelperText(
                project.getValue().isEmpty()
                        ? "This can't be taken back as a whole. Each flow's Versions there has its earlier ones, and classes have none."
                        : "To undo it, take the project back to its earlier apply there, if it has one.");
        refresh();
    }

    private void refresh() {
        shown = null;
        plan.removeAll();
        String installation = target.getValue();
        var selection = project.getValue().isEmpty()
                ? new Promotions.Selection(
                        null, flows.getValue().stream().sorted().toList())
                : new Promotions.Selection(project.getValue(), List.of());
        var options = new Promotions.Options(drop.getValue(), force.getValue(), createAccounts.getValue());
        if (installation == null
                || (selection.project() == null && selection.flows().isEmpty())) {
            loading.stop();
            return;
        }
        User caller = services.caller();
        loading.load(
                "Asking %s for its plan".formatted(installation),
                () -> waitFor(() -> services.promotions().plan(caller, installation, selection, options)),
                outcome -> show(new Shown(installation, selection, options, outcome)));
    }

    private static Promotions.Outcome waitFor(BackgroundTask.Loader<Promotions.Outcome> work) {
        try {
            return work.load();
        } catch (InterruptedException _) {
            throw new Failure(Failure.UNAVAILABLE, "This server is stopping.");
        }
    }

    private void show(Shown now) {
        shown = now;
        JsonNode answer = now.outcome().inWords();
        BiConsumer<Checkbox, Boolean> offer = (tick, helps) -> tick.setVisible(helps || tick.getValue());
        offer.accept(createAccounts, has(answer.path("missing"), "kind", "account"));
        offer.accept(drop, has(answer.path("refusals"), "option", "drop"));
        offer.accept(force, has(answer.path("refusals"), "option", "force"));
        OtherInstallations.Identity at = now.outcome().at();
        plan.removeAll();
        plan.add(caption("The plan of %s, for its user %s:"
                .formatted(at.name() == null ? now.installation() : "“%s”".formatted(at.name()), at.user())));
        String named = now.selection().project();
        List<String> lacking = named == null ? List.of() : services.exports().unpublished(services.caller(), named);
        if (!lacking.isEmpty())
            plan.add(Components.notice(
                    "warning",
                    "triangle-exclamation-point",
                    "These have never been published here, and are left out: "
                            + Texts.shorten(String.join(", ", lacking) + ".", 500)));
        plan.add(new PlanView(answer));
    }

    private static boolean has(JsonNode list, String key, String value) {
        return list.valueStream().anyMatch(one -> one.path(key).stringValue("").equals(value));
    }

    private void promote() {
        Shown seen = shown;
        if (seen == null) throw Failure.validation("Choose where to and what, and wait for the plan.");
        if (seen.outcome().refusal() != null)
            throw Failure.conflict("%s would refuse this. Mend what its plan names, and press Check again."
                    .formatted(seen.installation()));
        User caller = services.caller();
        Runnable planAgain = UI.getCurrent()
                .accessLater(
                        () -> {
                            if (modal.isOpened()) choose();
                        },
                        () -> {});
        String planId = seen.outcome().plan().path("planId").stringValue("");
        modal.finishInBackground(
                "Promoting to " + seen.installation(),
                () -> {
                    try {
                        Promotions.Outcome outcome = waitFor(() -> services.promotions()
                                .promote(caller, seen.installation(), seen.selection(), seen.options(), planId));
                        if (outcome.refusal() != null)
                            throw Failure.conflict("%s refuses this: %s"
                                    .formatted(
                                            seen.installation(),
                                            outcome.inWords()
                                                    .at("/refusals/0/message")
                                                    .stringValue("")));
                        return outcome;
                    } catch (Failure failure) {
                        // Whatever went wrong, the plan on the screen may no longer hold.
                        planAgain.run();
                        throw failure;
                    }
                },
                outcome -> new Modal("Promoted to " + seen.installation(), new PlanView(outcome.inWords()))
                        .wide()
                        .closable()
                        .open());
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            Catalog catalog,
            Projects projects,
            Exports exports,
            OtherInstallations installations,
            Promotions promotions)
            implements ScreenServices {
        boolean isOffered() {
            return caller().isAdmin() && !installations.list(caller()).isEmpty();
        }

        void open() {
            var dialog = new PromoteDialog(this);
            dialog.modal.open();
            dialog.choose();
        }
    }
}
