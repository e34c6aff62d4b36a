package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.linkButton;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.html.Span;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One class's objects, limited to those that the caller's grants allow. It offers only what they have a grant for. */
final class ObjectsPage extends Div {
    /** @param unusable why the criteria that were asked for can't be used, if they can't */
    private record Start(ClassAccess access, Criteria criteria, Optional<String> unusable) {}

    private final DataView.Services services;
    private final DataClass dataClass;
    private final ReferenceLabels labels;
    private final Consumer<Criteria> criteriaChanged;
    private final Span count = caption("");
    private final Div steps = div("row wrap steps");
    private final Div selection = div("bar selection");
    private final LoadingPanel status;
    private final ObjectWork counting;
    /** For what a dialog needs before it can open. */
    private final ObjectWork opening;

    private @Nullable ObjectGrid grid;
    /** A download reads it on a thread of its own. */
    private volatile Criteria criteria = Criteria.ALL;

    private long matching;
    private boolean mayCreate;

    /**
     * @param wanted gives the criteria to start with, or throws if they can't be read
     * @param classChanged is given the class's name, once it has been changed or deleted
     */
    ObjectsPage(
            DataView.Services services,
            DataClass dataClass,
            Supplier<Criteria> wanted,
            Consumer<Criteria> criteriaChanged,
            Consumer<String> classChanged) {
        this.services = services;
        this.dataClass = dataClass;
        this.criteriaChanged = criteriaChanged;
        labels = services.labels().create();
        counting = new ObjectWork(dataClass, this);
        opening = new ObjectWork(dataClass, this);
        var actions = new ClassActions(services, dataClass, classChanged);
        status = new LoadingPanel(actions::waysToMend);
        DirectObjects objects = objects();
        steps.add(actions.buttons(objects.may(Grant.Operation.READ)));
        Div title = div("row wrap title", new H2(dataClass.name()), count);
        dataClass
                .database()
                .ifPresent(name -> title.add(span(
                        "caption origin",
                        "Table %s in the database %s"
                                .formatted(dataClass.definition().table(), name))));
        setClassName("screen objects-page");
        add(div("bar", title, steps), status);
        if (dataClass.isExternal())
            status.load("Asking the database", () -> start(objects, wanted), start -> show(start, actions));
        else show(start(objects, wanted), actions);
    }

    private static Start start(DirectObjects objects, Supplier<Criteria> wanted) {
        ClassAccess access = ClassAccess.of(objects);
        try {
            Criteria first = wanted.get();
            if (!first.equals(Criteria.ALL)) objects.check(first);
            return new Start(access, first, Optional.empty());
        } catch (Failure wrong) {
            if (Set.of(Failure.DATABASE, Failure.CONFIGURATION).contains(wrong.code())) throw wrong;
            return new Start(access, Criteria.ALL, Optional.of(wrong.reasons().getFirst()));
        }
    }

    private void show(Start start, ClassActions actions) {
        ClassAccess access = start.access();
        var dialog = new ObjectDialog(access, this::objects, labels, this::refresh);
        mayCreate = access.may(Grant.Operation.CREATE);
        if (mayCreate && dataClass.isFile())
            steps.add(primary(
                    "Upload files", "upload", () -> new FilesDialog(this::objects, labels, this::refresh).open()));
        else if (mayCreate)
            steps.add(
                    button(
                            "Import",
                            "upload",
                            () -> new ImportDialog(services, objects(), this::refresh, actions.classChanged()).open()),
                    primary("New object", "plus", dialog::openNew));
        if (!access.may(Grant.Operation.READ)) {
            add(actions.noGrant());
            return;
        }
        access.whyReadOnly().ifPresent(why -> add(Components.notice("", "lock", why)));
        start.unusable()
                .ifPresent(why -> add(Components.notice(
                        "warning",
                        "triangle-exclamation-point",
                        "This link's filter, search or sort can't be used, so everything is shown. " + why)));
        criteria = start.criteria();
        var filter = new FilterPanel(
                this::objects,
                services.catalog().snapshot().schema(),
                labels,
                criteria.filter(),
                conditions -> narrow(new Criteria(conditions, criteria.sort(), criteria.fullText())));
        var rows = new ObjectGrid(
                access,
                this::objects,
                labels,
                () -> criteria,
                status,
                this::refresh,
                object -> dialog.open(object, opening));
        rows.onSort(sort -> narrow(new Criteria(criteria.filter(), sort, criteria.fullText())));
        if (access.may(Grant.Operation.DELETE)) rows.addSelectionListener(_ -> showSelection(rows));
        grid = rows;
        selection.setVisible(false);
        add(tools(access, filter), filter, rows, selection);
        refresh();
    }

