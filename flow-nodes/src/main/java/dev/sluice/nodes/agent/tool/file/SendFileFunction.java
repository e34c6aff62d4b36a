package dev.sluice.nodes.agent.tool.file;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.effect.AttachmentEffect;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.nodes.agent.tool.data.DataSourceView;
import dev.sluice.nodes.agent.tool.data.WriteFunctions;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** {@code send_file}: hands a file to the person in the chat, as a message of its own. The model need not be able to read it. */
record SendFileFunction(DataSourceView view, WriteFunctions writes) {
    ToolFunction send() {
        String description = "Hands a file in %s to the person that you are chatting with, who can then download it.%s"
                .formatted(view.name(), view.description());
        return view.function("send_file", description, List.of(writes.id()), this::send);
    }

    private JsonNode send(Frame frame, JsonNode input) {
        ChatContext chat = frame.origin().chat();
        if (chat == null || chat.conversation() == null)
            throw Failure.configuration(
                    "This run is in no conversation that Sluice keeps, so there is nobody to hand a file to.");
        Event.MessageAdded added = frame.write("send", Event.MessageAdded.class, (scope, database) -> {
            var effect = new AttachmentEffect(scope.newId(), view.dataClass(), writes.find(input, scope, database));
            return chat.add(
                    MessageClass.handingOver(Json.of(scope.perform(effect, ChatContext.Attachment.class))), scope);
        });
        return Json.object().set("sent", added.message().at("/attachments/0/name"));
    }
}
