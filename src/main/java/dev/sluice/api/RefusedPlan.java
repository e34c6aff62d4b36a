package dev.sluice.api;

import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import tools.jackson.databind.JsonNode;

/** An apply that is refused. Its answer is the usual problem, with the plan beside the reasons. */
final class RefusedPlan extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Failure failure;
    private final transient JsonNode plan;

    RefusedPlan(Failure failure, JsonNode plan) {
        super(null, null, false, false);
        this.failure = failure;
        this.plan = plan;
    }

    /** Gives the result as the API tells it, or throws if it is a refusal. */
    static ApplyResult unlessRefused(ApplyResult result) {
        ApplyResult told = result.withApiAdvice();
        if (result.failure() != null) throw new RefusedPlan(result.failure(), Json.of(told));
        return told;
    }

    Failure failure() {
        return failure;
    }

    JsonNode plan() {
        return plan;
    }
}
