package dev.sluice.ui.evaluations;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.select.Select;
import dev.sluice.flow.Action;
import dev.sluice.rehearsal.Evaluation;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Edits an evaluation's variants and cases, and starts it. */
final class EvaluationDialog {
    private static final String OWN_MODELS = "Its own models";

    private final EvaluationsView.Services services;
    private final List<Action> actions;
    private final List<String> versions;
    private final ObjectNode document;
    private final Div variants = div("stack");
    private final Div cases = div("list");

    private EvaluationDialog(EvaluationsView.Services services, String flow, @Nullable Evaluation earlier) {
        this.services = services;
        actions = services.drafts().get(services.caller(), flow).readDraft().actions().stream()
                .filter(action -> !action.isPrivate())
                .toList();
        if (actions.isEmpty()) throw Failure.conflict("This flow has no action that can be called.");
        versions = Stream.concat(
                        Stream.of("draft"),
                        services.versions().history(services.caller(), flow).stream()
                                .map(one -> String.valueOf(one.version())))
                .toList();
        document = earlier == null ? Json.object() : ShapeWriter.write(earlier).asObject();
        document.put("action", action().name());
        if (document.withArrayProperty("variants").isEmpty())
            document.withArrayProperty("variants").addObject();
    }

    static void open(EvaluationsView.Services services, String flow, @Nullable Evaluation earlier) {
        var dialog = new EvaluationDialog(services, flow, earlier);
        Select<String> action = Components.select(
                "Action",
                Named.names(dialog.actions),
                dialog.action().name(),
                name -> dialog.document.put("action", name));
        action.setLabel("Action");
        dialog.showVariants();
        dialog.showCases();
        new Modal(
                        "New evaluation",
                        action,
                        new H3("Variants"),
                        dialog.variants,
                        new H3("Cases"),
                        dialog.cases,
                        Components.linkButton("Add a case", "plus", () -> dialog.edit(-1)),
                        caption(
                                "Each case is rehearsed once in each variant, as you. The model's calls cost what they always do."))
                .wide()
                .withAction(
                        "Start",
                        () -> EvaluationsView.open(
                                flow,
                                services.evaluations()
                                        .start(services.caller(), flow, Shapes.read(Evaluation.class, dialog.document))
                                        .id()
                                        .toString()))
                .open();
    }

    private Action action() {
        return Named.find(actions, document.path("action").stringValue("")).orElse(actions.getFirst());
    }

    private void showVariants() {
        ArrayNode all = document.withArrayProperty("variants");
        List<String> models = Stream.concat(
                        Stream.of(OWN_MODELS), services.catalog().snapshot().models().keySet().stream())
                .toList();
        variants.removeAll();
        IntStream.range(0, all.size()).forEach(i -> {
            ObjectNode variant = all.get(i).asObject();
            Select<String> version = Components.select(
                    "Version of variant " + (i + 1),
                    versions,
                    variant.path("version").asString("draft"),
                    chosen -> variant.put("version", chosen));
            version.setItemLabelGenerator(one -> one.equals("draft") ? "The draft" : "Version " + one);
            Select<String> model = Components.select(
                    "Model of variant " + (i + 1),
                    models,
                    variant.path("model").stringValue(OWN_MODELS),
                    chosen -> variant.put("model", chosen.equals(OWN_MODELS) ? null : chosen));
            model.addClassName("grow");
            variants.add(div("row variant", version, model, iconButton("Remove variant " + (i + 1), "x", () -> {
                all.remove(i);
                showVariants();
            })));
        });
        variants.add(Components.linkButton("Add a variant", "plus", () -> {
            all.addObject();
            showVariants();
        }));
    }

    private void showCases() {
        ArrayNode all = document.withArrayProperty("cases");
        cases.removeAll();
        IntStream.range(0, all.size()).forEach(i -> {
            JsonNode one = all.get(i);
            String name = one.path("name").stringValue();
            String checks = one.path("expect").propertyNames().stream()
                    .map(key -> Texts.label(key).toLowerCase(Locale.ROOT))
                    .collect(joining(", "));
            cases.add(div(
                    "entry",
                    Components.titled(name, checks.isEmpty() ? "It must succeed" : "Checks: " + checks),
                    iconButton("Edit " + name, "pencil", () -> edit(i)),
                    iconButton("Remove " + name, "x", () -> {
                        all.remove(i);
                        showCases();
                    })));
        });
    }

    /** @param position -1 for a new one */
    private void edit(int position) {
        ArrayNode all = document.withArrayProperty("cases");
        CaseDialog.open(
                services,
                action(),
                position < 0 ? Json.object().put("name", "Case " + (all.size() + 1)) : all.get(position),
                edited -> {
                    if (position < 0) all.add(edited);
                    else all.set(position, edited);
                    showCases();
                });
    }
}
