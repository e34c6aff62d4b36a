package dev.sluice.data.text;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IOFunction;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.text.PDFTextStripper;
import org.apache.pdfbox.text.TextPosition;

/** A PDF's text. */
public final class Pdf {
    private static final int PAGE_LIMIT = 100;
    /** Several times what a hundred dense pages hold. */
    private static final int MAX_CHARACTERS = 2_000_000;

    /** A page's characters are held with their positions until it has been read. */
    private static final int BYTES_PER_CHARACTER = 250;

    static {
        PdfStreams.count();
    }

    private Pdf() {}

    /** Throws unless a model can be given this. Gives its text if that is wanted, and otherwise nothing. */
    public static String check(byte[] content, boolean textWanted) {
        return opened(content, document -> {
            if (document.getNumberOfPages() >= PAGE_LIMIT) {
                throw Failure.limit("This PDF has %d pages, and the limit is under %d pages."
                        .formatted(document.getNumberOfPages(), PAGE_LIMIT));
            }
            return textWanted
                    ? String.join("", new Bounded(MAX_CHARACTERS).pagesOf(document))
                            .strip()
                    : "";
        });
    }

    static List<String> pages(byte[] content, int mostCharacters) {
        return opened(content, new Bounded(mostCharacters)::pagesOf);
    }

    private static <T> T opened(byte[] content, IOFunction<PDDocument, T> work) {
        // Its objects take about as much again.
        Memory.take(content.length);
        try (PDDocument document = Loader.loadPDF(content)) {
            return work.apply(document);
        } catch (InvalidPasswordException _) {
            throw Failure.validation("This PDF needs a password, so it can't be opened.");
        } catch (IOException | IllegalArgumentException | StackOverflowError _) {
            throw Failure.validation("This PDF is damaged, so it can't be opened.");
        }
    }

    /** A small file can draw one piece of text without end. */
    private static final class Bounded extends PDFTextStripper {
        private final StringWriter text = new StringWriter();
        private final List<String> pages = new ArrayList<>();
        private final int most;
        private int characters;

        Bounded(int most) {
            this.most = most;
            // By position, so that a table's cells stay in their rows.
            setSortByPosition(true);
            setLineSeparator("\n");
            setPageEnd("\n");
        }

        List<String> pagesOf(PDDocument document) throws IOException {
            writeText(document, text);
            return pages;
        }

        @Override
        public void processPage(org.apache.pdfbox.pdmodel.PDPage page) throws IOException {
            int before = characters;
            try (var _ = Memory.scope()) {
                super.processPage(page);
            }
            Memory.take(4L * (characters - before));
        }

        /** Not called for a page with nothing on it. */
        @Override
        protected void writePageEnd() throws IOException {
            super.writePageEnd();
            while (pages.size() + 1 < getCurrentPageNo()) pages.add("");
            pages.add(text.toString());
            text.getBuffer().setLength(0);
        }

        @Override
        protected void processTextPosition(TextPosition character) {
            if (++characters > most)
                throw Failure.limit(
                        "This PDF has more than the limit of %s.".formatted(Texts.count(most, "character")));
            Memory.take(BYTES_PER_CHARACTER);
            super.processTextPosition(character);
        }
    }
}
