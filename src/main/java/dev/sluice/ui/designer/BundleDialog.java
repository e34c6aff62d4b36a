package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.ui.designer.BundleEntries.Entry;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem.Code;
import dev.sluice.value.memory.Spool;
import dev.sluice.value.shape.Places;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Imports a bundle: it shows what the ticked parts would change, and then applies all of that or none. */
final class BundleDialog {
    private final Factory services;
    private final FilePicker picker = new FilePicker(Bundle.MAX_MB);
    private final Div plan = div("stack");
    private final Modal modal = new Modal(
            "Import a bundle",
            caption(
                    "A JSON file of flows, classes and models, such as one that Export gave. Nothing is saved until you press Import."),
            picker,
            plan);
    private final Set<Entry> unticked = new HashSet<>();
    private boolean publishes;
    private boolean deletesTests;
    private boolean makesAccounts = true;
    /** The plan that is on the screen. */
    private JsonNode shown = Json.object();

    private BundleDialog(Factory services, Runnable imported) {
        this.services = services;
        picker.onPicked(() -> {
            unticked.clear();
            makesAccounts = true;
            deletesTests = false;
            refresh();
        });
        picker.onRemoved(plan::removeAll);
        modal.wide()
                .offering(Code.NEEDS_DROP, "Delete them and import")
                .offering(Code.NEEDS_FORCE, "Publish anyway")
                .withAction("Import", () -> importTicked(imported));
    }

    /** Read each time, as the file may be large and the dialog open for long. */
    private JsonNode file() {
        return picker.read((_, content) -> Json.parse(Spool.of(content)));
    }

    private ApplyResult apply(JsonNode bundle, boolean dryRun) {
        User caller = services.caller();
        Set<Publisher.Drop> drop = EnumSet.noneOf(Publisher.Drop.class);
        if (modal.hasAccepted(Code.NEEDS_DROP)) drop.add(Publisher.Drop.VALUES);
        if (deletesTests) drop.add(Publisher.Drop.TESTS);
        var options = new Publisher.Options(
                publishes,
                drop,
                modal.hasAccepted(Code.NEEDS_FORCE),
                !publishes,
                makesAccounts && caller.isAdmin(),
                dryRun,
                dryRun ? null : shown.path("planId").stringValue(""));
        var places = new Places(Bundle.class, bundle);
        try {
            return services.publisher().tryToApply(caller, bundle, options).worded(places::inWords);
        } catch (Failure refused) {
            throw places.inWords(refused);
        }
    }

    private void importTicked(Runnable imported) {
        JsonNode ticked = BundleEntries.without(file(), unticked);
        if (!unticked.isEmpty() && BundleEntries.of(ticked).isEmpty())
            throw Failure.validation("Tick what you want to import.");
        ApplyResult applied = apply(ticked, false);
        Failure refused = applied.failure();
        if (refused != null && refused.has(Code.STALE)) {
            refresh();
            throw Failure.conflict(
                    "Nothing was imported, as the plan has changed meanwhile. Look over the list again.");
        }
        if (refused != null) throw new Places(Bundle.class, ticked).inWords(refused);
        imported.run();
        new Modal(
                        "Imported",
                        caption(
                                publishes
                                        ? "Its flows are live."
                                        : "Each flow is saved as a draft, and is not live until you publish it."),
                        new PlanView(Json.of(applied)))
                .wide()
                .closable()
                .open();
    }

    private void refresh() {
        plan.removeAll();
        modal.attempt(() -> {
            JsonNode bundle = file();
            ApplyResult preview = apply(BundleEntries.without(bundle, unticked), true);
            shown = Json.of(preview);
            show(BundleEntries.of(bundle), preview);
        });
    }

    private void show(List<Entry> entries, ApplyResult preview) {
        String retires = preview.project() == null
                ? ""
                : " The other flows of the project %s are retired.".formatted(preview.project());
        plan.add(
                Components.segments(
                        "What becomes of its flows",
                        List.of(false, true),
                        publishes,
                        live -> live ? "Publish at once" : "Save as drafts",
                        live -> {
                            publishes = live;
                            refresh();
                        }),
                caption(
                        publishes
                                ? "Its flows go live, and its models and classes replace those of the same names."
                                        + retires
                                : "Nothing that is live changes. A draft is saved even if it has problems."));
        // Before the list, which may be long, as this is ticked at first.
        if (preview.accounts() != null || !makesAccounts)
            plan.add(option(
                    "Make the service accounts that its triggers run as", makesAccounts, on -> makesAccounts = on));
        plan.add(BundleEntries.list(entries, this::row));
        if (publishes
                && (deletesTests
                        || preview.warnings().stream().anyMatch(warning -> warning.code() == Code.UNLISTED_TESTS)))
            plan.add(option("Delete the tests that it doesn't list", deletesTests, on -> deletesTests = on));
        plan.add(new PlanView(
                shown,
                change -> entries.stream().noneMatch(entry -> !unticked.contains(entry) && isAbout(change, entry))));
    }

    private static boolean isAbout(JsonNode change, Entry entry) {
        return change.path("kind").stringValue().equals(entry.kind().toString())
                && change.path("name").stringValue().equals(entry.name());
    }

    private Component row(Entry entry) {
        var tick = new Checkbox(entry.name(), !unticked.contains(entry), change -> {
            if (change.getValue()) unticked.remove(entry);
            else unticked.add(entry);
            refresh();
            focusOn(entry.toString());
        });
        tick.addClassName("grow");
        tick.getElement().setAttribute("data-entry", entry.toString());
        String kind = entry.kind().toString();
        if (unticked.contains(entry)) return PlanView.change(kind, tick, caption("Left out"), Json.array());

        Function<String, Optional<JsonNode>> in = list -> shown.path(list)
                .valueStream()
                .filter(one -> isAbout(one, entry))
                .findFirst();
        return in.apply("leftOut")
                .map(one -> PlanView.change(
                        kind, tick, chip("warning", "lock", "Needs publishing"), one.path("differences")))
                .or(() -> in.apply("changes")
                        .map(one -> PlanView.change(kind, tick, PlanView.mark(one), one.path("differences"))))
                .orElseGet(() ->
                        PlanView.change(kind, tick, caption(shown.has("planId") ? "No change" : ""), Json.array()));
    }

    /** The list is drawn again after each tick. */
    private void focusOn(String entry) {
        plan.getElement()
                .executeJs(
                        "setTimeout(() => [...this.querySelectorAll('[data-entry]')].find(one => one.dataset.entry === $0)?.focus())",
                        entry);
    }

    private Checkbox option(String label, boolean ticked, Consumer<Boolean> set) {
        var tick = new Checkbox(label, ticked, change -> {
            set.accept(change.getValue());
            refresh();
            focusOn(label);
        });
        tick.getElement().setAttribute("data-entry", label);
        return tick;
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, Publisher publisher) implements ScreenServices {
        void open(Runnable imported) {
            new BundleDialog(this, imported).modal.open();
        }
    }
}
