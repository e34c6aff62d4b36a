package dev.sluice.model;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.model.protocol.ProviderError;
import dev.sluice.outbound.FormBodies;
import dev.sluice.outbound.Network;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.util.Map;

/** OpenAI's {@code /audio/transcriptions}, which many other servers have too. */
final class Transcription {
    /** The endpoint tells a format by its file's ending. */
    private static final Map<String, String> ENDINGS = Map.of(
            "webm", "webm", "ogg", "ogg", "mp4", "mp4", "x-m4a", "m4a", "m4a", "m4a", "mpeg", "mp3", "mp3", "mp3",
            "wav", "wav", "x-wav", "wav", "flac", "flac");

    private Transcription() {}

    static String of(byte[] audio, String mediaType, Model model, Network network) throws InterruptedException {
        String ending = ENDINGS.get(mediaType.replaceFirst("^(audio|video)/", ""));
        if (ending == null)
            throw Failure.validation(
                    "Send audio as the body, with a Content-Type such as audio/webm, audio/mp4, audio/mpeg, audio/ogg, audio/wav or audio/flac.");
        if (audio.length == 0) throw Failure.validation("The recording is empty.");
        FormBodies.Body form = FormBodies.multipart(
                Map.of("model", requireNonNullElse(model.model(), ""), "response_format", "json"),
                "file",
                "speech." + ending,
                mediaType,
                audio);
        return new ProviderRequest(model, "/audio/transcriptions", form, Duration.ofMinutes(3))
                .send(
                        network,
                        said -> said.path("text")
                                .stringValueOpt()
                                .orElseThrow(() -> ProviderError.foreign(said))
                                .strip());
    }
}
