package dev.sluice.flow.team;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.local.Held;
import dev.sluice.value.Json;
import java.util.List;

/** A file that a model is shown with its task: an object of a file class, or a chat's attachment. */
public record HandedFile(String objectClass, Held file) {
    public static HandedFile of(Chatting.Attachment attached) {
        return new HandedFile(MessageClass.NAME, new Held(Json.of(attached), null, List.of(), attached.id()));
    }

    public String name() {
        return file.object().path("name").stringValue("");
    }

    public long size() {
        return file.object().path("size").longValue(0);
    }
}
