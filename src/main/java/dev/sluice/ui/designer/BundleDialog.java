package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.stream.Collectors.toSet;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.details.Details;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.ApplyResult.Changed;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.flow.edit.Difference;
import dev.sluice.ui.designer.BundleEntries.Entry;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem.Code;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Spool;
import dev.sluice.value.shape.Places;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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
    /** Stay listed while they are unticked. */
    private List<ApplyResult.NewAccount> accounts = List.of();

    private BundlePreview shown = new BundlePreview(null, List.of());

    private BundleDialog(Factory services, Runnable imported) {
        this.services = services;
        picker.onPicked(() -> {
            unticked.clear();
            accounts = List.of();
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

    private ApplyResult apply(JsonNode bundle, Set<Code> agreed, boolean dryRun) {
        User caller = services.caller();
        var places = new Places(Bundle.class, bundle);
        Set<Publisher.Drop> drop = EnumSet.noneOf(Publisher.Drop.class);
        if (agreed.contains(Code.NEEDS_DROP)) drop.add(Publisher.Drop.VALUES);
        if (deletesTests) drop.add(Publisher.Drop.TESTS);
        try {
            ApplyResult result = services.publisher()
                    .apply(
                            caller,
                            bundle,
                            new Publisher.Options(
                                    publishes,
                                    drop,
                                    agreed.contains(Code.NEEDS_FORCE),
                                    !publishes,
                                    makesAccounts && caller.isAdmin(),
                                    dryRun));
            return result.withWarnings(
                    result.warnings().stream().map(places::inWords).toList());
        } catch (Failure refused) {
            throw places.inWords(refused);
        }
    }

    private BundlePreview preview(JsonNode ticked) {
        return BundlePreview.of(() -> apply(ticked, Set.of(Code.NEEDS_DROP, Code.NEEDS_FORCE), true));
    }

    private void importTicked(Runnable imported) {
        JsonNode ticked = BundleEntries.without(file(), unticked);
        if (!unticked.isEmpty() && BundleEntries.of(ticked).isEmpty())
            throw Failure.validation("Tick what you want to import.");
        if (!preview(ticked).doesTheSameAs(shown)) {
            refresh();
            throw Failure.conflict(
                    "Nothing was imported, as something here has changed meanwhile. Look over the list again.");
        }
        ApplyResult applied = apply(
                ticked, Stream.of(Code.values()).filter(modal::hasAccepted).collect(toSet()), false);
        imported.run();
        BundleReport.open(applied);
    }

    private void refresh() {
        plan.removeAll();
        modal.attempt(() -> {
            JsonNode bundle = file();
            shown = preview(BundleEntries.without(bundle, unticked));
            if (makesAccounts) accounts = shown.accounts();
            show(BundleEntries.of(bundle));
        });
    }

    private void show(List<Entry> entries) {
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
                                : "Nothing that is live changes. A draft is saved even if it has problems."));
        // Before the list, which may be long, as this is ticked at first.
        if (!accounts.isEmpty())
            plan.add(
                    option(
                            "Make the service accounts that its triggers run as",
                            makesAccounts,
                            on -> makesAccounts = on),
                    BundleReport.accounts(accounts));
        plan.add(BundleEntries.list(entries, this::row));
        if (publishes && (deletesTests || shown.hasUnlistedTests()))
            plan.add(option("Delete the tests that it doesn't list", deletesTests, on -> deletesTests = on));
        List<Changed> following = shown.changes().stream()
                .filter(change ->
                        entries.stream().noneMatch(entry -> !unticked.contains(entry) && isAbout(change, entry)))
                .toList();
        if (!following.isEmpty())
            plan.add(
                    caption("These follow its changes:"),
                    BundleEntries.list(
                            following,
                            change -> entry(
                                    change.kind(),
                                    span("wrap grow", change.name()),
                                    chip("warning", "pencil", "Changes"),
                                    change.differences())));
        ApplyResult result = shown.result();
        shown.objections().forEach(reason -> plan.add(Components.notice("danger", "circle-exclamation-point", reason)));
        if (result != null) plan.add(BundleReport.warnings(result));
    }

    private static boolean isAbout(Changed change, Entry entry) {
        return change.kind() == entry.kind() && change.name().equals(entry.name());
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
        if (unticked.contains(entry)) return entry(entry.kind(), tick, caption("Left out"), null);
        if (shown.result() == null) return entry(entry.kind(), tick, new Span(), null);
        Changed kept = shown.leftOut().stream()
                .filter(one -> isAbout(one, entry))
                .findFirst()
                .orElse(null);
        if (kept != null)
            return entry(entry.kind(), tick, chip("warning", "lock", "Needs publishing"), kept.differences());
        Changed change = shown.changes().stream()
                .filter(one -> isAbout(one, entry))
                .findFirst()
                .orElse(null);
        return change == null
                ? entry(entry.kind(), tick, caption("No change"), null)
                : entry(entry.kind(), tick, outcome(change), change.differences());
    }

    /** The list is drawn again after each tick. */
    private void focusOn(String entry) {
        plan.getElement()
                .executeJs(
                        "setTimeout(() => [...this.querySelectorAll('[data-entry]')].find(one => one.dataset.entry === $0)?.focus())",
                        entry);
    }

    private static Span outcome(Changed change) {
        if (change.op() == ApplyResult.Op.UPDATE) return chip("warning", "pencil", "Changes");
        if (change.differences() == null) return chip("success", "plus", "New");
        return change.differences().isEmpty() ? caption("No change") : chip("warning", "pencil", "Replaces the draft");
    }

    private static Div entry(
            BundlePart kind, Component name, Component outcome, @Nullable List<Difference> differences) {
        Div words = div("words", div("row wrap", BundleEntries.icon(kind), name, outcome));
        if (differences != null && !differences.isEmpty()) {
            var details =
                    new Details(Texts.count(differences.size(), "difference"), DifferenceList.of(differences, null));
            details.setOpened(differences.size() <= 3);
            words.add(details);
        }
        return div("entry", words);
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
