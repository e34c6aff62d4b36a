package dev.sluice.data.text;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** A text file's text. */
public final class PlainText {
    private PlainText() {}

    /** Throws if it is no text. */
    public static String of(FileContent file) {
        // Its bytes twice more, and two bytes for a character.
        Memory.take(4 * file.content().size());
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
