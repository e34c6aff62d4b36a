package dev.sluice.ui.databases;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.Places;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import tools.jackson.databind.node.ObjectNode;

/** The classes that the ticked tables would get. All of them are saved, or none. */
final class ClassReview extends Div {
    private final TablesView.Services services;
    private final List<ProposedClass> classes;
    private final Runnable again;
    private final BiConsumer<List<String>, List<Problem>> saved;
    private final Div refusal = div("stack");

    /**
     * @param schema the one that they were proposed for
     * @param again proposes them anew
     * @param saved is given their names, and any warnings
     */
    ClassReview(
            TablesView.Services services,
            List<ObjectClass> proposed,
            Schema schema,
            Runnable back,
            Runnable again,
            BiConsumer<List<String>, List<Problem>> saved) {
        this.services = services;
        this.again = again;
        this.saved = saved;
        Map<String, String> names = new HashMap<>();
        classes = proposed.stream()
                .map(one -> new ProposedClass(
                        one, schema.find(one.name()).map(DataClass::definition).orElse(null), names))
                .toList();
        Div list = div("list");
        Components.addInParts(list, classes, one -> one.entry(() -> classes.forEach(ProposedClass::summarise)));
        refusal.setVisible(false);
        setClassName("screen");
        add(
                div(
                        "scroll",
                        div(
                                "page",
                                Components.heading(
                                        "Review the classes",
                                        "Unfold one to rename it, leave out a column or change a mark. What is marked personal or sensitive is hidden from agents until someone selects it."),
                                refusal,
                                list)),
                div(
                        "row verdict",
                        span("words strong", "Nothing has been saved yet"),
                        button("Back", "", back),
                        primary("Save the classes", "check", () -> save(false))));
    }

    private void save(boolean force) {

        ObjectNode bundle = Json.object().put("format", Bundle.FORMAT);
        classes.forEach(one -> bundle.withArrayProperty("classes").add(one.definition()));
        var places = new Places(Bundle.class, bundle);
        try {
            ApplyResult result = services.publisher()
                    .apply(services.caller(), bundle, Publisher.Options.publishing(false, force), this::isAsRead);
            saved.accept(
                    classes.stream().map(ProposedClass::name).toList(),
                    result.warnings().stream().map(places::inWords).toList());
        } catch (Failure refused) {
            refuse(places.inWords(refused));
        }
    }

    private boolean isAsRead(CatalogSnapshot now) {
        for (ProposedClass one : classes) {
            if (one.isCurrentIn(now.schema())) continue;
            if (one.isRenamed()) throw Failure.conflict("There is already a class called %s.".formatted(one.name()));
            String why =
                    "Nothing was saved, as someone has made or changed the class %s meanwhile.".formatted(one.name());
            throw new Failure(Failure.CONFLICT, List.of(new Problem("", why, Problem.Code.STALE)));
        }
        return true;
    }

    private void refuse(Failure failure) {
        refusal.removeAll();
        failure.reasons()
                .forEach(reason -> refusal.add(Components.notice("danger", "circle-exclamation-point", reason)));
        if (failure.has(Problem.Code.STALE)) refusal.add(div("", button("Review them again", "refresh-cw", again)));
        if (failure.has(Problem.Code.NEEDS_FORCE)) refusal.add(div("", button("Save anyway", "", () -> save(true))));
        refusal.setVisible(true);
        refusal.scrollIntoView();
    }
}
