package dev.sluice.model.protocol;

import dev.sluice.model.GenerationOptions;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.ToolCall;
import dev.sluice.model.ToolDefinition;
import dev.sluice.value.Json;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Responses API. Nothing is stored at the provider, so reasoning travels back in its encrypted form. */
final class OpenAiResponses implements Protocol {
    @Override
    public String path(Model model) {
        return "/responses";
    }

    @Override
    public JsonNode body(ModelRequest turn, Set<Quirk> quirks) {
        GenerationOptions tuning = turn.tuning();
        ObjectNode body = Json.object()
                .put("model", turn.model().model())
                .put("stream", true)
                .put("store", false)
                .put("max_output_tokens", tuning.maxTokens());
        if (!turn.system().isBlank()) body.put("instructions", turn.system());
        if (!quirks.contains(Quirk.NO_TEMPERATURE)) body.put("temperature", tuning.temperature());
        if (!quirks.contains(Quirk.NO_ENCRYPTED_REASONING))
            body.putArray("include").add("reasoning.encrypted_content");
        if (tuning.reasoningEffort() != null)
            body.putObject("reasoning").put("effort", tuning.reasoningEffort().toString());
        if (tuning.topP() != null && !quirks.contains(Quirk.NO_TOP_P)) body.put("top_p", tuning.topP());
        ArrayNode input = body.putArray("input");
        turn.messages().forEach(message -> write(message, input));
        for (ToolDefinition tool : turn.tools()) {
            // Strict is this API's default, and would make every argument required.
            body.withArrayProperty("tools")
                    .addObject()
                    .put("type", "function")
                    .put("name", tool.name())
                    .put("description", tool.description())
                    .put("strict", false)
                    .set("parameters", tool.parameters());
        }
        return body;
    }

    private static void write(Message message, ArrayNode input) {
        switch (message) {
            case Message.FromUser user ->
                input.addObject().put("type", "message").put("role", "user").put("content", user.text());
            case Message.Result result ->
                input.addObject()
                        .put("type", "function_call_output")
                        .put("call_id", result.call().id())
                        .put("output", result.text());
            case Message.Shown file -> {
                ArrayNode parts = input.addObject()
                        .put("type", "message")
                        .put("role", "user")
                        .putArray("content");
                parts.addObject().put("type", "input_text").put("text", file.caption());
                if (file.isPdf())
                    parts.addObject()
                            .put("type", "input_file")
                            .put("filename", file.name())
                            .put("file_data", file.dataUrl());
                else
                    parts.addObject()
                            .put("type", "input_image")
                            .put("detail", "auto")
                            .put("image_url", file.dataUrl());
            }
            case Reply reply when reply.signed() instanceof ArrayNode items -> input.addAll(items);
            case Reply reply -> {
                if (!reply.text().isBlank())
                    input.addObject()
                            .put("type", "message")
                            .put("role", "assistant")
                            .put("content", reply.text());
                reply.calls().forEach(call -> input.add(item(call)));
            }
        }
    }

    static ObjectNode item(ToolCall call) {
        return Json.object()
                .put("type", "function_call")
                .put("call_id", call.id())
                .put("name", call.nameToSendBack())
                .put("arguments", Json.text(call.inputToSendBack()));
    }

    @Override
    public ReplyReader reader(ModelRequest turn, TextListener listener) {
        return new OpenAiResponsesReader(turn.model(), listener);
    }
}
