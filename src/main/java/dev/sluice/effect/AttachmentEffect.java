package dev.sluice.effect;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.FileContent;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import java.util.UUID;
import org.jooq.DSLContext;
import tools.jackson.databind.JsonNode;

/**
 * Copies a file into the run's conversation, where the person can download it. It is performed inside a write, and stored with that.
 *
 * @param id the one that the copy gets
 */
public record AttachmentEffect(UUID id, DataClass files, TrackedObject file)
        implements BuiltInEffect<ChatContext.Attachment> {
    /** Where conversations keep their files. */
    public interface Store {
        void attach(DSLContext transaction, ChatContext chat, ChatContext.Attachment attachment, Bytes content);
    }

    @Override
    public String name() {
        return "attachment";
    }

    @Override
    public JsonNode describe() {
        return Json.object().put("file", EffectDescriptions.file(file.object()));
    }

    @Override
    public ChatContext.Attachment standIn() {
        JsonNode facts = file.object();
        return new ChatContext.Attachment(
                id,
                facts.path("name").stringValue(),
                facts.path("mimeType").stringValue(),
                facts.path("size").longValue());
    }

    @Override
    public ChatContext.Attachment perform(ServerContext server) {
        FileContent content = file.streamedContent(files, server.data());
        var attachment = new ChatContext.Attachment(
                id, content.name(), content.mimeType(), content.content().size());
        server.service(Store.class)
                .attach(server.sql(), requireNonNull(server.origin().chat()), attachment, content.content());
        return attachment;
    }
}
