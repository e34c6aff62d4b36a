package dev.sluice.model.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.model.Reply;
import dev.sluice.outbound.Answer;
import dev.sluice.value.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Locale;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads a provider's answer by its Content-Type, since some servers stream when not asked to, and some never do. */
public final class Answers {
    private Answers() {}

    public static Reply read(Answer answer, Protocol.ReplyReader reader) throws IOException {
        if (answer.status() >= 300)
            throw Fault.of(answer, json(new String(answer.body().readNBytes(100_000), UTF_8), answer));
        if (answer.header("content-type").toLowerCase(Locale.ROOT).startsWith("text/event-stream")) {
            try {
                readEvents(answer, reader);
            } catch (IOException broken) {
                if (reader.reply().isEmpty()) throw broken;
            }
        } else {
            reader.whole(document(new String(answer.body().readAllBytes(), UTF_8), answer));
        }
        return reader.reply().orElseThrow(() -> new Fault(Fault.Kind.SERVER, "its answer ended before the reply did"));
    }

    /** Server-sent events. Every provider repeats an event's name inside its data, so only the data is read. */
    private static void readEvents(Answer answer, Protocol.ReplyReader reader) throws IOException {
        // A small buffer, as thousands of these may be waiting at once.
        var lines = new BufferedReader(new InputStreamReader(answer.body(), UTF_8), 1_024);
        var data = new StringBuilder();
        while (true) {
            String line = lines.readLine();
            if (line != null && line.startsWith("data:"))
                data.append(line, 5, line.length()).append('\n');
            if (line != null && !line.isEmpty()) continue;
            String event = data.toString().strip();
            data.setLength(0);
            if (event.equals("[DONE]")) reader.done();
            else if (!event.isEmpty()) reader.event(document(event, answer));
            if (line == null || event.equals("[DONE]") || reader.isOver()) return;
        }
    }

    private static JsonNode document(String text, Answer answer) {
        JsonNode json = json(text, answer);
        if (json.isString()) throw new Fault(Fault.Kind.SERVER, "its answer is not JSON: " + Json.quoted(json));
        if (json.hasNonNull("error")) throw Fault.inStream(answer.scrubber().scrub(json));
        return json;
    }

    /** What is not JSON comes back as a string. */
    private static JsonNode json(String text, Answer answer) {
        try {
            JsonNode json =
                    Json.MAPPER.readTree(answer.scrubber().ofLongSecrets().scrub(text));
            return answer.status() >= 300 ? answer.scrubber().scrub(json) : json;
        } catch (JacksonException _) {
            return Json.of(answer.scrubber().scrub(text));
        }
    }
}
