package dev.sluice.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.catalog.Drafts;
import dev.sluice.chat.ChatAccess.OpenedConversation;
import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import dev.sluice.run.live.WorkerStore;
import dev.sluice.server.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The workers that a conversation's agents have started, as its owner sees them. */
@Service
public class SubAgents {
    /**
     * @param kind self, explore, or the name of an agent
     * @param task the start of its task. It is a tool's input, so only those who may open the flow get it
     * @param durationMs so far, if it has not ended
     */
    public record SubAgent(
            UUID run,
            Run.Status status,
            String kind,
            @Nullable String task,
            JsonNode usage,
            int toolCalls,
            long durationMs) {}

    public record Totals(int count, int active, JsonNode usage, int toolCalls, long durationMs) {}

    public record All(List<SubAgent> items, Totals totals) {}

    private final Database database;
    private final Drafts drafts;

    SubAgents(Database database, Drafts drafts) {
        this.database = database;
        this.drafts = drafts;
    }

    public All of(OpenedConversation opened) {
        ChatUser reader = opened.chatUser;
        List<WorkerStore.Listed> workers = new WorkerStore(database.sql()).of(opened.id());
        boolean seesTasks = !workers.isEmpty() && opened.mayOpenItsFlow(drafts);
        List<SubAgent> items = workers.stream()
                .map(worker -> {
                    Run run = worker.run();
                    return new SubAgent(
                            run.id(),
                            run.status(),
                            worker.agent(),
                            seesTasks ? worker.task() : null,
                            Conversations.shown(run.usage(), reader),
                            run.agents().stream()
                                    .mapToInt(Run.Agent::toolCallCount)
                                    .sum(),
                            Duration.between(run.startedAt(), requireNonNullElse(run.endedAt(), Instant.now()))
                                    .toMillis());
                })
                .toList();
        return new All(
                items,
                new Totals(
                        items.size(),
                        (int) items.stream()
                                .filter(one -> !one.status().hasEnded())
                                .count(),
                        Conversations.shown(
                                workers.stream().map(one -> one.run().usage()).reduce(Usage.NONE, Usage::plus), reader),
                        items.stream().mapToInt(SubAgent::toolCalls).sum(),
                        items.stream().mapToLong(SubAgent::durationMs).sum()));
    }
}
