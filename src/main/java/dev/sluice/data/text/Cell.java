package dev.sluice.data.text;

/**
 * A cell of a table.
 *
 * @param type what a workbook knows about the value. In CSV, everything is text
 */
public record Cell(String text, CellType type) {
    public static final Cell EMPTY = new Cell("", CellType.TEXT);

    public enum CellType {
        TEXT,
        /** Spelled with a point and no grouping. */
        NUMBER,
        /** Spelled as ISO 8601, without a zone. */
        DATE,
        /** Spelled true or false. */
        BOOLEAN,
        /** The text says what is wrong with it. */
        BROKEN
    }

    public boolean isEmpty() {
        return text.isEmpty();
    }
}
