package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import dev.sluice.data.classes.DataClass;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.ScreenLink;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The buttons that change a class itself, for those who edit it.
 *
 * @param classChanged is given the class's name, once it has been changed or deleted
 */
record ClassActions(DataView.Services services, DataClass dataClass, Consumer<String> classChanged) {
    private boolean edits() {
        return dataClass.isEditedBy(services.caller());
    }

    List<Component> buttons(boolean mayRead) {
        List<Component> buttons = new ArrayList<>();
        if (!edits()) return buttons;
        if (dataClass.isFile() && mayRead)
            buttons.add(button(
                    "Knowledge", "book-open", () -> services.knowledgeDialog().open(dataClass.name())));
        buttons.add(iconButton("Share", "users", this::share));
        if (mayFollow()) buttons.add(iconButton("Compare with the table", "git-compare-arrows", this::follow));
        buttons.add(button("Edit class", "pencil", this::edit));
        return buttons;
    }

    /** What may mend that failure of a connected database. */
    List<Component> waysToMend(Failure failure) {
        List<Component> ways = new ArrayList<>();
        if (failure.has(Problem.Code.TABLE_CHANGED) && mayFollow())
            ways.add(button("Follow the table", "git-compare-arrows", this::follow));
        if (services.caller().isAdmin()) ways.add(new ScreenLink("Open the databases", "data?class=$Databases"));
        return ways;
    }

    Div noGrant() {
        return edits()
                ? Components.empty(
                        "lock",
                        "You may not read these objects",
                        "Give one of your roles a permission to read them, and tick Direct in it.",
                        button("Edit its permissions", "pencil", this::edit))
                : Components.empty(
                        "lock",
                        "You may not read these objects",
                        "None of your roles may read them here. Someone who edits the class can allow that.");
    }

    private boolean mayFollow() {
        return edits()
                && dataClass
                        .database()
                        .flatMap(name -> Named.find(services.databases().list(services.caller()), name))
                        .isPresent();
    }

    private void follow() {
        new FollowTableDialog(services, dataClass.name(), classChanged).open();
    }

    private void edit() {
        ClassDialog.open(services, dataClass, classChanged);
    }

    private void share() {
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
}
