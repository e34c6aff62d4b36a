package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.debug.RecentRuns;
import dev.sluice.debug.StepData;
import dev.sluice.debug.StepPins;
import dev.sluice.debug.StepRequest;
import dev.sluice.debug.Steps;
import dev.sluice.flow.StepPin;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.variable.Locals;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.DataTree;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** Pins one node's result, edits it, and answers its held-back calls. */
record PinButtons(
        Services services,
        DraftEditor editor,
        StepPanel.Selected selected,
        RecentRuns.Shown shown,
        StepPin pin,
        Runnable changed) {
    private static final int MAX_EDITED = 200_000;
    private static final JsonNode USUAL_ANSWER =
            Json.object().put("status", 200).set("body", Json.object());

    @SpringComponent
    record Services(CurrentUser currentUser, Steps steps, StepPins pins) implements ScreenServices {}

    List<Component> buttons() {
        List<Component> buttons = new ArrayList<>();
        if (!selected.node().lanes().isEmpty()) return buttons;
        StepData data = shown.data();
        if (!pin.equals(StepPin.NONE)) buttons.add(button("Unpin", "pin-off", () -> save(StepPin.NONE)));
        if (pin.values().isEmpty() && data != null && !data.changed().isEmpty())
            buttons.add(button("Pin", "pin", () -> save(new StepPin(result(), pin.answers()))));
        if (!selected.context().locals().all(Locals::declared).isEmpty())
            buttons.add(button("Edit result", "pencil", this::editResult));
        if (!answerable().isEmpty()) buttons.add(button("Answer the call", "reply", this::editAnswers));
        return buttons;
    }

    Optional<Component> section() {
        if (pin.equals(StepPin.NONE)) return Optional.empty();
        Div section = div("stack pinned");
        if (!pin.values().isEmpty()) section.add(new DataTree("Pinned result", Steps.shown(pin.values()), true));
        if (!pin.answers().isEmpty()) section.add(new DataTree("Pinned answer", Steps.shown(pin.answers()), false));
        section.add(caption("Only your own runs from a step use this. It is never published."));
        return Optional.of(section);
    }

    private Map<String, JsonNode> result() {
        StepData data = shown.data();
        return data == null
                ? Map.of()
                : services.steps()
                        .resultOf(services.caller(), shown.run().id(), new Steps.Wanted(data.path(), null, null));
    }

    /** By name, the calls that a rehearsal holds back, each with the answer to start from. A mail has none. */
    private Map<String, JsonNode> answerable() {
        Map<String, JsonNode> calls = new LinkedHashMap<>();
        StepData data = shown.data();
        for (StepRequest made : data == null ? List.<StepRequest>of() : data.requests())
            if (made.sends() && !made.kind().equals("email"))
                calls.put(
                        StepPin.nameOfCall(made.kind(), made.request()),
                        made.kind().equals("http") ? USUAL_ANSWER : Json.of(made.answer()));
        calls.putAll(pin.answers());
        return calls;
    }

    /** For a node that has changed nothing yet, the variables that it names are the ones to fill in. */
    private void editResult() {
        Map<String, JsonNode> values = new LinkedHashMap<>(pin.values().isEmpty() ? result() : pin.values());
        if (values.isEmpty()) {
            Shapes.all(VariableRef.class, selected.node()).forEach(variable -> values.put(variable.name(), Json.NULL));
            Shapes.all(DataSourceRef.class, selected.node()).forEach(source -> values.put(source.name(), Json.array()));
        }
        if (values.isEmpty())
            throw Failure.conflict("This step sets no variable and no data source, so it has no result to edit.");
        edit(
                "Edit the result of " + selected.node().title(),
                "Later steps get these values, and this one isn't run. An object without an id is a new one.",
                values,
                name -> name,
                typed -> new StepPin(typed, pin.answers()));
    }

    private void editAnswers() {
        edit(
                "Answer the call of " + selected.node().title(),
                "A rehearsal doesn't send it. When you run from a step, it gets this answer.",
                answerable(),
                name -> name.equals("http") ? "Answer" : "Answer of " + name,
                typed -> new StepPin(pin.values(), typed));
    }

    private void edit(
            String title,
            String help,
            Map<String, JsonNode> values,
            UnaryOperator<String> label,
            Function<Map<String, JsonNode>, StepPin> toPin) {
        var modal = new Modal(title, caption(help + " Write each as JSON, so text in quotes.")).wide();
        Map<String, TextArea> fields = new LinkedHashMap<>();
        values.forEach((name, value) -> {
            if (Json.length(value) > MAX_EDITED)
                throw Failure.limit("%s is too large to edit here. It can be pinned as it is.".formatted(name));
            TextArea field = Components.textArea(
                    label.apply(name), value.isString() ? Json.text(value) : Json.pretty(value), "", 2);
            field.addClassName("code");
            fields.put(name, field);
            modal.body().add(field);
        });
        modal.withAction("Pin", () -> {
                    Map<String, JsonNode> typed = new LinkedHashMap<>();
                    fields.forEach((name, field) -> typed.put(name, parsed(label.apply(name), field.getValue())));
                    save(toPin.apply(typed));
                })
                .open();
    }

    private static JsonNode parsed(String name, String text) {
        try {
            return Json.parse(text);
        } catch (Failure malformed) {
            throw Failure.validation("%s: %s".formatted(name, malformed.getMessage()));
        }
    }

    private void save(StepPin next) {
        editor.requireSaved();
        String flow = editor.stored().name();
        if (next.equals(StepPin.NONE))
            services.pins()
                    .delete(
                            services.caller(),
                            flow,
                            selected.action(),
                            selected.node().id());
        else
            services.pins()
                    .put(
                            services.caller(),
                            flow,
                            selected.action(),
                            selected.node().id(),
                            next,
                            pin.values().isEmpty() ? shown.run().id() : null);
        changed.run();
    }
}
