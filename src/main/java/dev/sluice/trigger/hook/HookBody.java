package dev.sluice.trigger.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.FileContent;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.tomcat.util.http.fileupload.FileItemIterator;
import org.apache.tomcat.util.http.fileupload.FileItemStream;
import org.apache.tomcat.util.http.fileupload.FileUpload;
import org.apache.tomcat.util.http.fileupload.InvalidFileNameException;
import org.apache.tomcat.util.http.fileupload.UploadContext;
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
record HookBody(JsonNode value, boolean isForm, Supplier<@Nullable String> text, Map<String, List<FileContent>> files) {
    private static final int MAX_PARTS = 500;

    /** @param takers the names of the action's input data sources of files */
    static HookBody of(HookRequest request, Bytes bytes, List<String> takers) {
        String type = request.mediaType();
        Supplier<@Nullable String> text = () -> bytes.text(UTF_8);
        if (bytes.size() == 0) return new HookBody(Json.NULL, false, text, Map.of());
        if (type.equals("multipart/form-data")) return multipart(request, bytes, takers);
        boolean isForm = type.equals("application/x-www-form-urlencoded");
        boolean isJson = type.isEmpty() || type.matches("application/(.+\\+)?json");
        Optional<String> name = takers.isEmpty() ? Optional.empty() : fileName(request.header("content-disposition"));
        if (name.isPresent() || (!takers.isEmpty() && !isForm && !isJson)) {
            // curl calls a body a form unless it is told otherwise.
            var file = FileContent.uploaded(name.orElse("upload"), isForm ? null : type, bytes);
            return new HookBody(Json.NULL, false, () -> null, Map.of(takers.getFirst(), List.of(file)));
        }
        JsonNode value =
                isForm ? HookRequest.fields(bytes.text(UTF_8)) : isJson ? Json.parse(bytes) : Json.of(text.get());
        return new HookBody(value, isForm, text, Map.of());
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

    /** From the bytes, rather than by the servlet, as a signature is over those. */
    private static HookBody multipart(HookRequest request, Bytes bytes, List<String> takers) {
        List<Map.Entry<String, String>> fields = new ArrayList<>();
        Map<String, List<FileContent>> files = new LinkedHashMap<>();
        Set<String> passedOver = new TreeSet<>();
        var contents = new Spool(bytes.size(), FileContent::tooLarge);
        var parser = new FileUpload();
        parser.setPartHeaderSizeMax(4 << 10);
        try {
            int count = 0;
            for (FileItemIterator parts = parser.getItemIterator(new Received(request.header("content-type"), bytes));
                    parts.hasNext(); ) {
                if (++count > MAX_PARTS)
                    throw new Failure(Failure.TOO_LARGE, "A form can have at most %d parts.".formatted(MAX_PARTS));
                FileItemStream part = parts.next();
                if (part.isFormField())
                    fields.add(Map.entry(
                            part.getFieldName(), Spool.of(part.openStream()).text(UTF_8)));
                // A browser sends a file field that was left empty as a file without a name.
                else if (!part.getName().isEmpty()) {
                    if (takers.contains(part.getFieldName()))
                        files.computeIfAbsent(part.getFieldName(), _ -> new ArrayList<>())
                                .add(FileContent.uploaded(
                                        part.getName(), part.getContentType(), contents.add(part.openStream())));
                    else passedOver.add(part.getFieldName());
                }
            }
        } catch (IOException | UncheckedIOException | IllegalArgumentException | InvalidFileNameException _) {
            throw new Failure(Failure.MALFORMED, "This is not a whole multipart form.");
        }
        // To go on would tell the caller that their file was taken.
        if (files.isEmpty() && !takers.isEmpty() && !passedOver.isEmpty())
            throw Failure.validation("This endpoint takes files in the field %s, not in %s."
                    .formatted(String.join(" or ", takers), Json.quoted(String.join(", ", passedOver))));
        return new HookBody(HookRequest.fields(fields), true, () -> null, files);
    }

    private record Received(String type, Bytes bytes) implements UploadContext {
        @Override
        public String getCharacterEncoding() {
            return UTF_8.name();
        }

        @Override
        public String getContentType() {
            return type;
        }

        @Override
        public InputStream getInputStream() {
            return bytes.open();
        }

        @Override
        public long contentLength() {
            return bytes.size();
        }
    }
}
