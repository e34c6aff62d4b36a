package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.flow.Node;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.CallsModel;
import dev.sluice.flow.provenance.UnvouchableTarget;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.ShapeWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** In the publish dialog: each target that nothing could vouch for, with the ways to mend it. */
record TargetMends(DraftEditor editor, Catalog catalog, Publisher publisher, Consumer<String> jump) {
    List<UnvouchableTarget> find() {
        CheckedFlow checked = editor.checked();
        return Node.enabledParts(checked.flow())
                .flatMap(part -> part instanceof Node node && node.type() instanceof CallsModel
                        ? UnvouchableTarget.in(
                                node.type(),
                                checked.at(checked.placeOf(node)).orElseThrow().context())
                                .stream()
                        : Stream.empty())
                .toList();
    }

    /** @param dialog is closed by a mend, as what it lists is then out of date */
    Div buttons(UnvouchableTarget found, Modal dialog) {
        String place = editor.checked().placeOf(found.tool());
        Div buttons = div("row wrap");
        String argument = found.target().argument();
        if (found.canBePinned())
            buttons.add(button("Pin " + Json.quoted(argument), "pin", () -> askForPin(place, argument, dialog)));
        for (ActionAnalysis.PropertyName property : found.properties())
            buttons.add(button("Trust " + property, "shield-check", () -> confirmTrust(property, dialog)));
        buttons.add(button("Allow targets or add approvers", "", () -> {
            dialog.close();
            jump.accept(place + "/allowTargets");
        }));
        return buttons;
    }

    private void askForPin(String tool, String argument, Modal dialog) {
        List<String> params = Named.names(
                editor.checked().at(tool).orElseThrow().context().action().params());
        TextField value = Components.textField(
                "Value",
                "",
                params.isEmpty()
                        ? "A fixed value, or a binding."
                        : "A fixed value, or a binding such as {{ %s }}. Whoever gives that param then chooses it."
                                .formatted(params.getLast()));
        new Modal("Pin " + Json.quoted(argument), value)
                .withAction("Pin", () -> {
                    if (value.getValue().isBlank())
                        throw Failure.validation("Give the value that every call should have.");
                    editor.requireSaved();
                    ObjectNode pinned = Json.object();
                    editor.document().at(tool + "/params").forEachEntry(pinned::set);
                    editor.put(
                            tool + "/params",
                            pinned.put(argument, value.getValue().strip()));
                    dialog.close();
                    jump.accept(tool);
                })
                .open();
    }

    private void confirmTrust(ActionAnalysis.PropertyName property, Modal dialog) {
        var question = new Modal(
                "Mark %s as trusted?".formatted(property),
                new Paragraph(
                        "Every agent that reads it may then send to its values unasked, in all flows and from now on. Do this only if no outsider can put a value there, such as through a public form."));
        question.offering(Problem.Code.NEEDS_FORCE, "Mark it anyway")
                .withAction("Mark as trusted", () -> {
                    JsonNode definition = ShapeWriter.write(catalog.snapshot()
                            .schema()
                            .get(property.objectClass())
                            .definition());
                    definition
                            .path("properties")
                            .valueStream()
                            .filter(one -> one.path("name").stringValue("").equals(property.property()))
                            .findFirst()
                            .orElseThrow(() ->
                                    Failure.conflict("%s has been renamed or removed meanwhile.".formatted(property)))
                            .asObject()
                            .put("trusted", true);
                    publisher.apply(
                            editor.caller(),
                            Bundle.of("classes", definition),
                            Publisher.Options.publishing(false, question.hasAccepted(Problem.Code.NEEDS_FORCE)));
                    dialog.close();
                    editor.reload();
                    Components.toast("%s is trusted. You can publish now.".formatted(property));
                })
                .open();
    }
}
