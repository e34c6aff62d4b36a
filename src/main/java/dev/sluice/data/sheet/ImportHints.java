package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.FileContent;
import dev.sluice.value.Charsets;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.StrictText;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a caller says where a file can be read in more than one way. Each is null or empty until it is needed. */
public record ImportHints(
        @Help("Whether 03/04/2001 has the day or the month first.") @Nullable
        Dates dates,

        @Help("Whether 1,234 and 1.234 have a decimal point or a decimal comma.") @Nullable
        Decimal decimal,

        @Help("For CSV that is not UTF-8, such as windows-1252.") @Nullable
        String encoding,

        @Help("For times that name no zone, such as Europe/Oslo. Left out, it is yours or the installation's.")
        @Nullable
        String timeZone,

        @Help("For a workbook with several sheets that fit.") @Nullable
        String sheet,

        @Help("How many rows at the end to leave out, such as a total.") @Range @Nullable
        Integer footer,

        @Help("Columns to leave out.") List<String> ignore,

        @Help("For a column that is called something else, its property.")
        Map<String, String> columns,

        @Help(
                "For a reference, the unique property of its class that the cells have, or id. Left out, it is whichever they fit.")
        Map<String, String> matchBy,

        @Help("A unique property. A row whose value is taken updates the object that has it.") @Nullable
        String upsertBy) {
    public enum Dates {
        DMY,
        MDY;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public enum Decimal {
        POINT,
        COMMA;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A refusal that a hint would mend. A screen shows that hint's control, and a program is told the advice. */
    static Failure needed(Problem.Code hint, String message, String apiAdvice) {
        return new Failure(Failure.VALIDATION, List.of(new Problem("", message, hint, apiAdvice)));
    }

    /** With the encoding of this one file. A flow's hints serve every file that comes, and only some of those are not UTF-8. */
    ImportHints forFile(FileContent file) {
        String own = Optional.ofNullable(encoding)
                .map(Texts::charset)
                .or(() -> Optional.ofNullable(StrictText.declaredIn(file.mimeType()))
                        .flatMap(Charsets::named))
                .map(charset -> Charsets.isReallyUtf8(charset, file.content()) ? UTF_8 : charset)
                .map(Charset::name)
                .orElse(null);
        return new ImportHints(dates, decimal, own, timeZone, sheet, footer, ignore, columns, matchBy, upsertBy);
    }

    Optional<ZoneId> zone() {
        return Optional.ofNullable(timeZone).map(Texts::zone);
    }
}
