package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.caption;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.catalog.Bundle;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ExternalTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.ui.databases.ProposedClass;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows how a class differs from its table in a connected database, and brings it into line. */
final class FollowTableDialog {
    private final DataView.Services services;
    private final String name;
    private final Consumer<String> classChanged;
    private final LoadingPanel status = new LoadingPanel();
    private final Modal modal;

    FollowTableDialog(DataView.Services services, String name, Consumer<String> classChanged) {
        this.services = services;
        this.name = name;
        this.classChanged = classChanged;
        modal = new Modal(name + " and its table", status).wide().closable();
    }

    void open() {
        User caller = services.caller();
        modal.open();
        status.load("Reading the table", () -> propose(caller), this::show);
    }

    private ProposedClass propose(User caller) {
        Schema schema = services.catalog().snapshot().schema();
        ObjectClass was = schema.openTo(caller, name).definition();
        ExternalTable table = requireNonNull(was.table());
        // Of several classes on a table, the first is the one that is brought into line.
        List<DataClass> others = schema.classes().stream()
                .filter(other -> other.name().equals(name)
                        || !isSameTable(other.definition().table(), table))
                .toList();
        ObjectClass now = services.databases()
                .classes(caller, table.database(), List.of(table.toString()), new Schema(others))
                .getFirst();
        if (!now.name().equals(name))
            throw Failure.configuration(
                    "The database %s no longer has the table %s.".formatted(table.database(), table));
        return new ProposedClass(now, was, Map.of());
    }

    private static boolean isSameTable(@Nullable ExternalTable one, ExternalTable other) {
        return one != null
                && one.database().equals(other.database())
                && one.name().equals(other.name())
                && (one.schema() == null
                        || other.schema() == null
                        || one.schema().equals(other.schema()));
    }

    private void show(ProposedClass proposed) {
        if (!proposed.hasDifferences()) {
            modal.body()
                    .add(Components.notice(
                            "success",
                            "circle-check",
                            "The class has all of its table's columns, and their types fit."));
            return;
        }
        modal.body()
                .add(
                        proposed.choices(),
                        caption(
                                "Only the class changes. If a column was renamed, keep its property: give the new name as its Column, under Edit class."));
        modal.getFooter().removeAll();
        modal.offering(Problem.Code.NEEDS_FORCE, "Apply anyway").withAction("Apply", () -> {
            ClassDialog.apply(
                    services,
                    modal,
                    Bundle.of("classes", proposed.definition()),
                    now -> {
                        if (proposed.isCurrentIn(now.schema())) return true;
                        throw Failure.conflict(
                                "Not saved. Someone else has changed the class since you opened this. Close it, and compare again.");
                    },
                    _ -> {});
            classChanged.accept(name);
        });
    }
}
