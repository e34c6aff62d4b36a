package dev.sluice.rehearsal;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A table of cases, each of which is rehearsed once in each variant. This is a stored format. */
public record Evaluation(
        String action,
        List<Case> cases,

        @Help("With none, the draft with its own models.") @Default("[{}]")
        List<Variant> variants,

        @Help("How many rehearsals run at a time.") @Range(min = 1, max = 32) @Default("4")
        int atOnce) {
    private static final int MAX_RUNS = 1_000;
    private static final int MAX_VARIANTS = 10;

    public record Case(
            String name,
            @Default("{}") JsonNode params,
            @Default("{}") Expectation expect) {}

    public record Variant(
            @Help("\"draft\", or the number of one.") @Default(RequestedVersion.DRAFT)
            JsonNode version,

            @Help("Takes the place of every agent's own. Reviewers keep theirs.") @Nullable
            String model) {
        public String title() {
            return (RequestedVersion.of(version) == null ? "draft" : "v" + Json.spliced(version))
                    + (model == null ? "" : " · " + model);
        }
    }

    public int runs() {
        return cases.size() * variants.size();
    }

    void check() {
        var problems = new Problems();
        if (cases.isEmpty()) problems.add("/cases", "An evaluation needs at least one case.");
        if (variants.isEmpty() || variants.size() > MAX_VARIANTS)
            problems.add("/variants", "An evaluation has 1 to %d variants.".formatted(MAX_VARIANTS));
        if (runs() > MAX_RUNS)
            problems.add(
                    "/cases", "Cases times variants can be at most %s.".formatted(Texts.count(MAX_RUNS, "rehearsal")));
        for (int i = 0; i < cases.size(); i++) {
            if (!cases.get(i).params().isObject())
                problems.add("/cases/%d/params".formatted(i), "params must be an object.");
            if (cases.get(i).name().length() > 200)
                problems.add("/cases/%d/name".formatted(i), "A name can be at most 200 characters.");
        }
        problems.throwAs(Failure.VALIDATION);
    }
}
