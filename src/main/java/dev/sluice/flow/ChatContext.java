package dev.sluice.flow;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.value.Json;
import dev.sluice.value.SchemaName;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A run's part in a chat.
 *
 * @param conversation null where the caller keeps the history, and nothing of it is saved
 * @param messages the name of the action's data source that has the history
 * @param attachments those of the message that the run answers
 * @param aside that message's
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@SchemaName("Chatting")
public record ChatContext(
        @Nullable UUID conversation,
        String messages,
        List<Attachment> attachments,
        @Nullable HiddenNote aside,
        boolean incognito) {
    /** Adds a message to the conversation, and not to the data source: the rest of the run goes on as it would without it. */
    public Event.MessageAdded add(JsonNode values, Scope scope) {
        return new Event.MessageAdded(message(values, scope));
    }

    /** The same for a message that waits for the run's end. It keeps the place in the conversation that it would have had now. */
    public Event.MessageDeferred defer(
            JsonNode values, Event.MessageDeferred.Unless unless, @Nullable JsonNode otherwise, Scope scope) {
        return new Event.MessageDeferred(
                message(values, scope), unless, otherwise == null ? Json.NULL : message(otherwise, scope));
    }

    private JsonNode message(JsonNode values, Scope scope) {
        return MessageClass.DATA_CLASS.newObject(
                Json.copy(values).put("conversation", conversation == null ? null : conversation.toString()),
                ValueType.Spelling.EXACT,
                scope.newId(),
                scope.now(),
                scope.caller());
    }

    /** @param id that of its staged bytes */
    public record Attachment(UUID id, String name, String mimeType, long size) {}

    /**
     * Words of Sluice's own that the model gets with a message, and the person doesn't see.
     *
     * @param isNotice the message itself is Sluice's too
     * @param depth for findings, that of their workers. The turn that they open goes on with that chain of runs, which therefore ends
     */
    @SchemaName("Aside")
    public record HiddenNote(String text, boolean isNotice, int depth) {
        @JsonIgnore
        public boolean isAboutAGoal() {
            return depth == 0;
        }
    }

    /** A message that has yet to join its conversation. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @SchemaName("Sent")
    public record QueuedMessage(
            UUID id,
            String text,
            List<Attachment> attachments,
            @Nullable HiddenNote aside) {
        @JsonIgnore
        public boolean isNotice() {
            return aside != null && aside.isNotice();
        }

        @JsonIgnore
        public boolean isAboutAGoal() {
            return aside != null && aside.isAboutAGoal();
        }

        public QueuedMessage shown() {
            return new QueuedMessage(id, text, attachments, null);
        }
    }
}