    private Div tools(ClassAccess access, FilterPanel filter) {
        Div tools = div("bar tools");
        List<String> searched = Named.names(access.listedFor(Grant.Operation.READ).stream()
                .filter(Property::searchable)
                .toList());
        if (!searched.isEmpty())
            tools.add(Components.search(
                    "Search",
                    "Search " + String.join(", ", searched),
                    criteria.fullText(),
                    text -> narrow(new Criteria(criteria.filter(), criteria.sort(), text))));
        PressButton toggle = button("Filter", "list-filter", () -> {});
        toggle.getElement().setAttribute("aria-expanded", "false");
        toggle.onPress(() -> {
            filter.setVisible(!filter.isVisible());
            toggle.getElement().setAttribute("aria-expanded", String.valueOf(filter.isVisible()));
        });
        tools.add(toggle, filter.chips(), ExportButton.of(objects(), () -> criteria));
        if (services.batchDialog().isOfferedTo(services.caller()))
            tools.add(button("Run a batch", "layers", this::runBatch));
        return tools;
    }

    private void runBatch() {
        List<String> selected = grid == null ? List.of() : grid.selectedIds();
        Criteria which = selected.isEmpty() ? criteria : criteria.among(selected);
        DirectObjects objects = objects();
        opening.run(
                () -> objects.count(which),
                number -> services.batchDialog().openForObjects(dataClass.name(), which, number));
    }

    private void showSelection(ObjectGrid rows) {
        List<String> ids = rows.selectedIds();
        selection.removeAll();
        selection.setVisible(!ids.isEmpty());
        selection.add(
                span("strong", "%,d selected".formatted(ids.size())),
                linkButton("Clear", "", rows::deselectAll),
                div("grow"),
                button("Delete selected", "trash", () -> askToDelete(Criteria.ALL.among(ids))));
        if (matching > ids.size())
            selection.add(button("Delete all %,d".formatted(matching), "", () -> askToDelete(criteria)));
    }

    private void askToDelete(Criteria which) {
        DirectObjects objects = objects();
        opening.run(() -> objects.count(which), number -> {
            if (number > 0) confirmDelete(which, number);
            else {
                refresh();
                throw Failure.conflict("They are no longer there.");
            }
        });
    }

    /** If the number has changed by the time that the person agrees, they are asked again. */
    private void confirmDelete(Criteria which, long number) {
        String words = Texts.count(number, noun());
        var modal = new Modal(
                "Delete %s?".formatted(words),
                new Paragraph(
                        "This can't be undone." + (number == 1 ? "" : " If one of them can't be deleted, none is.")));
        modal.withAction("Delete " + words, () -> {
                    DirectObjects objects = objects();
                    ObjectWork.finish(
                            dataClass,
                            modal,
                            "Deleting",
                            () -> {
                                long now = objects.count(which);
                                return now == number ? objects.deleteAll(which, number) : now;
                            },
                            now -> {
                                Components.toast(
                                        now == number
                                                ? "Deleted " + words
                                                : "Nothing was deleted, as their number has changed meanwhile.");
                                if (now != number && now > 0) confirmDelete(which, now);
                                refresh();
                            });
                })
                .open();
    }

    private DirectObjects objects() {
        return services.data()
                .directly(services.caller(), services.catalog().snapshot().schema(), dataClass.name());
    }

    private void narrow(Criteria next) {
        if (next.equals(criteria)) return;
        // A connected database says what is wrong when its rows are read.
        if (!dataClass.isExternal()) objects().check(next);
        criteria = next;
        criteriaChanged.accept(next);
        refresh();
    }

    private void refresh() {
        if (grid == null) return;
        Criteria wanted = criteria;
        boolean isNarrowed = !wanted.filter().isEmpty() || !wanted.fullText().isEmpty();
        String firstStep = dataClass.isFile() ? " Upload some." : " Add one, or import a spreadsheet.";
        grid.reload(
                isNarrowed
                        ? "No %s matches.".formatted(noun())
                        : "No %ss to show.".formatted(noun()) + (mayCreate ? firstStep : ""));
        DirectObjects objects = objects();
        matching = 0;
        count.setText("");
        // A large table may have its first rows at once, and take too long to count.
        counting.run(
                () -> objects.count(wanted),
                found -> {
                    matching = found;
                    count.setText(Texts.count(found, noun()));
                    if (isNarrowed)
                        counting.run(
                                () -> objects.count(Criteria.ALL),
                                all -> count.setText("%,d of %s".formatted(found, Texts.count(all, noun()))),
                                _ -> {});
                },
                _ -> count.setText("Not counted"));
    }

    private String noun() {
        return dataClass.isFile() ? "file" : "object";
    }
}
