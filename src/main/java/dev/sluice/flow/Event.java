package dev.sluice.flow;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.access.User;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.model.Reply;
import dev.sluice.model.ToolDefinition;
import dev.sluice.model.Usage;
import dev.sluice.value.Failure;
import dev.sluice.value.PluginApi;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What the run log shows. A record's name gives the event's type: {@code NodeStarted} is {@code node.started}. */
@PluginApi(partly = true)
public sealed interface Event {

    /**
     * @param draft the definition, if it is not a published version's
     * @param catalogRevision the revision of what was published
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record RunStarted(
            User account,
            Arguments params,
            RunOrigin origin,
            @Nullable JsonNode draft,
            @JsonProperty("library") long catalogRevision)
            implements Event {}

    /**
     * All before this was copied from that run, which had been at work for {@code activeMs} by then.
     *
     * @param iteration 0 unless it was forked at an agent's
     */
    record RunForked(UUID from, int iteration, long activeMs) implements Event {}

    /** A rehearsal has not sent this. {@code kind} is the effect's name, such as {@code email}. */
    record CallHeld(String kind, JsonNode request) implements Event {}

    /** It is for whichever server has room. */
    record RunQueued() implements Event {}

    /** Every branch is in a long wait, the first of which ends then. No server has the run meanwhile. */
    record RunWaiting(Instant until) implements Event {}

    /** A server has taken it from the queue. {@code idleMs} is all the time so far that counts towards no time limit. */
    record RunContinued(long idleMs) implements Event {}

    /** Its server is stopping or short of memory, and has left it between two steps to be resumed. */
    record RunReleased() implements Event {}

    /** A server has taken it over from one that stopped. */
    record RunResumed(long idleMs) implements Event {}

    record RunFinished(String status, @Nullable JsonNode result, Failure.@Nullable Info error) implements Event {}

    /** @param flow set in another flow than the run's own */
    record NodeStarted(
            String nodeType,
            String label,
            String action,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String flow)
            implements Event {}

    /** @param status {@code succeeded}, {@code failed} or {@code stopped} */
    record NodeFinished(String action, String status, String remark, Failure.@Nullable Info error) implements Event {}

    /** A {@code streamable} variable or data source has changed. */
    record ValueChanged(String name, JsonNode value) implements Event {}

    /**
     * A respond node's answer to the caller of an HTTP trigger.
     *
     * @param file staged bytes that take the body's place
     */
    record Responded(
            int status,
            Map<String, String> headers,
            String body,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            UUID file)
            implements Event {}

    /** The run has reached an action with its logs off. */
    record LogsOff() implements Event {}

    /** An action waits for its {@code oneAtATime} key, which that run has. */
    record LockAwaited(String key, UUID heldBy) implements Event {}

    /** It has waited, and has the key. */
    record LockAcquired(String key) implements Event {}

    /** @param unsaved it says that an agent's changes were not saved, which the run's summary repeats */
    record Warning(
            String message,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean unsaved) implements Event {
        public Warning(String message) {
            this(message, false);
        }
    }

    /** A line in the run log, when a step returns it. The level is debug, info, warn or error. */
    @PluginApi
    record Log(String level, String message) implements Event {}

    /** A whole message, with its trace, has been added to a chat's data source. */
    record MessageAdded(JsonNode message) implements Event {}

    /**
     * A message that joins the chat when the run ends, unless what the run does until then makes it wrong or needless.
     *
     * @param otherwise the message that then takes its place, or JSON's null
     */
    record MessageDeferred(JsonNode message, Unless unless, JsonNode otherwise) implements Event {
        public enum Unless {
            /** The run adds the person's message by other means. */
            TAKEN,
            /** A reply follows. */
            ANSWERED,
            /** The run succeeds. */
            SUCCEEDED;

            @JsonValue
            @Override
            public String toString() {
                return name().toLowerCase(Locale.ROOT);
            }
        }
    }

    record MessageChanged(JsonNode message) implements Event {}

