package dev.sluice.data.text;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.FileContent;
import dev.sluice.value.DeclaredCharset;
import dev.sluice.value.Failure;
import dev.sluice.value.StrictText;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A file's text, whole or not at all. Its first bytes tell its format, as its name and its type may be wrong. */
public final class PlainText {
    /** What a model is given of one document. Several times what a hundred dense pages hold. */
    static final int MAX_FOR_MODEL = 2_000_000;

    private PlainText() {}

    /** That of a text file, or of a Word, Excel or PowerPoint file. Throws for any other. */
    public static String of(FileContent file) {
        byte[] bytes = file.bytes();
        return ofOffice(bytes).orElseGet(() -> decoded(file, bytes));
    }

    /** For a flow: that of any file, with an empty line between its pages. */
    public static String whole(FileContent file, int mostCharacters) {
        FileContent loaded = file.loaded();
        List<String> pages = pages(loaded, mostCharacters);
        if (Pdf.is(file.mimeType(), loaded.bytes()) && pages.stream().allMatch(String::isBlank))
            throw Failure.validation(
                    "This PDF has no text in it, and may be a scan. An agent whose model takes PDFs can read one.");
        if (pages.size() == 1) return pages.getFirst();
        Memory.take(2 * pages.stream().mapToLong(Sizes::characters).sum());
        return pages.stream().map(String::strip).collect(joining("\n\n"));
    }

    /** Empty if it is no Office file. */
    public static Optional<String> ofOffice(byte[] content) {
        return office(content, MAX_FOR_MODEL).map(pages -> {
            if (pages.stream().allMatch(String::isBlank)) return "(This file has no text in it.)";
            Memory.take(2 * pages.stream().mapToLong(Sizes::characters).sum());
            return IntStream.range(0, pages.size())
                    .mapToObj(i -> (pages.size() > 1 ? "[Page %d]\n".formatted(i + 1) : "")
                            + pages.get(i).strip().replaceAll("\n{3,}", "\n\n"))
                    .collect(joining("\n\n"));
        });
    }

    /** What a person would read of it. A format without pages has one. */
    static List<String> pages(FileContent file, int mostCharacters) {
        byte[] bytes = file.bytes();
        if (Pdf.is(file.mimeType(), bytes)) return Pdf.pages(bytes, mostCharacters);
        return office(bytes, mostCharacters)
                .orElseGet(() -> within(
                        mostCharacters,
                        List.of(
                                file.mimeType().contains("html")
                                        ? advising(() -> PageText.of(bytes, file.mimeType(), URI.create("")))
                                        : decoded(file, bytes))));
    }

    /** The markup is let go of once the text is there. */
    private static Optional<List<String>> office(byte[] content, int mostCharacters) {
        return Memory.scoped(() -> OfficeFile.pages(content, mostCharacters))
                .map(pages -> Memory.kept(within(mostCharacters, pages)));
    }

    private static List<String> within(int mostCharacters, List<String> pages) {
        if (pages.stream().mapToLong(String::length).sum() > mostCharacters) throw tooLong(mostCharacters);
        return pages;
    }

    static Failure tooLong(int mostCharacters) {
        return Failure.limit(
                "This file has more than the limit of %s.".formatted(Texts.count(mostCharacters, "character")));
    }

    private static String decoded(FileContent file, byte[] bytes) {
        String type = file.mimeType();
        try {
            return decodeFile(bytes, type, file.name());
        } catch (Failure notText) {
            // Text in an unknown encoding has no NUL, and nearly all else has.
            if (FileContent.isText(type) || IntStream.range(0, bytes.length).allMatch(i -> bytes[i] != 0))
                throw notText;
            throw Failure.validation(
                    "%s is %s, whose text can't be read. Only PDF, Word (.docx), Excel (.xlsx), PowerPoint (.pptx) and text files can."
                            .formatted(file.name(), type));
        }
    }

    /** As {@link #decode}, for a file that whoever is told can save again. */
    public static String decodeFile(byte[] content, String contentType, String name) {
        return advising(() -> decode(content, contentType, name));
    }

    private static String advising(Supplier<String> decoding) {
        try {
            return decoding.get();
        } catch (Failure failure) {
            throw failure.code().equals(Failure.VALIDATION)
                    ? Failure.validation(failure.getMessage() + " Save it as UTF-8.")
                    : failure;
        }
    }

    /** As {@link StrictText#decode}, in the charset of its Content-Type, or else in the one that XML or HTML declares itself. */
    public static String decode(byte[] content, String contentType, String subject) {
        return StrictText.decode(Bytes.of(content), DeclaredCharset.of(Bytes.of(content), contentType), subject);
    }
}
