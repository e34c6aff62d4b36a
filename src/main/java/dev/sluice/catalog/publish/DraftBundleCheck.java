package dev.sluice.catalog.publish;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.setting.ModelRef.PicksModels;
import dev.sluice.flow.setting.SearchesFiles;
import dev.sluice.model.Embeddings;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Models and classes have no drafts. So a bundle that is applied as drafts may add them, as its flows need them to run, but may
 * change none that is there.
 */
final class DraftBundleCheck {
    private final CatalogSnapshot live;
    private final List<Problem> differences = new ArrayList<>();

    DraftBundleCheck(CatalogSnapshot live) {
        this.live = live;
    }

    void differs(BundlePart part, String name, String place) {
        differences.add(new Problem(place, "The %s %s is live, and differs from the bundle's.".formatted(part, name)));
    }

    /** A new model would be used at once by the live flows that choose theirs by one of its tags. Gives whether there are none. */
    boolean admits(Model model, String place) {
        Optional<String> used = live.flows().values().stream()
                .flatMap(version -> Stream.concat(
                        Shapes.all(PicksModels.class, version.flow()).flatMap(tool -> tool.modelTags().stream()),
                        Shapes.all(SearchesFiles.class, version.flow()).map(_ -> Embeddings.TAG)))
                .filter(model.tags()::contains)
                .findFirst();
        used.ifPresent(tag -> differences.add(new Problem(
                place + "/tags",
                "Live flows would use the new model %s, as it has the tag %s."
                        .formatted(model.name(), Json.quoted(tag)))));
        return used.isEmpty();
    }

    /** Gives what was left out as warnings, or refuses it. */
    List<Problem> settle(boolean keepLive) {
        if (differences.isEmpty() || keepLive)
            return differences.stream()
                    .map(one -> new Problem(one.path(), one.message() + " The bundle's was left out."))
                    .toList();
        var advice = new Problem(
                "",
                "A draft changes nothing that is live, so nothing was saved. Publish the bundle, or save its drafts and keep the live models and classes as they are (keepLive=true).",
                Problem.Code.NEEDS_KEEP_LIVE);
        throw new Failure(
                Failure.CONFLICT,
                Stream.concat(Stream.of(advice), differences.stream()).toList());
    }
}
