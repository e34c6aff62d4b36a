package dev.sluice.run.log;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.Event;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.run.log.RunUpdate.Logged;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.memory.Memory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A run's journal as one caller may read it: its events, without prompts and tool data unless they may open the flow. */
public final class RunLog {

    private final JournalReader reader;
    private final UUID id;
    private final Supplier<Run> summary;
    private final Predicate<@Nullable UUID> mayOpen;
    /** What each agent was told, by its path. Only its first request stores that. */
    private final Map<String, Event.Briefing> briefings = new HashMap<>();

    RunLog(JournalReader reader, UUID id, Supplier<Run> summary, Predicate<@Nullable UUID> mayOpen) {
        this.reader = reader;
        this.id = id;
        this.summary = summary;
        this.mayOpen = mayOpen;
    }

    public UUID id() {
        return id;
    }

    public Run summary() {
        return summary.get();
    }

    /** @param after the {@code seq} of the last event that the caller has */
    public Page<Logged> page(int after, int limit) {
        List<Logged> found = reader.events(after + 1)
                .flatMap(entry -> read(entry).stream())
                .limit(limit + 1L)
                // Twice, as whoever sends them on makes a copy.
                .map(logged -> Memory.kept(Memory.kept(logged)))
                .toList();
        return Page.of(found, limit, logged -> String.valueOf(logged.seq()));
    }

    /** Whether only the summary was kept. */
    public boolean isErased() {
        return reader.isErased();
    }

    /** As many as one query gives. */
    List<StoredEntry> someEntries(int after) {
        return reader.read(after + 1);
    }

    Entry decode(StoredEntry entry) {
        return reader.decode(entry, Entry.class);
    }

    Stream<Entry> entries() {
        return reader.entries();
    }

    /** Every event that a screen, a chat or the API gets comes through here. */
    Optional<Logged> read(Entry entry) {
        if (entry.is(Event.AgentFinished.class)) briefings.remove(entry.path());
        if (entry.is(Event.MessageChanged.class)) return Optional.empty();
        return entry.asEvent().map(RunLog::withoutInternals).map(event -> {
            boolean isRedacted = !mayOpen.test(entry.flow());
            Event.Briefing briefing = !isRedacted && event instanceof Event.ModelRequested request
                    ? briefing(entry.path(), request)
                    : null;
            return new Logged(
                    entry.seq(),
                    entry.at(),
                    entry.node(),
                    entry.path(),
                    isRedacted ? EventRedaction.of(event) : event,
                    briefing,
                    isRedacted);
        });
    }

    /** No reader gets a chat's history as a param, a message's trace, or the details of the run's error. */
    private static Event withoutInternals(Event event) {
        return switch (event) {
            case Event.RunStarted started
            when started.origin().chat() != null ->
                new Event.RunStarted(
                        started.account(),
                        started.params().without(started.origin().chat().messages()),
                        started.origin(),
                        started.draft(),
                        started.catalogRevision());
            case Event.MessageAdded added -> new Event.MessageAdded(MessageClass.shown(added.message()));
            case Event.MessageDeferred(JsonNode message, var unless, JsonNode otherwise) ->
                new Event.MessageDeferred(
                        MessageClass.shown(message),
                        unless,
                        otherwise.isObject() ? MessageClass.shown(otherwise) : otherwise);
            case Event.RunFinished(String status, JsonNode result, Failure.Info error)
            when error != null ->
                new Event.RunFinished(
                        status,
                        result,
                        new Failure.Info(error.code(), error.message(), error.node(), null, error.status(), null));
            default -> event;
        };
    }

    private Event.@Nullable Briefing briefing(String path, Event.ModelRequested request) {
        String agent = Json.parent(path);
        if (request.briefing() != null) briefings.put(agent, request.briefing());
        // If it has none, the reading began after this agent did.
        return briefings.computeIfAbsent(
                agent,
                _ -> reader.events(1)
                        .filter(entry -> entry.is(Event.ModelRequested.class)
                                && entry.path().equals(agent + "/1"))
                        .findFirst()
                        .map(first -> first.outcome(Event.ModelRequested.class).briefing())
                        .orElse(null));
    }
}
