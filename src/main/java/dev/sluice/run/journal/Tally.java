package dev.sluice.run.journal;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.model.Usage;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Keeps a run's summary up with its events. */
final class Tally {
    private final Run start;
    /** By path, in the order they started. */
    private final Map<String, Run.Agent> agents = new LinkedHashMap<>();

    private Run.Status status = Run.Status.RUNNING;
    private Usage usage = Usage.NONE;
    private @Nullable Instant endedAt;
    private @Nullable JsonNode result;
    private Failure.@Nullable Info error;

    Tally(Run start) {
        this.start = start;
    }

    void add(Entry entry, Event event) {
        String node = requireNonNullElse(entry.node(), "");
        switch (event) {
            case Event.AgentStarted _ -> agents.put(entry.path(), new Run.Agent(node, null, 0, 0, null));
            case Event.AgentFinished done ->
                agents.put(
                        entry.path(),
                        new Run.Agent(
                                node,
                                done.terminationReason(),
                                done.iterations(),
                                done.toolCallCount(),
                                done.lastMessage()));
            case Event.ModelReplied replied -> {
                usage = usage.plus(replied.reply().usage());
                // An iteration's frame is directly under its agent's.
                agents.computeIfPresent(
                        entry.path().substring(0, entry.path().lastIndexOf('/')),
                        (_, agent) -> new Run.Agent(
                                node,
                                null,
                                replied.iteration(),
                                agent.toolCallCount() + replied.reply().calls().size(),
                                null));
            }
            case Event.RunWaiting _ -> status = Run.Status.WAITING;
            case Event.RunContinued _, Event.RunResumed _ -> status = Run.Status.RUNNING;
            case Event.RunFinished finished -> {
                status = Run.Status.of(finished.status());
                endedAt = entry.at();
                result = finished.result();
                // Details may hold what a server answered, which is for the flow to see, and not for every caller.
                error = Optional.ofNullable(finished.error())
                        .map(Failure.Info::withoutDetails)
                        .orElse(null);
            }
            default -> {}
        }
    }

    Run.Status status() {
        return status;
    }

    Run summary() {
        return new Run(
                start.id(),
                start.flow(),
                start.action(),
                start.version(),
                start.user(),
                start.parent(),
                start.trigger(),
                status,
                start.startedAt(),
                endedAt,
                result,
                error,
                usage,
                List.copyOf(agents.values()));
    }
}
