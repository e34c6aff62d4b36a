package com.example.issues;

import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.effect.EffectContext;
import dev.sluice.value.Json;
import java.io.IOException;
import tools.jackson.databind.JsonNode;

/**
 * It is not declared read-only or repeatable. So a rehearsal holds it back, and after a crash in the middle of it the
 * flow gets outcome_unknown, where sending it again might open a second issue.
 */
record CreateIssueEffect(Repository repository, String title, String body) implements Effect<Issue> {
    @Override
    public String name() {
        return "createIssue";
    }

    @Override
    public Issue standIn() {
        return new Issue(0, title, body, "open", "");
    }

    @Override
    public Issue perform(EffectContext context) throws IOException, InterruptedException {
        JsonNode fields = Json.object().put("title", title).put("body", body);
        return Issue.of(context.send(repository.post("/issues", fields)).body());
    }
}
