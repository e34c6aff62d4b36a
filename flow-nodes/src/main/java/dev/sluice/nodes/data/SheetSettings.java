package dev.sluice.nodes.data;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.RowRange;
import dev.sluice.flow.Scope;
import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the nodes that read a file's rows. Most are an import's hints. */
interface SheetSettings {
    String SHEET = "For a workbook with several sheets.";
    String ENCODING = "For a file that is not UTF-8 and doesn't say so, such as windows-1252.";
    String DATES = "Whether 03/04/2001 has the day or the month first.";
    String DECIMAL = "Whether 1,234 and 1.234 have a decimal point or a decimal comma.";
    String TIME_ZONE = "For times that name no zone. Left out, it is the caller's or the installation's.";
    String FOOTER = "How many rows at the end to leave out, such as a total.";
    String OFFSET = "How many rows to skip. With limit, a long file is taken in parts.";

    @Nullable
    Binding<String> sheet();

    @Nullable
    Binding<String> encoding();

    @Nullable
    Binding<ImportHints.Dates> dates();

    @Nullable
    Binding<ImportHints.Decimal> decimal();

    @Nullable
    Binding<String> timeZone();

    @Nullable
    Binding<Integer> footer();

    List<String> ignore();

    Map<String, String> columns();

    Binding<Integer> offset();

    @Nullable
    Binding<Integer> limit();

    default ImportHints hints(Scope scope, Map<String, String> matchBy) {
        return new ImportHints(
                scope.resolveIfSet(dates()),
                scope.resolveIfSet(decimal()),
                scope.resolveIfSet(encoding()),
                scope.resolveIfSet(timeZone()),
                scope.resolveIfSet(sheet()),
                scope.resolveIfSet(footer()),
                ignore(),
                columns(),
                matchBy,
                null);
    }

    default RowRange range(Scope scope) {
        return new RowRange(
                scope.resolve(offset()), requireNonNullElse(scope.resolveIfSet(limit()), Integer.MAX_VALUE));
    }
}
