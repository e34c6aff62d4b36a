package dev.sluice.testing;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.flow.Context;
import dev.sluice.run.Recovery;
import dev.sluice.run.Runner;
import dev.sluice.run.engine.Execution;
import dev.sluice.run.engine.Start;
import dev.sluice.run.engine.Watcher;
import dev.sluice.run.journal.Batch;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Runs a flow as a server would that dies right after one of its commits, and lets recovery take it from there. */
public final class Crash {
    private Crash() {}

    /** The ended run, or nothing if it needed fewer commits than that to end. */
    public static Optional<JsonNode> afterCommit(int commits, TestFlow flow, JsonNode params) {
        var left = new AtomicInteger(commits);
        Execution run = start(
                flow,
                params,
                begun -> begun.watch(new Watcher() {
                    @Override
                    public void committed(Batch batch) {
                        if (left.decrementAndGet() == 0) begun.abandon();
                    }

                    @Override
                    public void heard(Text text) {}
                }));
        return run.ended().handle((ended, _) -> ended).join() == null ? Optional.of(resumed(run)) : Optional.empty();
    }

    public static Execution start(TestFlow flow, JsonNode params, Consumer<Execution> first) {
        Runner runner = App.bean(Runner.class);
        User admin = App.bean(Users.class).admin();
        Context context = runner.published(admin, flow.name(), "main");
        return runner.start(
                new Start(
                        admin,
                        context,
                        runner.params(admin, context, params, ValueType.Spelling.EXACT, ""),
                        "a test",
                        null),
                first);
    }

    public static JsonNode resumed(Execution abandoned) {
        org.awaitility.Awaitility.await()
                .pollDelay(Duration.ZERO)
                .until(() -> !App.bean(Runner.class).running(abandoned.id()).equals(Optional.of(abandoned)));
        App.bean(Recovery.class).sweep();
        return App.ADMIN.until("succeeded|failed|cancelled", Json.of(abandoned.asStarted()));
    }
}
