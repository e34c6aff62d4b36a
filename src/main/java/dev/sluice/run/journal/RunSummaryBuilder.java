package dev.sluice.run.journal;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.model.Usage;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Builds a run's summary from its events, one at a time. */
final class RunSummaryBuilder {
    private static final int MAX_TOOLS = 200;
    private static final int MAX_UNSAVED = 10;

    private final Run start;
    /** By path, in the order they started. */
    private final Map<String, Run.Agent> agents = new LinkedHashMap<>();

    private final Map<String, Usage> usageByModel = new HashMap<>();
    private final Set<String> tools = new HashSet<>();
    private final Set<String> tags = new HashSet<>();
    /** Not by model, as each worker's own run has that. */
    private Usage delegated = Usage.NONE;

    private int failedToolCalls;
    private final Set<String> unsaved = new LinkedHashSet<>();
    private Event.@Nullable AgentFinished lastAgent;
    private Run.Status status = Run.Status.RUNNING;
    private @Nullable Instant endedAt;
    private @Nullable JsonNode result;
    private Event.@Nullable Responded response;
    private Failure.@Nullable Info error;

    RunSummaryBuilder(Run start) {
        this.start = start;
    }

    void add(Entry entry, Event event) {
        String node = requireNonNullElse(entry.node(), "");
        switch (event) {
            case Event.AgentStarted _ -> agents.put(entry.path(), new Run.Agent(node, null, 0, 0, null));
            case Event.AgentFinished done -> {
                lastAgent = done;
                agents.put(
                        entry.path(),
                        new Run.Agent(
                                node,
                                done.terminationReason(),
                                done.iterations(),
                                done.toolCallCount(),
                                done.lastMessage()));
            }
            case Event.WorkersFinished workers -> {
                delegated = delegated.plus(workers.usage());
                workers.findings().stream()
                        .flatMap(finding -> Stream.ofNullable(finding.unsaved()))
                        .forEach(this::noteUnsaved);
            }
            case Event.ModelReplied replied -> {
                usageByModel.merge(replied.model(), replied.reply().usage(), Usage::plus);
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
            case Event.ToolStarted call -> {
                // A name that a model has made up would make a misspelt rule look right.
                if (call.function() != null && tools.size() < MAX_TOOLS)
                    tools.addAll(List.of(call.name(), Texts.storable(call.function())));
                if (call.ruling() != null && tags.size() < MAX_TOOLS)
                    tags.addAll(call.ruling().marks());
            }
            case Event.ToolFinished call when call.error() != null -> failedToolCalls++;
            case Event.Warning warning when warning.unsaved() -> noteUnsaved(warning.message());
            case Event.Responded responded when response == null -> response = responded;
            // What came before was paid for by the run that it is a fork of.
            case Event.RunForked _ -> {
                usageByModel.clear();
                delegated = Usage.NONE;
            }
            case Event.RunQueued _ -> status = Run.Status.QUEUED;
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

    private void noteUnsaved(String words) {
        if (unsaved.size() < MAX_UNSAVED) unsaved.add(words);
    }

    Event.@Nullable AgentFinished lastAgent() {
        return lastAgent;
    }

    boolean isRehearsal() {
        return start.rehearsal();
    }

    Run.Status status() {
        return status;
    }

    JournalCommit.Summary row(Journal.Owners owners, @Nullable String input) {
        Run run = summary();
        boolean hasReplies = !usageByModel.isEmpty();
        return new JournalCommit.Summary(
                new JournalCommit.Columns(
                        run.id(),
                        owners.flow(),
                        run.action(),
                        owners.user(),
                        run.parent(),
                        owners.automation(),
                        owners.conversation(),
                        owners.isPrivate(),
                        status,
                        run.agents().stream()
                                .map(Run.Agent::terminationReason)
                                .filter(Objects::nonNull)
                                .distinct()
                                .toList(),
                        tags.isEmpty()
                                ? null
                                : tags.stream().map(Texts::storable).toList(),
                        hasReplies ? List.copyOf(tools) : null,
                        hasReplies ? usageByModel : null,
                        status == Run.Status.RUNNING ? (Long) owners.server() : null,
                        endedAt,
                        run.rehearsal(),
                        input),
                response == null ? null : Json.bytes(response),
                Json.bytes(run));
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
                null,
                status,
                start.startedAt(),
                endedAt,
                result,
                error,
                usageByModel.values().stream().reduce(delegated, Usage::plus),
                List.copyOf(agents.values()),
                failedToolCalls,
                unsaved.isEmpty() ? null : String.join(" ", unsaved),
                start.rehearsal(),
                null);
    }
}
