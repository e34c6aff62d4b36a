package com.example.issues;

import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.effect.EffectContext;
import java.io.IOException;

/** It only reads, so a rehearsal really sends it, and after a crash it is simply sent again. */
record ReadIssueEffect(Repository repository, int number) implements Effect.ReadOnly<Issue> {
    @Override
    public String name() {
        return "readIssue";
    }

    @Override
    public Issue perform(EffectContext context) throws IOException, InterruptedException {
        return Issue.of(context.send(repository.get("/issues/" + number)).body());
    }
}
