package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.debug.RecentRuns;
import dev.sluice.debug.StepData;
import dev.sluice.debug.StepPins;
import dev.sluice.debug.StepRuns;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.StepPin;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.runs.StepDataSections;
import dev.sluice.value.Json;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Under the canvas: the selected node's data from a recent run, and the buttons that run it or pin it. */
final class StepPanel extends Div {
    /** A node of the draft, with the names that it can use. */
    record Selected(FlowContext context, Node node) {
        String action() {
            return context.action().name();
        }
    }

    private record Loaded(Optional<RecentRuns.Shown> shown, List<StepPins.Listed> pins) {}

    private final Factory services;
    private final DraftEditor editor;
    private final Canvas canvas;
    private final Consumer<Runnable> ifValid;
    private final Consumer<UUID> started;
    private final RecentRuns recent;
    private final Div head = div("row wrap step-head");
    private final Div body = div("step-columns");

    private @Nullable BackgroundTask loading;
    private List<String> loaded = List.of();
    private @Nullable UUID chosenRun;
    private @Nullable String chosenPath;

    /** Whether the run stays when another node is selected, as it does once a person has picked it. */
    private boolean keepsRun;

    private StepPanel(
            Factory services, DraftEditor editor, Canvas canvas, Consumer<Runnable> ifValid, Consumer<UUID> started) {
        this.services = services;
        this.editor = editor;
        this.canvas = canvas;
        this.ifValid = ifValid;
        this.started = started;
        recent = services.recentRuns().create();
        setClassName("step-panel");
        getElement().setAttribute("role", "region").setAttribute("aria-label", "Step data");
        body.getElement().setAttribute("tabindex", "0");
        add(head, body);
        // A phone has no room for both this and the node's settings.
        getElement().executeJs("this.toggleAttribute('data-folded', innerWidth < 720)");
        setVisible(false);
    }

    private Optional<Selected> selected() {
        return Json.outwards(editor.selected())
                .flatMap(place -> editor.partAt(place, Node.class).stream())
                .findFirst()
                .flatMap(node -> editor.checkAt(editor.checked().placeOf(node))
                        .map(check -> new Selected(inDraft(check.context()), node)));
    }

    private FlowContext inDraft(FlowContext checked) {
        var draft = new CatalogSnapshot.FlowVersion(editor.stored().id(), 0, checked.flow());
        return new FlowContext(
                checked.catalog(),
                draft,
                checked.action(),
                checked.locals(),
                checked.inLoop(),
                0,
                List.of(draft.flowId()));
    }

    private List<String> identity() {
        return List.of(
                editor.actionPlace(), selected().map(one -> one.node().id()).orElse(""));
    }

    /** Typing in the node's settings reads nothing again. */
    void showSelected() {
        if (identity().equals(loaded)) return;
        if (!keepsRun) chosenRun = null;
        load();
    }

    /** @param path empty for a run that has just ended here, which the next selection need not stay with */
    void showRun(UUID run, String path) {
        chosenRun = run;
        keepsRun = !path.isEmpty();
        chosenPath = keepsRun ? path : null;
        load();
    }

    private void load() {
        loaded = identity();
        if (loading != null) loading.stop();
        if (!editor.isEditable()) return;
        Optional<Selected> selected = selected();
        if (selected.isEmpty()) setVisible(false);
        // What is shown until then is another node's.
        setEnabled(false);
        User caller = services.caller();
        String flow = editor.stored().name();
        UUID run = chosenRun;
        String path = chosenPath;
        loading = BackgroundTask.load(
                this,
                () -> new Loaded(
                        selected.flatMap(one ->
                                recent.at(caller, one.context(), one.node().id(), run, path)),
                        services.pins().list(caller, flow)),
                found -> draw(selected, found),
                failure -> {
                    head.removeAll();
                    body.removeAll();
                    body.add(Components.notice("danger", "circle-x", failure.inWords()));
                    setVisible(selected.isPresent());
                });
    }

