package dev.sluice.flow.team;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Json;
import java.util.List;

/** A file that a model is shown with its task: an object of a file class, or a chat's attachment. */
public record TaskFile(String objectClass, TrackedObject file) {
    public static TaskFile of(ChatContext.Attachment attached) {
        return new TaskFile(MessageClass.NAME, new TrackedObject(Json.of(attached), null, List.of(), attached.id()));
    }

    public String name() {
        return file.object().path("name").stringValue("");
    }

    public long size() {
        return file.object().path("size").longValue(0);
    }
}
