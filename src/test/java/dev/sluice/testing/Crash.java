package dev.sluice.testing;

import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.live.LiveRun;
import dev.sluice.run.ownership.RunRecovery;
import dev.sluice.run.ownership.Runner;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** Runs a flow as a server would that dies right after one of its commits, and lets recovery take it from there. */
public final class Crash {
    /**
     * What a run left behind.
     *
     * @param objects those of each class, without the ids and times that differ from run to run
     * @param modelCalls where each reply was recorded. A call that was made again would be here twice
     */
    public record Outcome(List<List<String>> objects, List<String> modelCalls) {
        /** A workbook or a PDF has the time in it, which changes its compressed size. */
        private static List<String> timeDependent(JsonNode object) {
            boolean isDated = object.path("name").stringValue("").matches(".*\\.(xlsx|pdf)");
            return isDated ? List.of("createdAt", "updatedAt", "size") : List.of("createdAt", "updatedAt");
        }

        public static Outcome of(JsonNode run, JsonNode bundle) {
            ADMIN.items("runs?parent=" + run.path("id").stringValue())
                    .forEach(child -> ADMIN.until("succeeded", child));
            return new Outcome(
                    Documents.each(bundle.path("classes"), "name").stream()
                            .map(name -> ADMIN.objects(name)
                                    .valueStream()
                                    .map(object -> object.asObject()
                                            .without(timeDependent(object))
                                            .toString()
                                            .replaceAll("[\\p{XDigit}-]{36}", "id"))
                                    .sorted()
                                    .toList())
                            .toList(),
                    Documents.each(Json.of(ADMIN.events(run, "model.replied")), "path").stream()
                            .sorted()
                            .toList());
        }
    }

    private Crash() {}

    /** The ended run, or nothing if it needed fewer commits than that to end. */
    public static Optional<JsonNode> afterCommit(int commits, TestFlow flow, JsonNode params) {
        var left = new AtomicInteger(commits);
        LiveRun run = start(
                flow,
                params,
                begun -> begun.watch(_ -> {
                    if (left.decrementAndGet() == 0) begun.lease().abandon();
                }));
        JsonNode ended = resumed(run);
        return ADMIN.events(ended, "run.resumed").isEmpty() ? Optional.empty() : Optional.of(ended);
    }

    /** @param first is given the run before its first commit */
    public static LiveRun start(TestFlow flow, JsonNode params, Consumer<LiveRun> first) {
        RunnableActions runnables = App.bean(RunnableActions.class);
        User admin = App.bean(Users.class).admin();
        FlowContext context = runnables.published(
                admin, flow.name(), flow.draft().at("/flow/actions/0/name").stringValue());
        List<LiveRun> begun = new ArrayList<>();
        App.bean(Runner.class)
                .startStored(
                        new RunInput(
                                admin,
                                context,
                                runnables.arguments(admin, context).read(params, ValueType.Spelling.EXACT, ""),
                                RunOrigin.of("a test")),
                        null,
                        first.andThen(begun::add));
        return begun.getFirst();
    }

    /** Abandons these runs as a crashed server would, and has them resumed. */
    public static void now(JsonNode... runs) {
        List<String> ids = Documents.each(Json.of(runs), "id");
        List<LiveRun> here = App.bean(Runner.class).active().stream()
                .filter(run -> ids.contains(run.id().toString()))
                .toList();
        assertThat(here).hasSameSizeAs(ids);
        here.forEach(run -> run.lease().abandon());
        here.forEach(Crash::recover);
    }

    private static void recover(LiveRun run) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(() -> !App.bean(Runner.class).active().contains(run));
        App.bean(RunRecovery.class).sweep();
    }

    /** The run once it has ended, resumed if this server had let go of it. */
    public static JsonNode resumed(LiveRun run) {
        recover(run);
        return ADMIN.until("succeeded|failed|cancelled", Json.of(run.head()));
    }
}
