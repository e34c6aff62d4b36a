package dev.sluice.uses;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.setting.EnvReads;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.SearchesFiles;
import dev.sluice.model.Embeddings;
import dev.sluice.model.Model;
import dev.sluice.value.Failure;
import java.util.Collections;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the flows that use a model, and so what that model reads. */
final class ModelUses {
    private ModelUses() {}

    static Predicate<Object> using(Model model) {
        return part -> switch (part) {
            case ModelRef named -> named.name().equals(model.name());
            case ModelRef.PicksModels tool -> !Collections.disjoint(model.tags(), tool.modelTags());
            case SearchesFiles _ -> model.tags().contains(Embeddings.TAG);
            default -> false;
        };
    }

    static Stream<Use> ofValue(String name, CatalogSnapshot snapshot, FlowUses flows) {
        if (!snapshot.env().names().contains(name)) throw Failure.notFound("value", name);
        return Stream.concat(
                flows.where(part -> EnvReads.ofPart(part).anyMatch(name::equals)),
                snapshot.models().values().stream()
                        .filter(model -> model.envNames().contains(name))
                        .flatMap(model -> Stream.concat(
                                Stream.of(new Use(
                                        Use.Kind.MODEL, model.name(), "In its address or name", "settings?tab=models")),
                                flows.where(using(model)).map(use -> use.through("the model " + model.name())))));
    }
}
