package dev.sluice.run.journal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.access.User;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.TerminationReason;
import dev.sluice.model.Usage;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What is known of a run without reading its log.
 *
 * @param version null for a run of the draft
 * @param trigger what started it, such as {@code POST /hooks/support}
 * @param input the start of its params. Only a list has it, and only for a caller who may read them
 * @param failedToolCalls those of all its agents, blocked and denied ones included
 * @param unsaved set if its agents made changes that nothing saved, and says which
 */
public record Run(
        UUID id,
        String flow,
        String action,
        @Nullable Integer version,
        String user,
        @Nullable UUID parent,
        String trigger,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String input,
        Status status,
        Instant startedAt,
        @Nullable Instant endedAt,
        @Nullable JsonNode result,
        Failure.@Nullable Info error,
        Usage usage,
        List<Agent> agents,
        int failedToolCalls,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String unsaved,
        boolean rehearsal,
        @Nullable Fate changes) {
    /** What has been done with its changes since it ended. */
    public enum Fate {
        COMMITTED,
        DISCARDED,
        UNDONE,
        /** They are now those of the run that continues this one. */
        CONTINUED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Run begun(UUID id, FlowContext context, User account, RunOrigin origin, Instant now) {
        CatalogSnapshot.FlowVersion version = context.version();
        return new Run(
                id,
                version.flow().name(),
                context.action().name(),
                version.isDraft() ? null : version.number(),
                account.name(),
                origin.parent(),
                origin.trigger(),
                null,
                Status.RUNNING,
                now,
                null,
                null,
                null,
                Usage.NONE,
                List.of(),
                0,
                null,
                origin.rehearsal() != null,
                null);
    }

    public enum Status {
        QUEUED,
        RUNNING,
        WAITING,
        SUCCEEDED,
        FAILED,
        CANCELLED,
        SKIPPED;

        public static Status of(String word) {
            return Stream.of(values())
                    .filter(status -> status.toString().equals(word))
                    .findFirst()
                    .orElseThrow(() -> Failure.validation("%s is not a status. %s"
                            .formatted(
                                    Json.quoted(word),
                                    Texts.choices(Stream.of(values())
                                            .map(Status::toString)
                                            .toList()))));
        }

        public boolean hasEnded() {
            return compareTo(WAITING) > 0;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param terminationReason null while it is at work */
    public record Agent(
            String node,
            @Nullable String terminationReason,
            int iterations,
            int toolCallCount,
            @Nullable String lastMessage) {}

    /** Without anything that a person or a model said. Its trigger can have a guest's name in it. */
    public Run erased() {
        return new Run(
                id,
                flow,
                action,
                version,
                user,
                parent,
                "an erased request",
                null,
                status,
                startedAt,
                endedAt,
                result == null ? null : Json.object(),
                error == null
                        ? null
                        : new Failure.Info("erased", "This run's content has been erased.", error.node(), null, null),
                usage,
                agents.stream()
                        .map(agent -> new Agent(
                                agent.node(),
                                agent.terminationReason(),
                                agent.iterations(),
                                agent.toolCallCount(),
                                null))
                        .toList(),
                failedToolCalls,
                unsaved,
                rehearsal,
                changes);
    }

    /** For one that has not begun, and will on that published version. */
    public Run on(FlowContext context) {
        return new Run(
                id,
                context.flow().name(),
                context.action().name(),
                context.version().number(),
                user,
                parent,
                trigger,
                input,
                status,
                startedAt,
                endedAt,
                result,
                error,
                usage,
                agents,
                failedToolCalls,
                unsaved,
                rehearsal,
                changes);
    }

    /**
     * The limit at which an agent failed it. That is the last to be cut short of the agents at the node that failed, as the last of all to
     * start may be one that this agent called. An error with a status is a throw node's own.
     */
    private Optional<TerminationReason> failedAtLimit() {
        if (error == null || !error.code().equals(Failure.LIMIT) || error.status() != null) return Optional.empty();
        return agents.reversed().stream()
                .filter(agent -> agent.node().equals(error.node()))
                .flatMap(agent -> TerminationReason.of(agent.terminationReason()).stream())
                .filter(reason -> !reason.isWhole())
                .findFirst()
                .filter(TerminationReason::isLimit);
    }

    /** Whether it failed because an agent's own budget, or a monthly one, was used up. */
    public boolean ranOutOfBudget() {
        return failedAtLimit().equals(Optional.of(TerminationReason.TIER_LIMIT));
    }

    /** Its error in a few words, which quote none of its data: the limit that stopped its agent, or else the kind of error. */
    public Optional<String> errorTitle() {
        return failedAtLimit()
                .map(TerminationReason::label)
                .or(() -> Optional.ofNullable(error).map(failure -> ErrorText.title(failure.code())));
    }

    /** As a list shows it to someone who may read its params. */
    public Run withInput(@Nullable String snippet) {
        return changed(flow, snippet, usage, changes);
    }

    public Run inFlow(String name) {
        return changed(name, input, usage, changes);
    }

    public Run plus(Usage more) {
        return changed(flow, input, usage.plus(more), changes);
    }

    public Run with(Fate fate) {
        return changed(flow, input, usage, fate);
    }

    /** With all that can change after it has ended. */
    private Run changed(String flowName, @Nullable String input, Usage used, @Nullable Fate fate) {
        return new Run(
                id,
                flowName,
                action,
                version,
                user,
                parent,
                trigger,
                input,
                status,
                startedAt,
                endedAt,
                result,
                error,
                used,
                agents,
                failedToolCalls,
                unsaved,
                rehearsal,
                fate);
    }
}
