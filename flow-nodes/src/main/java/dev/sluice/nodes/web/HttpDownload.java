package dev.sluice.nodes.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.outbound.Network;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.StrictText;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.net.URI;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;

/**
 * Reads an answer as a file. This is a stored format.
 *
 * @param name null for the one that the answer or the address has
 */
record HttpDownload(@Nullable String name) {
    /** @param file null where the answer is an error, or the request was not sent */
    record Received(HttpOutcome outcome, @Nullable FileContent file) {}

    Network.Reading<Received> reading(URI url) {
        return new Network.Reading<>() {
            @Override
            public Received read(HttpResponse answer) throws IOException {
                // Committing a rehearsal would otherwise save an empty file.
                return answer.status() >= 400 || answer.isHeldBack()
                        ? new Received(HttpOutcome.of(answer), null)
                        : new Received(
                                new HttpOutcome(
                                        answer.status(),
                                        answer.headers(),
                                        Json.NULL,
                                        0,
                                        answer.redirected(),
                                        null,
                                        null),
                                file(answer, url));
            }

            @Override
            public int mostMb() {
                return FileContent.MAX_MB;
            }
        };
    }

    private FileContent file(HttpResponse answer, URI url) throws IOException {
        String type = answer.header("content-type");
        Spool content = FileContent.spool();
        // In bytes that are no text, a short secret turns up by chance.
        (FileContent.isText(type.toLowerCase(Locale.ROOT))
                        ? answer.scrubber()
                        : answer.scrubber().ofLongSecrets())
                .scrub(answer.body(), content);
        if (name != null) ObjectClass.requireFileName(name);
        return FileContent.uploaded(name != null ? name : nameOf(answer, url), type, content);
    }

    private static String nameOf(HttpResponse answer, URI url) {
        return Stream.of(declaredName(answer), requireNonNullElse(url.getPath(), ""))
                .map(path -> path.replaceFirst("(?s).*[/\\\\]", "").strip())
                .filter(ObjectClass::isFileName)
                .findFirst()
                .orElse("download");
    }

    private static String declaredName(HttpResponse answer) {
        try {
            String name = requireNonNullElse(
                    ContentDisposition.parse(answer.header("content-disposition"))
                            .getFilename(),
                    "");
            // A header is read as Latin-1, but many servers write a name in UTF-8.
            return ISO_8859_1.newEncoder().canEncode(name)
                    ? Failure.attempt(() -> StrictText.decode(Bytes.of(name.getBytes(ISO_8859_1)), null, "A name"))
                            .orElse(name)
                    : name;
        } catch (IllegalArgumentException _) {
            return "";
        }
    }
}
