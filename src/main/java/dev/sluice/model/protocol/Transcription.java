package dev.sluice.model.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.model.Model;
import dev.sluice.outbound.Answer;
import dev.sluice.outbound.Forms;
import dev.sluice.outbound.Outgoing;
import dev.sluice.outbound.Request;
import dev.sluice.value.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** OpenAI's {@code /audio/transcriptions}, which many other servers have too. */
public final class Transcription {
    /** The endpoint tells a format by its file's ending. */
    private static final Map<String, String> ENDINGS = Map.of(
            "webm", "webm", "ogg", "ogg", "mp4", "mp4", "x-m4a", "m4a", "m4a", "m4a", "mpeg", "mp3", "mp3", "mp3",
            "wav", "wav", "x-wav", "wav", "flac", "flac");

    private Transcription() {}

    public static Request request(Model model, String mediaType, byte[] audio, Map<String, Outgoing> authorization)
            throws IOException {
        String ending = ENDINGS.get(mediaType.replaceFirst("^(audio|video)/", ""));
        if (ending == null)
            throw Failure.validation(
                    "Send audio as the body, with a Content-Type such as audio/webm, audio/mp4, audio/mpeg, audio/ogg, audio/wav or audio/flac.");
        if (audio.length == 0) throw Failure.validation("The recording is empty.");
        Forms.Multipart form = Forms.multipart(
                Map.of("model", requireNonNullElse(model.model(), ""), "response_format", "json"),
                "file",
                "speech." + ending,
                mediaType,
                audio);
        Map<String, Outgoing> headers = new HashMap<>(authorization);
        headers.put("Content-Type", new Outgoing.Plain(form.contentType()));
        return new Request(
                "POST",
                model.url("/audio/transcriptions"),
                List.of(),
                headers,
                Optional.of(form.body()),
                Duration.ofMinutes(3));
    }

    public static String read(Answer answer) throws IOException {
        JsonNode body = answer.value();
        if (answer.status() >= 300) throw Fault.of(answer, body);
        return body.path("text")
                .stringValueOpt()
                .orElseThrow(() -> Fault.foreign(body))
                .strip();
    }
}
