package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sluice.data.FileContent;
import dev.sluice.data.classes.Property;
import dev.sluice.data.text.PlainText;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.StrictText;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.XmlJson;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Iterator;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What a flow gets of a file that it reads. */
public record FileValue(FileContent file, ImportHints hints) {
    private static final int MAX_CHARACTERS = 16_000_000;

    /** In memory, a file's values take about this many times its size. */
    private static final long USUAL_GROWTH = 10;

    public FileValue {
        hints = hints.forFile(file);
    }

    /** As far as its rows or its structure go. */
    private enum Format {
        SHEET,
        JSON,
        JSON_LINES,
        XML,
        DOCUMENT
    }

    /** Senders give all kinds of types for these, so its first bytes and its name count first. */
    private Format format() {
        String start = new String(file.content().head(200), ISO_8859_1);
        String name = file.name().toLowerCase(Locale.ROOT);
        if (start.startsWith("%PDF-") || name.matches("(?s).*\\.(docx?|pptx?)")) return Format.DOCUMENT;
        if (name.matches("(?s).*\\.(csv|tsv|tab|xlsx)")) return Format.SHEET;
        if (name.matches("(?s).*\\.(jsonl|ndjson)") || file.mimeType().matches(".*(ndjson|jsonl).*"))
            return Format.JSON_LINES;
        // Without a byte order mark, and the zeros of UTF-16.
        String first = start.replaceFirst("^[\\x00\\s\\xEF\\xBB\\xBF\\xFE\\xFF]+", "");
        if (first.startsWith("<") || name.endsWith(".xml")) return Format.XML;
        return first.startsWith("{") || first.startsWith("[") || name.endsWith(".json") ? Format.JSON : Format.SHEET;
    }

    private FileContent inItsEncoding() {
        return hints.encoding() == null
                ? file
                : new FileContent(
                        file.name(),
                        "%s; charset=%s"
                                .formatted(
                                        file.mimeType().split(";", 2)[0],
                                        Texts.charset(hints.encoding()).name()),
                        file.content());
    }

    public String text() {
        return PlainText.whole(inItsEncoding(), MAX_CHARACTERS);
    }

    /** @param xmlLists see {@link XmlJson#parse} */
    public JsonNode json(Set<String> xmlLists, PlainRows.Layout layout, Optional<ZoneId> zone) throws IOException {
        awaitRoom();
        return switch (format()) {
            case XML -> XmlJson.parse(decoded("application/xml"), xmlLists);
            case JSON -> parse(decoded("application/json"), "");
            case JSON_LINES, SHEET, DOCUMENT -> rows(layout, zone);
        };
    }

    public JsonNode rows(PlainRows.Layout layout, Optional<ZoneId> zone) throws IOException {
        awaitRoom();
        ArrayNode all = Json.array();
        try {
            forEachRow(layout, zone, row -> all.add(Memory.kept(row)));
        } catch (MemoryRefusal refusal) {
            throw refusal.causedBy("Without batch, all of a file's rows are in memory at once.");
        }
        return all;
    }

    /** Values are made bit by bit. Runs that all began at once would each have part of what they need, and some would be refused. */
    private void awaitRoom() {
        Memory.await(
                Math.min(USUAL_GROWTH * file.content().size(), Memory.account().possible() / 4));
    }

    public void forEachRow(PlainRows.Layout layout, Optional<ZoneId> zone, Consumer<? super JsonNode> reader)
            throws IOException {
        switch (format()) {
            case SHEET -> {
                try (InputStream content = file.content().open();
                        var sheet = new Upload(content)) {
                    PlainRows.read(sheet, hints, layout, zone, reader);
                }
            }
            case JSON -> {
                JsonNode all = parse(decoded("application/json"), "");
                if (!all.isArray())
                    throw Failure.validation("Its JSON is no list, so it has no rows. Read it as json.");
                for (int i = 0; i < all.size(); i++) reader.accept(withSettings(all.get(i), layout, i + 1));
            }
            case JSON_LINES -> {
                int number = 0;
                for (Iterator<String> lines =
                                decoded("application/json").lines().iterator();
                        lines.hasNext(); ) {
                    String line = lines.next();
                    String where = "Line %d: ".formatted(++number);
                    if (!line.isBlank())
                        reader.accept(withSettings(Memory.scoped(() -> parse(line, where)), layout, number));
                }
            }
            case XML -> throw Failure.validation("XML has no rows. Read it as json.");
            case DOCUMENT -> throw Failure.validation("A document has only text. Read it as text.");
        }
    }

    /** A row of JSON, with its keys left out, renamed and typed as a sheet's columns are. */
    private JsonNode withSettings(JsonNode row, PlainRows.Layout layout, int number) {
        if (!row.isObject()
                || (hints.ignore().isEmpty()
                        && hints.columns().isEmpty()
                        && layout.types().isEmpty())) return row;
        ObjectNode values = Json.object();
        var problems = new RowProblems();
        row.forEachEntry((name, value) -> {
            if (spelled(hints.ignore(), name).isPresent()) return;
            String key = spelled(hints.columns().keySet(), name)
                    .map(hints.columns()::get)
                    .or(() -> spelled(layout.types().keySet(), name))
                    .orElse(name);
            Type type = layout.types().get(key);
            problems.attempt(
                    number,
                    key,
                    () -> values.set(
                            key,
                            type == null ? value : Property.of(key, type).accept(value, ValueType.Spelling.TEXT_TOO)));
        });
        problems.throwIfAny();
        return values;
    }

    private static Optional<String> spelled(Collection<String> names, String name) {
        return names.stream()
                .filter(one -> HeaderRow.normalized(one).equals(HeaderRow.normalized(name)))
                .findFirst();
    }

    /** @param type what it is, whatever its sender has said */
    private String decoded(String type) {
        String charset = StrictText.declaredIn(inItsEncoding().mimeType());
        return PlainText.decodeFile(file.bytes(), charset == null ? type : type + "; charset=" + charset, "It");
    }

    private static JsonNode parse(String json, String where) {
        try {
            return Json.parse(json);
        } catch (Failure failure) {
            throw failure.code().equals(Failure.MALFORMED) ? Failure.validation(where + failure.getMessage()) : failure;
        }
    }
}
