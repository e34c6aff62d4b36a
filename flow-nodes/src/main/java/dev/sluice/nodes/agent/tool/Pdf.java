package dev.sluice.nodes.agent.tool;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.io.IOException;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.text.PDFTextStripper;
import org.apache.pdfbox.text.TextPosition;

/** Looks into a PDF before a model gets it. */
final class Pdf {
    private static final int PAGE_LIMIT = 100;
    /** Several times what a hundred dense pages hold. */
    private static final int MAX_CHARACTERS = 2_000_000;

    private Pdf() {}

    /** Throws unless a model can be given this. Gives its text if that is wanted, and otherwise nothing. */
    static String check(byte[] content, boolean textWanted) {
        try (PDDocument document = Loader.loadPDF(content)) {
            if (document.getNumberOfPages() >= PAGE_LIMIT) {
                throw Failure.limit("This PDF has %d pages, and the limit is under %d pages."
                        .formatted(document.getNumberOfPages(), PAGE_LIMIT));
            }
            return textWanted ? new Bounded().getText(document).strip() : "";
        } catch (InvalidPasswordException _) {
            throw Failure.validation("This PDF needs a password, so it can't be opened.");
        } catch (IOException | IllegalArgumentException | StackOverflowError _) {
            throw Failure.validation("This PDF is damaged, so it can't be opened.");
        }
    }

    /** A small file can draw one piece of text without end. */
    private static final class Bounded extends PDFTextStripper {
        private int characters;

        Bounded() {
            // By position, so that a table's cells stay in their rows.
            setSortByPosition(true);
            setLineSeparator("\n");
            setPageEnd("\n");
        }

        @Override
        protected void processTextPosition(TextPosition character) {
            if (++characters > MAX_CHARACTERS)
                throw Failure.limit(
                        "This PDF has more than the limit of %s.".formatted(Texts.count(MAX_CHARACTERS, "character")));
            super.processTextPosition(character);
        }
    }
}
