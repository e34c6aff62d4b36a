package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.linkButton;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.html.Span;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One class's objects, limited to those that the caller's grants allow. It offers only what they have a grant for. */
final class ObjectsPage extends Div {
    private final DataView.Services services;
    private final DataClass dataClass;
    private final ReferenceLabels labels;
    private final Consumer<Criteria> criteriaChanged;
    private final Span count = caption("");
    private final Div selection = div("bar selection");
    private @Nullable ObjectGrid grid;
    /** A download reads it on a thread of its own. */
    private volatile Criteria criteria = Criteria.ALL;

    private long matching;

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
        setClassName("screen objects-page");
        add(heading(classChanged));
        if (!objects().may(Grant.Operation.READ)) {
            add(noGrant(classChanged));
            return;
        }
        try {
            Criteria first = wanted.get();
            objects().check(first);
            criteria = first;
        } catch (Failure wrong) {
            add(Components.notice(
                    "warning",
                    "triangle-exclamation-point",
                    "This link's filter, search or sort can't be used, so everything is shown. "
                            + wrong.reasons().getFirst()));
        }
        var filter = new FilterPanel(
                this::objects,
                services.catalog().snapshot().schema(),
                labels,
                criteria.filter(),
                conditions -> show(new Criteria(conditions, criteria.sort(), criteria.fullText())));
        var rows = new ObjectGrid(this::objects, labels, () -> criteria, this::edit);
        rows.onSort(sort -> show(new Criteria(criteria.filter(), sort, criteria.fullText())));
        if (objects().may(Grant.Operation.DELETE)) rows.addSelectionListener(_ -> showSelection(rows));
        grid = rows;
        selection.setVisible(false);
        add(tools(filter), filter, rows, selection);
        refresh();
    }

    private Div heading(Consumer<String> classChanged) {
        DirectObjects objects = objects();
        Div steps = div("row wrap steps");
        if (dataClass.isEditedBy(services.caller())) {
            if (dataClass.isFile() && objects.may(Grant.Operation.READ))
                steps.add(button(
                        "Knowledge",
                        "book-open",
                        () -> services.knowledgeDialog().open(dataClass.name())));
            steps.add(
                    iconButton("Share", "users", () -> share(classChanged)),
                    button("Edit class", "pencil", () -> ClassDialog.open(services, dataClass, classChanged)));
        }
        if (objects.may(Grant.Operation.CREATE)) {
            if (dataClass.isFile())
                steps.add(primary(
                        "Upload files", "upload", () -> new FilesDialog(this::objects, labels, this::refresh).open()));
            else
                steps.add(
                        button(
                                "Import",
                                "upload",
                                () -> new ImportDialog(services, objects(), this::refresh, classChanged).open()),
                        primary("New object", "plus", () -> edit(Json.object())));
        }
        return div("bar", div("row wrap title", new H2(dataClass.name()), count), steps);
    }

    private void share(Consumer<String> classChanged) {
        services.shareDialog()
                .open(
                        dataClass.name(),
                        () -> services.catalog().snapshot().schema().find(dataClass.name()),
                        "change the class and use it in flows. Only its owners reach its objects without a permission.",
                        sharing -> {
                            services.publisher().shareClass(services.caller(), dataClass.name(), sharing);
                            classChanged.accept(dataClass.name());
                        });
    }

    private Div noGrant(Consumer<String> classChanged) {
        boolean edits = dataClass.isEditedBy(services.caller());
        return Components.empty(
                "lock",
                "You may not read these objects",
                edits
                        ? "Give one of your roles a permission to read them, and tick Direct in it."
                        : "None of your roles may read them here. Someone who edits the class can allow that.",
                edits
                        ? new Component[] {
                            button(
                                    "Edit its permissions",
                                    "pencil",
                                    () -> ClassDialog.open(services, dataClass, classChanged))
                        }
                        : new Component[0]);
    }

    private Div tools(FilterPanel filter) {
        Div tools = div("bar tools");
        if (!dataClass.searchable().isEmpty())
            tools.add(Components.search(
                    "Search",
                    "Search " + String.join(", ", Named.names(dataClass.searchable())),
                    criteria.fullText(),
                    text -> show(new Criteria(criteria.filter(), criteria.sort(), text))));
        PressButton toggle = button("Filter", "list-filter", () -> {});
        toggle.getElement().setAttribute("aria-expanded", "false");
        toggle.onPress(() -> {
            filter.setVisible(!filter.isVisible());
            toggle.getElement().setAttribute("aria-expanded", String.valueOf(filter.isVisible()));
        });
        tools.add(toggle, filter.chips(), ExportButton.of(objects(), () -> criteria));
        return tools;
    }

    private void showSelection(ObjectGrid rows) {
        List<String> ids = rows.selectedIds();
        selection.removeAll();
        selection.setVisible(!ids.isEmpty());
        selection.add(
                span("strong", "%,d selected".formatted(ids.size())),
                linkButton("Clear", "", rows::deselectAll),
                div("grow"),
                button("Delete selected", "trash", () -> confirmDelete(Criteria.ALL.among(ids))));
        if (matching > ids.size())
            selection.add(button("Delete all %,d".formatted(matching), "", () -> confirmDelete(criteria)));
    }

    /** If the number has changed by the time that the person agrees, they are asked again. */
    private void confirmDelete(Criteria which) {
        long number = objects().count(which);
        if (number == 0) {
            refresh();
            throw Failure.conflict("They are no longer there.");
        }
        String objects = Texts.count(number, noun());
        var modal = new Modal(
                "Delete %s?".formatted(objects),
                new Paragraph(
                        "This can't be undone." + (number == 1 ? "" : " If one of them can't be deleted, none is.")));
        modal.withAction("Delete " + objects, () -> {
                    if (objects().count(which) == number)
                        Components.toast("Deleted " + Texts.count(objects().deleteAll(which, number), noun()));
                    else {
                        Components.toast("Nothing was deleted, as their number has changed meanwhile.");
                        if (objects().count(which) > 0) confirmDelete(which);
                    }
                    refresh();
                })
                .open();
    }

    private DirectObjects objects() {
        return services.data()
                .directly(services.caller(), services.catalog().snapshot().schema(), dataClass.name());
    }

    private void show(Criteria next) {
        if (next.equals(criteria)) return;
        objects().check(next);
        criteria = next;
        criteriaChanged.accept(next);
        refresh();
    }

    private void refresh() {
        if (grid == null) return;
        matching = objects().count(criteria);
        boolean isNarrowed =
                !criteria.filter().isEmpty() || !criteria.fullText().isEmpty();
        count.setText(
                isNarrowed
                        ? "%,d of %s".formatted(matching, Texts.count(objects().count(Criteria.ALL), noun()))
                        : Texts.count(matching, noun()));
        String firstStep = dataClass.isFile() ? " Upload some." : " Add one, or import a spreadsheet.";
        grid.setEmptyStateText(
                isNarrowed
                        ? "No %s matches.".formatted(noun())
                        : "No %ss to show.".formatted(noun())
                                + (objects().may(Grant.Operation.CREATE) ? firstStep : ""));
        grid.reload();
    }

    private String noun() {
        return dataClass.isFile() ? "file" : "object";
    }

    private void edit(JsonNode object) {
        ObjectDialog.open(this::objects, labels, object, this::refresh);
    }
}
