package dev.sluice.trigger.hook;

import dev.sluice.data.FileContent;
import dev.sluice.value.DeclaredCharset;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.StrictText;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import tools.jackson.databind.JsonNode;

/**
 * What a hook's caller has sent.
 *
 * @param value JSON and a form's fields as values, and anything else but a file as text
 * @param isForm whether its values are text that has to be converted
 * @param text all of it, unless it holds files
 * @param files by the input data source that takes them
 */
public record HookBody(
        JsonNode value, boolean isForm, Supplier<@Nullable String> text, Map<String, List<FileContent>> files) {
    /** @param takers the names of the action's input data sources of files */
    static HookBody of(HookRequest request, Bytes bytes, List<String> takers) {
        String type = request.mediaType();
        if (bytes.size() == 0) return new HookBody(Json.NULL, false, () -> "", Map.of());
        if (type.equals("multipart/form-data")) return MultipartForm.read(request, bytes, takers);
        boolean isForm = request.isUrlEncoded();
        boolean isJson = type.isEmpty() || type.matches("application/(.+\\+)?json");
        Optional<String> name = takers.isEmpty() ? Optional.empty() : fileName(request.header("content-disposition"));
        if (name.isPresent() || (!takers.isEmpty() && !isForm && !isJson)) {
            // curl calls a body a form unless it is told otherwise.
            var file =
                    FileContent.uploaded(name.orElse("upload"), isForm ? null : request.header("content-type"), bytes);
            return new HookBody(Json.NULL, false, () -> null, Map.of(takers.getFirst(), List.of(file)));
        }
        if (isForm) return FormFields.read(bytes, request.charset(), "form");
        String charset = isJson
                ? DeclaredCharset.ofJson(bytes, request.charset())
                : DeclaredCharset.of(bytes, request.header("content-type"));
        String text = text(bytes, charset, "The body");
        if (!isJson) return new HookBody(Json.of(text), false, () -> text, Map.of());
        // Few flows ask for the text as well, so it is not kept.
        JsonNode value = Json.parse(text);
        Memory.give(Sizes.characters(text));
        return new HookBody(value, false, () -> text(bytes, charset, "The body"), Map.of());
    }

    /** Bytes that are not what they claim to be make a malformed request, as broken JSON does. */
    static String text(Bytes bytes, @Nullable String charset, String subject) {
        try {
            return StrictText.decode(bytes, charset, subject);
        } catch (Failure failure) {
            throw failure.code().equals(Failure.VALIDATION)
                    ? new Failure(Failure.MALFORMED, failure.info().message())
                    : failure;
        }
    }

    /** Without that field, and so without the text that has it. */
    HookBody without(String field) {
        return new HookBody(value.asObject().without(field), isForm, () -> null, files);
    }

    private static Optional<String> fileName(String disposition) {
        try {
            return Optional.of(disposition)
                    .filter(given -> !given.isEmpty())
                    .map(given -> ContentDisposition.parse(given).getFilename());
        } catch (IllegalArgumentException _) {
            throw new Failure(
                    Failure.MALFORMED, "Content-Disposition must look like attachment; filename=\"report.pdf\".");
        }
    }

    /** Not of the bytes, as a multipart form may be sent again with another boundary. */
    public byte[] hash() throws IOException {
        MessageDigest digest = DigestUtils.getSha256Digest();
        List<List<String>> attached = files().entrySet().stream()
                .flatMap(source -> source.getValue().stream()
                        .map(file -> List.of(
                                source.getKey(),
                                file.name(),
                                file.mimeType(),
                                file.content().sha256())))
                .toList();
        try (var out = new DigestOutputStream(OutputStream.nullOutputStream(), digest)) {
            Json.write(List.of(value(), attached), out);
        }
        return digest.digest();
    }
}