    private void draw(Optional<Selected> selected, Loaded found) {
        List<StepPins.Listed> pins = found.pins().stream()
                .filter(pin -> editor.action()
                        .filter(action -> action.name().equals(pin.action()))
                        .isPresent())
                .toList();
        canvas.markPinned(pins.stream().map(StepPins.Listed::node).toList());
        setEnabled(true);
        setVisible(found.shown().isPresent());
        head.removeAll();
        body.removeAll();
        found.shown().ifPresent(shown -> {
            Selected node = selected.orElseThrow();
            var pinning = new PinButtons(
                    services.pinServices(),
                    editor,
                    node,
                    shown,
                    pins.stream()
                            .filter(pin -> pin.node().equals(node.node().id()))
                            .findFirst()
                            .map(StepPins.Listed::pin)
                            .orElse(StepPin.NONE),
                    this::load);
            editor.lastRun().prefer(shown.run());
            body.getElement().executeJs("this.scrollTop = this.parentNode.scrollTop = 0");
            drawHead(node, shown, pinning);
            drawBody(shown, pinning);
        });
    }

    private void drawHead(Selected selected, RecentRuns.Shown shown, PinButtons pinning) {
        StepData data = shown.data();
        head.add(
                iconButton(
                        "Fold or unfold the step's data",
                        "chevrons-up-down",
                        () -> getElement().executeJs("this.toggleAttribute('data-folded')")),
                new H2(span("clip", selected.node().title())),
                data == null ? chip("", "circle-dashed", "Didn't run") : StatusBadges.chipOf(data.status()));
        Select<Run> runs = Components.select("Run", shown.runs(), shown.run(), run -> {
            chosenRun = run.id();
            chosenPath = null;
            keepsRun = true;
            load();
        });
        DateTimeFormatter time = DateTimeFormatter.ofPattern("d MMM HH:mm:ss", Locale.ENGLISH)
                .withZone(services.zones().of(services.caller()));
        runs.setItemLabelGenerator(run -> "%s · %s · %s"
                .formatted(
                        time.format(run.startedAt()),
                        run.rehearsal() ? "rehearsal" : run.version() == null ? "draft" : "v" + run.version(),
                        run.status()));
        runs.addClassName("step-run");
        head.add(runs);
        String shownPath = shown.path();
        if (shownPath != null && shown.paths().size() > 1) {
            List<String> paths = Stream.concat(shown.paths().stream(), Stream.of(shownPath))
                    .distinct()
                    .toList();
            Select<String> times = Components.select("Which time it ran", paths, shownPath, path -> {
                chosenRun = shown.run().id();
                chosenPath = path;
                load();
            });
            times.setItemLabelGenerator(path -> "%,d of %,d".formatted(paths.indexOf(path) + 1, paths.size()));
            times.addClassName("step-time");
            head.add(times);
        }
        head.add(span("caption step-hint", "Drag a value into a field"));
        Div buttons = div("row wrap step-buttons");
        buttons.add(pinning.buttons());
        buttons.add(
                button("Run this step", "step-forward", () -> run(selected, shown, true)),
                button("Run from here", "fast-forward", () -> run(selected, shown, false)));
        head.add(buttons);
    }

    private void drawBody(RecentRuns.Shown shown, PinButtons pinning) {
        StepData data = shown.data();
        if (data != null && data.error() != null)
            body.add(Components.notice("danger whole-width", "circle-x", ErrorText.plain(data.error())));
        pinning.section().ifPresent(body::add);
        if (data == null)
            body.add(StepDataSections.section(
                    "Available", shown.available(), true, "The run didn't come near this step."));
        else body.add(StepDataSections.of(data, true));
        body.add(
                span(
                        "caption whole-width",
                        "Press a value to copy its binding. A run from a step is a rehearsal of the draft, with the earlier steps of this run."));
    }

    private void run(Selected selected, RecentRuns.Shown shown, boolean only) {
        ifValid.accept(() -> {
            editor.requireSaved();
            var wanted = new StepRuns.Wanted(selected.node().id(), selected.action(), shown.path(), only);
            chosenPath = null;
            started.accept(services.stepRuns()
                    .start(services.caller(), shown.run().id(), wanted)
                    .id());
        });
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            RecentRuns.Factory recentRuns,
            StepRuns stepRuns,
            StepPins pins,
            PinButtons.Services pinServices,
            TimeZones zones)
            implements ScreenServices {
        /**
         * @param ifValid runs an action unless the draft has errors
         * @param started is given each run that it starts
         */
        StepPanel create(DraftEditor editor, Canvas canvas, Consumer<Runnable> ifValid, Consumer<UUID> started) {
            return new StepPanel(this, editor, canvas, ifValid, started);
        }
    }
}
