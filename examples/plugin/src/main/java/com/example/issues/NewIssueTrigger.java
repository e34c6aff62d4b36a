package com.example.issues;

import dev.sluice.flow.effect.WebRequest;
import dev.sluice.flow.trigger.PollingTrigger;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** Its state is the highest number that it has seen. */
@Kind(
        name = "newIssue",
        icon = "circle-dot",
        help = "Runs once for each new issue of a GitHub repository, with the params number, title, body and url.")
record NewIssueTrigger(Repository repository) implements PollingTrigger {
    private static final int PAGE_SIZE = 100;
    private static final int MAX_EVENTS = 100;

    @Override
    public Result poll(Context context) throws IOException, InterruptedException {
        // The first poll only notes where things stand, or every old issue would start a run.
        if (context.state().isMissingNode())
            return new Result(
                    List.of(), Json.of(page(context, 1).path(0).path("number").intValue(0)));

        int seen = context.state().intValue();
        var unseen = new TreeMap<Integer, JsonNode>();
        for (int number = 1; ; number++) {
            JsonNode page = page(context, number);
            page.forEach(issue -> unseen.put(issue.path("number").intValue(), issue));
            if (page.size() < PAGE_SIZE || unseen.firstKey() <= seen) break;
        }

        List<JsonNode> events = new ArrayList<>();
        for (JsonNode issue : unseen.tailMap(seen, false).values()) {
            if (events.size() == MAX_EVENTS) break; // the next poll goes on from here
            seen = issue.path("number").intValue();
            // GitHub lists pull requests among the issues.
            if (!issue.has("pull_request")) events.add(Json.of(Issue.of(issue)));
        }
        return new Result(events, Json.of(seen));
    }

    /** The newest issues come first. */
    private JsonNode page(Context context, int number) throws IOException, InterruptedException {
        WebRequest request = repository
                .get("/issues")
                .query("state", "all")
                .query("per_page", String.valueOf(PAGE_SIZE))
                .query("page", String.valueOf(number));
        return context.send(request).body();
    }

    /** With another token it is still the same repository, so the state is kept. */
    @Override
    public Object source() {
        return List.of(repository.server(), repository.name());
    }

    @Override
    public String summary() {
        return repository.name();
    }
}
