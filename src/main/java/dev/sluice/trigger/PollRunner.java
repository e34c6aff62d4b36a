package dev.sluice.trigger;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.effect.GatedWebClient;
import dev.sluice.flow.effect.WebClient;
import dev.sluice.flow.effect.WebRequest;
import dev.sluice.flow.effect.WebResponse;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.trigger.Poller;
import dev.sluice.flow.trigger.PollingTrigger;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.outbound.Network;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.shape.ShapeWriter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Makes a polling trigger's polls, each on a thread of its own and within limits, and turns their events into runs. */
@Component
final class PollRunner {
    private static final Logger LOG = LoggerFactory.getLogger(PollRunner.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final Duration MAX_BACKOFF = Duration.ofHours(1);
    private static final int MAX_EVENTS = 1_000;
    private static final int MAX_EVENTS_MB = 16;
    private static final int MAX_STATE_KB = 64;

    private final PollStore store;
    private final Network network;

    private final RunnableActions runnables;

    /** A poll that ignores its interrupt stays in here, so a trigger never has more than one thread on a server. */
    private final Set<UUID> underWay = ConcurrentHashMap.newKeySet();

    PollRunner(PollStore store, Network network, RunnableActions runnables) {
        this.store = store;
        this.network = network;

        this.runnables = runnables;
    }

    /** Returns at once. While its account may not run the action it isn't polled, as each event would be spent on a failed run. */
    void start(ActiveTrigger active, Poller poller, Instant now) {
        if (active.trouble().isPresent() || !underWay.add(active.id())) return;
        Thread.startVirtualThread(() -> {
            try {
                PeriodicTasks.runLoggingFailure(
                        "poll for " + active.context().flow().name(), () -> poll(active, poller, now, TIMEOUT));
            } finally {
                underWay.remove(active.id());
            }
        });
    }

    /** Does nothing unless it is due, and no other server has claimed it. */
    void poll(ActiveTrigger active, Poller poller, Instant now, Duration timeout) {
        PollStore.Claim claim = store.claim(active, now, timeout).orElse(null);
        if (claim == null) return;
        Duration interval = poller.interval();
        // The trigger's code runs on a second thread, so that interrupting it can't close a connection in mid-commit.
        var task = new FutureTask<>(() -> call(claim, poller, now));
        MemoryScope memory = Memory.current();
        Thread worker = Thread.startVirtualThread(() -> memory.runInside(task));
        try {
            try {
                Polled polled = task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
                List<RunInput> runs = polled.events().stream()
                        .map(event -> run(active, poller, event))
                        .toList();
                store.succeeded(claim, polled.source(), polled.state(), runs, interval);
            } catch (TimeoutException _) {
                task.cancel(true);
                failed(claim, interval, tooSlow(timeout));
            } catch (ExecutionException e) {
                failed(claim, interval, requireNonNullElse(e.getCause(), e));
            } catch (RuntimeException e) {
                LOG.warn(
                        "Could not store a poll for {}", active.context().flow().name(), e);
                failed(
                        claim,
                        interval,
                        new Failure(Failure.INTERNAL, "Its events could not be stored. See the server's log."));
            }
            worker.join();
        } catch (InterruptedException _) {
            // The server is stopping. The claim runs out, and the poll is made again.
            task.cancel(true);
        }
    }

    private static Failure tooSlow(Duration timeout) {
        return Failure.limit("A poll can take at most %s.".formatted(Texts.count(timeout.toSeconds(), "second")));
    }

    private record PollContext(Instant now, JsonNode state, WebClient web) implements PollingTrigger.Context {
        @Override
        public WebResponse send(WebRequest request) throws IOException, InterruptedException {
            return web.send(request);
        }
    }

    private record Polled(JsonNode source, JsonNode state, List<JsonNode> events) {}

    private Polled call(PollStore.Claim claim, Poller poller, Instant now) throws IOException, InterruptedException {
        JsonNode source = Json.array()
                .add(poller.kind().name())
                .add(ShapeWriter.write(poller.type().source()));
        PollingTrigger.Result result = poller.type()
                .poll(new PollContext(now, claim.stateFor(source), new GatedWebClient(network, poller.type())));
        if (result.events().size() > MAX_EVENTS)
            throw Failure.limit("A poll can give at most %s, and this one gave %d."
                    .formatted(Texts.count(MAX_EVENTS, "event"), result.events().size()));
        // Written and read back, so that what is kept is plain JSON that the trigger's code can no longer change.
        List<JsonNode> events = new ArrayList<>();
        long size = 0;
        for (JsonNode event : result.events()) {
            byte[] bytes = Json.bytes(event);
            size += bytes.length;
            if (size > MAX_EVENTS_MB << 20)
                throw Failure.limit("A poll's events can be at most %d MB in all.".formatted(MAX_EVENTS_MB));
            events.add(Json.parse(bytes));
        }
        if (result.state().isMissingNode()) return new Polled(source, result.state(), events);
        byte[] state = Json.bytes(result.state());
        if (state.length > MAX_STATE_KB << 10)
            throw Failure.limit("A trigger's state can be at most %d kB.".formatted(MAX_STATE_KB));
        return new Polled(source, Json.parse(state), events);
    }

    /** As for an HTTP trigger, text is converted, and names that the action doesn't take are ignored. */
    private RunInput run(ActiveTrigger active, Poller poller, JsonNode event) {
        return active.unattended(
                active.origin(active.title(), Map.of())
                        .unattended(poller.retries())
                        .in(active.zone()),
                () -> runnables
                        .arguments(active.requireAccount(), active.context())
                        .read(
                                Params.require(event)
                                        .asObject()
                                        .retain(ArgumentReader.names(
                                                active.context().action())),
                                ValueType.Spelling.TEXT_TOO,
                                "/params"));
    }

    private void failed(PollStore.Claim claim, Duration interval, Throwable cause) {
        boolean expected = MemoryRefusal.asFailure(cause) instanceof Failure || cause instanceof IOException;
        if (!expected && claim.failures() == 0)
            LOG.warn("A poll for {} failed", claim.active().context().flow().name(), cause);
        long asked = cause instanceof Failure failure
                ? requireNonNullElse(failure.info().passingMs(), 0L)
                : 0;
        long doubled = interval.toMillis() << Math.min(claim.failures() + 1, 10);
        long pause = Math.max(interval.toMillis(), Math.min(Math.max(doubled, asked), MAX_BACKOFF.toMillis()));
        store.failed(claim, PluginFaults.describe(cause), Duration.ofMillis(pause));
    }
}
