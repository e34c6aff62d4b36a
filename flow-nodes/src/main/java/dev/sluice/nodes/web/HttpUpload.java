package dev.sluice.nodes.web;

import dev.sluice.data.DataReader;
import dev.sluice.data.FileContent;
import dev.sluice.data.classes.DataClass;
import dev.sluice.effect.EffectDescriptions;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that a request sends. This is a stored format.
 *
 * @param boundary null if the one file is the whole body
 * @param field the name of each file's part
 */
record HttpUpload(
        String dataSource,
        List<TrackedObject> files,
        @Nullable String boundary,
        String field) {
    private static final int MAX_FILES = 500;

    HttpUpload {
        if (files.size() > MAX_FILES)
            throw Failure.limit("A request can send at most %s.".formatted(Texts.count(MAX_FILES, "file")));
    }

    List<String> described() {
        return files.stream()
                .map(file -> EffectDescriptions.file(file.object()))
                .toList();
    }

    /** All that follows the body's fields. */
    List<Bytes> bytes(FlowContext flow, DataReader reads) {
        DataClass dataClass = flow.classOf(dataSource).orElseThrow();
        List<FileContent> contents = files.stream()
                .map(file -> file.streamedContent(dataClass, reads))
                .toList();
        if (boundary == null) return List.of(contents.getFirst().content());
        return Stream.concat(
                        contents.stream().flatMap(file -> Stream.of(head(file), file.content(), Bytes.of("\r\n"))),
                        Stream.of(Bytes.of("--" + boundary + "--\r\n")))
                .toList();
    }

    private Bytes head(FileContent file) {
        return Bytes.of("--" + boundary + "\r\nContent-Disposition: form-data; name=" + HttpBody.quoted(field)
                + "; filename=" + HttpBody.quoted(file.name()) + "\r\nContent-Type: "
                + HttpRequest.headerLine("Content-Type", file.mimeType()) + "\r\n\r\n");
    }
}
