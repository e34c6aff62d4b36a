package dev.sluice.data.sheet;

import dev.sluice.data.text.Cell;
import dev.sluice.value.Failure;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** One way to read a file as rows: a sheet of a workbook, or CSV with one separator. It can be read any number of times. */
interface Sheet {
    /** @param number as a spreadsheet program shows it */
    record Line(long number, List<Cell> cells) {
        Cell at(int column) {
            return column < cells.size() ? cells.get(column) : Cell.EMPTY;
        }

        boolean isBlank() {
            return cells.stream().allMatch(cell -> cell.text().isBlank());
        }
    }

    /** A workbook's name for it; empty for CSV. */
    String name();

    /** True where commas separate the cells, so that 1.234 has a decimal point. */
    boolean usesDecimalPoint();

    /** Why a cell is {@code BROKEN}, which its text says. */
    default Failure refusal(String message) {
        return Failure.validation(message);
    }

    /** The caller closes it. */
    Stream<Line> lines() throws IOException;
}
