package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.ProjectHistory.ProjectApply;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.Projects;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem.Code;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Putting a flow in a project, a project's applies, and going back to one of those. */
@SpringComponent
record ProjectDialogs(CurrentUser currentUser, Projects projects, Exports exports, Drafts drafts)
        implements ScreenServices {
    void chooseFor(String flow) {
        List<String> known =
                projects.list(caller()).stream().map(Projects.Project::name).toList();
        Modal.edit(
                () -> Optional.of(requireNonNullElse(drafts.get(caller(), flow).project(), "")), present -> {
                    TextField name = Components.textField(
                            "Project",
                            present,
                            "A new name starts a project, and an empty one takes the flow out. "
                                    + (known.isEmpty()
                                            ? ""
                                            : "Yours: " + Texts.shorten(String.join(", ", known) + ".", 200)));
                    return new Modal(
                                    "Project of " + flow,
                                    new Paragraph(
                                            "A project's flows are exported and applied together. Applying a project retires its flows that the bundle doesn't list."),
                                    name)
                            .withAction(
                                    "Save",
                                    () -> projects.move(
                                            caller(),
                                            flow,
                                            name.getValue().isBlank()
                                                    ? null
                                                    : name.getValue().strip()));
                });
    }

    /**
     * @param wanted part of the name of the one to show first
     * @param changed runs once a project has gone back
     */
    void showAll(String wanted, Runnable changed) {
        List<Projects.Project> all = projects.list(caller());
        Div page = div("stack");
        var modal = new Modal("Projects").wide().closable();
        Consumer<String> show = name -> {
            page.removeAll();
            modal.attempt(() -> page.add(history(name, () -> {
                modal.close();
                changed.run();
            })));
        };
        List<String> names = all.stream().map(Projects.Project::name).toList();
        if (names.isEmpty())
            modal.body().add(caption("No flow is in a project. Open a flow's menu and choose Project."));
        else {
            String first = names.stream()
                    .filter(name -> Texts.fold(name).contains(Texts.fold(wanted)))
                    .findFirst()
                    .orElse(names.getFirst());
            Select<String> choice = Components.select("Project", names, first, show);
            choice.setWidthFull();
            modal.body().add(choice, page);
            show.accept(first);
        }
        modal.open();
    }

    private List<Component> history(String project, Runnable changed) {
        List<ProjectApply> applies = projects.history(caller(), project);
        Div actions = div(
                "row wrap",
                button(
                        "Export",
                        "download",
                        () -> ExportDialog.of(exports, caller(), project).open()));
        if (caller().builds())
            Projects.previous(applies)
                    .ifPresent(previous -> actions.add(
                            button("Go back", "undo-2", () -> goBack(project, previous.number(), changed))));
        if (applies.isEmpty())
            return List.of(
                    actions,
                    caption(
                            "No bundle of this project has been applied here. Each one that is will be listed, so that you can go back to it."));
        return List.of(actions, BundleEntries.list(applies, apply -> {
            String title =
                    "Apply " + apply.number() + (apply.restores() == null ? "" : ", back to " + apply.restores());
            Div heading = div(
                    "row wrap",
                    span("strong grow", title),
                    caption(apply.appliedBy()),
                    new TimeLabel(apply.appliedAt(), "caption"));
            if (apply.number() == applies.getFirst().number()) heading.add(chip("success", "circle-check", "Latest"));
            if (caller().builds())
                heading.add(iconButton(
                        "Go back to apply " + apply.number(),
                        "undo-2",
                        () -> goBack(project, apply.number(), changed)));
            return div("entry", div("words", heading, span("caption wrap", inWords(apply.changes()))));
        }));
    }

    private static String inWords(JsonNode changes) {
        if (changes.isEmpty()) return "No changes";
        return Texts.shorten(
                changes.valueStream()
                        .map(change -> Stream.of("op", "kind", "name")
                                .map(key -> change.path(key).stringValue())
                                .collect(Collectors.joining(" ")))
                        .collect(Collectors.joining(", ")),
                300);
    }

    private void goBack(String project, int number, Runnable changed) {
        Div plan = div("stack");
        var modal = new Modal(
                "Take %s back to apply %d".formatted(project, number),
                caption("Nothing changes until you press Go back. Runs and data are kept."),
                plan);
        var shownId = new AtomicReference<>("");
        Function<Boolean, ApplyResult> ask = dryRun -> projects.goBack(
                caller(),
                project,
                number,
                new Publisher.Options(
                        true,
                        Publisher.Drop.allIf(modal.hasAccepted(Code.NEEDS_DROP)),
                        modal.hasAccepted(Code.NEEDS_FORCE),
                        false,
                        false,
                        dryRun,
                        dryRun ? null : shownId.get()));
        Runnable preview = () -> {
            ApplyResult result = ask.apply(true);
            shownId.set(requireNonNullElse(result.planId(), ""));
            plan.removeAll();
            plan.add(new PlanView(Json.of(result)));
        };
        preview.run();
        modal.wide()
                .offering(Code.NEEDS_DROP, "Delete them and go back")
                .offering(Code.NEEDS_FORCE, "Go back anyway")
                .withAction("Go back", () -> {
                    Failure refused = ask.apply(false).failure();
                    if (refused != null && refused.has(Code.STALE)) preview.run();
                    if (refused != null) throw refused;
                    changed.run();
                    Components.toast("%s is back at apply %d.".formatted(project, number));
                })
                .open();
    }
}
