package dev.sluice.catalog;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.ShapeReader;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A stored definition, read as far as it can be, so that one that is damaged stops nothing else. */
public record StoredDefinition<T>(T definition, @Nullable Unreadable unreadable) {

    /** @param name what it is called if the document doesn't say */
    static <T extends Named> StoredDefinition<T> read(BundlePart part, Class<T> type, JsonNode document, String name) {
        var reader = new ShapeReader();
        T definition = reader.read(type, document);
        List<Problem> problems = reader.problems().list();
        if (problems.isEmpty()) return new StoredDefinition<>(definition, null);

        if (!Names.isName(definition.name())) definition = new ShapeReader().read(type, named(document, name));
        return new StoredDefinition<>(
                definition,
                new Unreadable(
                        part,
                        definition.name(),
                        document,
                        reader.pluginProblem().orElse(problems.getFirst()),
                        reader.pluginProblem().isPresent()));
    }

    /** @param number 0 for a draft */
    public static CatalogSnapshot.FlowVersion flowVersion(UUID flowId, int number, JsonNode document, String name) {
        StoredDefinition<Flow> stored = read(BundlePart.FLOW, Flow.class, document, name);
        return new CatalogSnapshot.FlowVersion(flowId, number, stored.definition, stored.unreadable);
    }

    public static JsonNode named(JsonNode document, String name) {
        if (document.path("name").stringValue("").equals(name)) return document;
        return (document.isObject() ? document.deepCopy().asObject() : Json.object()).put("name", name);
    }

    /** Gives the definition. If it is unreadable, that is added to the list. */
    T collectingInto(List<Unreadable> all) {
        if (unreadable != null) all.add(unreadable);
        return definition;
    }

    /** {@link Unreadable#detail}, for a screen. */
    static String inWords(Unreadable stored) {
        return Places.detail(
                switch (stored.part()) {
                    case MODEL -> Model.class;
                    case CLASS -> ObjectClass.class;
                    case FLOW -> Flow.class;
                },
                stored);
    }

    /** For those who may open the document. */
    public static Failure refusal(Unreadable stored) {
        return Failure.conflict(stored.detail()).shownAs(inWords(stored));
    }
}
