package dev.sluice.run;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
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
import tools.jackson.databind.node.ObjectNode;

/** A run's journal as one caller may read it: its events, without prompts and tool data unless they may open the flow. */
public final class RunLog {
    /** All that an event shows to someone who may not open its flow. */
    private static final Map<String, List<String>> PUBLIC = Map.ofEntries(
            Map.entry("run.finished", List.of("status", "result", "error")),
            Map.entry("run.waiting", List.of("until")),
            Map.entry("node.finished", List.of("status")),
            Map.entry("message.added", List.of("message")),
            Map.entry("value.changed", List.of("name", "value")),
            Map.entry("model.requested", List.of("iteration")),
            Map.entry("model.replied", List.of("iteration", "text", "usage")),
            Map.entry("tool.started", List.of("iteration", "name", "label")),
            Map.entry("tool.finished", List.of("iteration", "name", "durationMs", "failed")),
            Map.entry("approval.requested", List.of("id", "label", "until")),
            Map.entry("approval.answered", List.of("id", "approved", "by")),
            Map.entry(
                    "agent.finished",
                    List.of("terminationReason", "iterations", "toolCallCount", "lastMessage", "usage")));

    private final JournalReader reader;
    private final UUID id;
    private final Supplier<Run> summary;
    private final Predicate<@Nullable UUID> mayOpen;
    /** What each agent was told, by its path. Only its first request stores that. */
    private final Map<String, JsonNode> briefings = new HashMap<>();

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
    public Page<JsonNode> page(int after, int limit) {
        return Page.of(
                events(after).limit(limit + 1L).toList(),
                limit,
                event -> event.path("seq").asString());
    }

    public Stream<JsonNode> events(int after) {
        return entries(after).flatMap(entry -> event(entry).stream());
    }

    /** Whether only the summary was kept. */
    public boolean isErased() {
        return reader.read(1).isEmpty();
    }

    /** As many as one query gives. */
    List<Entry> someEntries(int after) {
        return reader.read(after + 1);
    }

    List<Entry> commit(int firstSeq) {
        return reader.commit(firstSeq);
    }

    Stream<Entry> entries(int after) {
        return reader.stream(after + 1);
    }

    Optional<JsonNode> event(Entry entry) {
        String type = entry.event();
        if (type == null || type.equals("message.changed")) return Optional.empty();
        ObjectNode fields = fields(type, entry);
        if (!mayOpen.test(entry.flow())) fields.retain(PUBLIC.getOrDefault(type, List.of()));
        ObjectNode event = Json.object()
                .put("seq", entry.seq())
                .put("at", entry.at().toString())
                .put("type", type)
                .put("node", entry.node())
                .put("path", entry.path());
        return Optional.of(event.setAll(fields));
    }

    private ObjectNode fields(String type, Entry entry) {
        ObjectNode stored = Json.object().setAll(requireNonNull(entry.result()).asObject());
        return switch (type) {
            case "run.started" -> {
                var started = entry.outcome(Event.RunStarted.class);
                ChatContext chat = started.origin().chat();
                yield Json.object()
                        .set(
                                "params",
                                started.params().toJson().without(chat == null ? List.of() : List.of(chat.messages())));
            }
            case "message.added" -> stored.set("message", MessageClass.shown(stored.get("message")));
            case "run.continued", "run.resumed", "run.forked" -> stored.without(List.of("idleMs", "activeMs"));
            case "run.finished" -> {
                if (stored.get("error") instanceof ObjectNode error)
                    stored.set("error", Json.object().setAll(error).without(List.of("details", "passingMs")));
                yield stored;
            }
            case "model.requested" -> stored.setAll(briefing(entry)).without("briefing");
            case "model.replied" -> {
                ObjectNode reply = stored.remove("reply").asObject();
                reply.path("calls").forEach(call -> call.asObject().remove("signed"));
                yield stored.setAll(reply).without("signed");
            }
            case "tool.started" -> unfolded(stored, "ruling");
            case "approval.requested" -> unfolded(stored, "question");
            case "approval.answered" -> unfolded(stored, "decision");
            case "tool.finished" -> stored.put("failed", stored.has("error"));
            default -> stored;
        };
    }

    private static ObjectNode unfolded(ObjectNode stored, String part) {
        if (stored.remove(part) instanceof ObjectNode inner) stored.setAll(inner);
        return stored.without("activeMs");
    }

    /** The prompts, and the first time also the tools. */
    private ObjectNode briefing(Entry request) {
        String agent = request.path().substring(0, request.path().lastIndexOf('/'));
        if (requireNonNull(request.result()).get("briefing") instanceof ObjectNode first) {
            briefings.put(agent, Json.object().setAll(first).without("tools"));
            return first;
        }
        if (!briefings.containsKey(agent)) {
            // The reading began after this agent did.
            entries(0)
                    .filter(entry -> "model.requested".equals(entry.event())
                            && entry.path().equals(agent + "/1"))
                    .findFirst()
                    .ifPresent(this::briefing);
        }
        return briefings.getOrDefault(agent, Json.object()).asObject();
    }
}
