package dev.sluice.nodes.agent.tool;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.data.Reads;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.Held;
import dev.sluice.model.Message;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code read_file}: gives the model an image, a PDF or text, in the best form that it can take. */
record FileReading(Window window, ChangingTools changing, FileBudget budget, Tool.Session session) {
    private static final String PDF = "application/pdf";
    /** By their first bytes, since a provider fails the whole request over a file that is not what it is said to be. */
    private static final Map<String, String> SIGNATURES = Map.of(
            "ffd8ff.*",
            "image/jpeg",
            "89504e47.*",
            "image/png",
            "474946383[79]61.*",
            "image/gif",
            "52494646.{8}57454250",
            "image/webp",
            "255044462d.*",
            PDF);

    /** @param shownAs its true type, if the file itself follows the result */
    private record Opened(JsonNode result, @Nullable String shownAs) {}

    Tool.Offer read() {
        String description = "Opens a file in %s: text, a PDF or an image.%s".formatted(window.name(), window.about());
        return window.offer("read_file", description, List.of(changing.id()), (frame, input) -> {
            Held held = frame.read("find", Held.class, (scope, database) -> changing.find(input, scope, database));
            long size = held.object().path("size").longValue();
            budget.bytesOpened.require(size);
            Opened opened = frame.call(
                    "open",
                    Opened.class,
                    Frame.Repeat.SAFE,
                    outside -> open(held, held.content(window.table(), outside.reads())));
            budget.bytesOpened.use(size);
            String type = opened.shownAs();
            if (type != null) session.show(database -> shown(held, type, database));
            return opened.result();
        });
    }

    private Message shown(Held held, String type, Reads database) {
        String name = held.object().path("name").stringValue();
        try {
            return new Message.Shown(
                    name, type, held.content(window.table(), database).bytes());
        } catch (Failure gone) {
            return new Message.FromUser(
                    "The file %s can no longer be shown. %s".formatted(Json.text(name), gone.getMessage()));
        }
    }

    private Opened open(Held held, FileContent file) {
        ObjectNode result = window.show(held);
        String start = HexFormat.of().formatHex(file.bytes(), 0, Math.min(12, file.bytes().length));
        String type = SIGNATURES.entrySet().stream()
                .filter(known -> start.matches(known.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(file.mimeType().equals(PDF) ? PDF : "");
        if (type.isEmpty()) return new Opened(with(result, "text", text(file)), null);
        boolean taken = session.model().takes(type, file.bytes().length);
        if (type.equals(PDF)) {
            String text = Pdf.check(file.bytes(), !taken);
            if (!taken)
                return new Opened(
                        with(result, "text", text.isBlank() ? "(This PDF has no text in it. It may be a scan.)" : text),
                        null);
        }
        return taken
                ? new Opened(with(result, "note", "The file follows the results."), type)
                : new Opened(with(result, "note", "This is an image, which you can't be shown."), null);
    }

    /** The class may have a property of that name. */
    private static JsonNode with(ObjectNode result, String key, String value) {
        return result.put(result.has(key) ? "$" + key : key, value);
    }

    private static String text(FileContent file) {
        try (var bytes = BOMInputStream.builder()
                .setByteArray(file.bytes())
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()) {
            String encoding = requireNonNullElse(bytes.getBOMCharsetName(), "UTF-8");
            String text = new String(bytes.readAllBytes(), Charset.forName(encoding));
            if (text.indexOf(0) < 0 && text.indexOf('\uFFFD') < 0) return text;
            if (file.mimeType().startsWith("text/"))
                return text
                        + "\n[This file is not %s. Each \uFFFD stands for a character that could not be read.]"
                                .formatted(encoding);
            throw Failure.validation(
                    "%s is %s, which can't be opened. Only UTF-8 text, PDF, JPEG, PNG, GIF and WebP can."
                            .formatted(file.name(), file.mimeType()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
