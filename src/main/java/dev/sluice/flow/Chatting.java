package dev.sluice.flow;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A run's part in a chat.
 *
 * @param conversation null where the caller keeps the history, and nothing of it is saved
 * @param messages the name of the action's data source that has the history
 * @param attachments those of the message that the run answers
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Chatting(@Nullable UUID conversation, String messages, List<Attachment> attachments, boolean incognito) {
    /** @param id that of its staged bytes */
    public record Attachment(UUID id, String name, String mimeType, long size) {}

    /** A message that was sent while a run was under way. */
    public record Sent(UUID id, String text, List<Attachment> attachments) {}
}