    /** The tokens that a chat's agent had in its context at the end of a turn. {@code window} is its model's, if that is known. */
    record ContextUse(
            @Nullable Integer window, long system, long instructions, long tools, long skills, long conversation)
            implements Event {}

    /** What the person in a chat might say next. */
    record Suggested(List<String> followUps) implements Event {}

    /** @param speaks whether it talks to the person in a chat */
    record AgentStarted(String model, boolean scripted, JsonNode limits, boolean speaks) implements Event {}

    /**
     * Only the first of an agent's requests stores what it was told; the rest is the replies and results since.
     *
     * @param added the messages that no other event shows: the latest of a conversation's history, or a correction
     */
    record ModelRequested(
            String model,
            int iteration,
            @Nullable Briefing briefing,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            List<Said> added)
            implements Event {}

    /** @param bySluice whether it is Sluice's own, such as a correction */
    record Said(
            String role,
            String text,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean bySluice) {
        public Said(String role, String text) {
            this(role, text, false);
        }
    }

    /**
     * @param today the sentence that tells the date, which follows the system prompt
     * @param earlierMessages how many messages of a conversation's history came before the task
     * @param sources a hash of what the prompts and the tools' descriptions were made from, besides Sluice's own words
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Briefing(
            String system,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) String today,
            String task,
            List<ToolDefinition> tools,
            int earlierMessages,
            @Nullable String sources) {
        public Briefing {
            today = requireNonNullElse(today, "");
        }

        /** The system prompt as the model read it. */
        public String withDate() {
            return today.isEmpty() ? system : system + "\n\n" + today;
        }
    }

    record ModelReplied(String model, int iteration, Reply reply) implements Event {}

    /**
     * @param name as the model called it
     * @param function the builder's name, which differs where a provider wouldn't take it. Null if there is no such tool
     * @param label what a person in a chat is told of it
     */
    record ToolStarted(
            int iteration,
            String name,
            @Nullable String function,
            String label,
            long activeMs,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            RuleOutcome ruling)
            implements Event {}

    record ApprovalRequested(UUID id, ApprovalQuestion question, Instant until, long activeMs) implements Event {}

    /** @param id null where no person was asked: a model reviewed it, or there was nobody to ask */
    record ApprovalAnswered(@Nullable UUID id, ApprovalDecision decision, long activeMs) implements Event {}

    /** A callback node has run its nodes, and waits for a request at its address. */
    record CallbackAwaited(Instant until, long activeMs) implements Event {}

    /** @param request null if none came in time */
    record CallbackReceived(
            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            JsonNode request,

            long activeMs) implements Event {}

    /** @param table what the person in a chat is shown of its result */
    record ToolFinished(
            int iteration,
            String name,
            JsonNode input,
            JsonNode output,
            long durationMs,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String error,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            ResultTable table)
            implements Event {}

    /**
     * An agent has started runs of their own.
     *
     * @param reserved what it has given of its budget to workers that it won't wait for
     */
    record RunsStarted(String agent, List<UUID> runs, Usage reserved) implements Event {}

    record WorkersFinished(List<WorkerResult> findings) implements Event {
        public Usage usage() {
            return findings.stream().map(WorkerResult::usage).reduce(Usage.NONE, Usage::plus);
        }
    }

    /** A verifier has judged a turn. {@code ofChat} tells a conversation's goal from the node's. */
    record GoalChecked(Goal goal, boolean ofChat) implements Event {}

    /** An agent's context has been shortened. The tokens are estimates. */
    record ContextCompacted(long tokensBefore, long tokensAfter) implements Event {}

    record AgentFinished(
            String terminationReason,
            int iterations,
            int toolCallCount,
            @Nullable String lastMessage,
            Usage usage) implements Event {}

    ClassValue<String> TYPES = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
            return Texts.label(type.getSimpleName()).toLowerCase(Locale.ROOT).replace(' ', '.');
        }
    };
}
