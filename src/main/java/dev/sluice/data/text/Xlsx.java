package dev.sluice.data.text;

import dev.sluice.data.text.OfficeFile.Part;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A workbook's text: for each sheet its name, its rows as a table, its comments and what is drawn on it. */
final class Xlsx {
    private static final Pattern ADDRESS = Pattern.compile("([A-Z]{1,3})\\d+");
    private static final Pattern INDEX = Pattern.compile("\\d{1,9}");

    /** In a header or a footer: a font, a size, a colour, or a letter for a place or for the page's number. */
    private static final Pattern CODE = Pattern.compile("&(\"[^\"]{0,200}\"|\\d+|K.{6}|.)");

    private final List<String> strings = new ArrayList<>();
    private final List<CellFormat> formats = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();
    private final OfficeMarkup markup;
    private final boolean isFrom1904;
    private final int most;

    private Xlsx(Part main, Xml workbook, int most) {
        this.most = most;
        markup = new OfficeMarkup(main);
        isFrom1904 = workbook.at("workbookPr").attribute("date1904").matches("1|true");
    }

    static String text(Part main, Xml workbook, int mostCharacters) {
        var book = new Xlsx(main, workbook, mostCharacters);
        main.linked("styles").forEach(styles -> book.readFormats(styles.xml()));
        main.linked("sharedStrings").forEach(part -> part.stream("si", book::addString));
        for (Xml sheet : workbook.at("sheets").children()) {
            String state = sheet.attribute("state").matches("hidden|veryHidden") ? " (hidden)" : "";
            book.addSheet(
                    sheet.attribute("name") + state,
                    main.follow(sheet.attribute("r:id")).orElseThrow(OfficeFile::damaged));
        }
        return book.text.toString();
    }

    private void readFormats(Xml styles) {
        Map<String, String> codes = new HashMap<>();
        styles.at("numFmts")
                .all("numFmt")
                .forEach(one -> codes.put(one.attribute("numFmtId"), one.attribute("formatCode")));
        for (Xml style : styles.at("cellXfs").children())
            formats.add(new CellFormat(
                    style.number("numFmtId").orElse(0),
                    codes.getOrDefault(style.attribute("numFmtId"), ""),
                    isFrom1904));
    }

    private void addString(Xml item) {
        String string = string(item);
        Memory.take(Sizes.TEXT + Sizes.characters(string));
        strings.add(string);
    }

    private String string(Xml item) {
        return OfficeMarkup.oneLine(XlsxEscape.remove(markup.inside(item)));
    }

    private void addSheet(String name, Part sheet) {
        int start = text.length();
        add("# %s\n\n".formatted(name));
        int headed = text.length();
        Xml rest = sheet.stream("row", this::addRow);
        add("\n");
        for (Xml margin : rest.at("headerFooter").children())
            add(OfficeMarkup.marked(
                    "%s\n\n",
                    CODE.matcher(margin.text()).replaceAll(code -> code.group().equals("&&") ? "&" : " ")));
        sheet.linked("comments")
                .flatMap(comments -> comments.xml().find("comment"))
                .forEach(comment ->
                        add("[Comment on %s: %s]\n\n".formatted(comment.attribute("ref"), string(comment.at("text")))));
        sheet.linked("drawing").forEach(drawing -> add(new OfficeMarkup(drawing).inside(drawing.xml())));
        if (text.substring(headed).isBlank()) text.setLength(start);
    }

    private void addRow(Xml row) {
        int column = 0;
        int written = 0;
        for (Xml cell : row.children()) {
            Matcher address = ADDRESS.matcher(cell.attribute("r"));
            column = address.matches()
                    ? address.group(1).chars().reduce(0, (before, letter) -> before * 26 + letter - 'A' + 1)
                    : column + 1;
            String value = OfficeMarkup.inCell(value(cell));
            if (value.isEmpty()) continue;
            add("| ".repeat(Math.max(1, column - written)) + value + " ");
            written = column;
        }
        if (written > 0) add("|\n");
    }

    private String value(Xml cell) {
        String stored = cell.at("v").text().strip();
        String type = cell.attribute("t");
        if (type.equals("inlineStr")) return string(cell.at("is"));
        // A program other than a spreadsheet stores no result.
        if (stored.isEmpty())
            return type.equals("str")
                    ? ""
                    : OfficeMarkup.marked("=%s", cell.at("f").text());
        return switch (type) {
            case "s" -> {
                if (!INDEX.matcher(stored).matches() || Integer.parseInt(stored) >= strings.size())
                    throw OfficeFile.damaged();
                yield strings.get(Integer.parseInt(stored));
            }
            case "b" -> stored.matches("0|false") ? "FALSE" : "TRUE";
            case "", "n" -> format(cell).shown(stored);
            default -> OfficeMarkup.oneLine(stored);
        };
    }

    private CellFormat format(Xml cell) {
        int style = cell.number("s").orElse(0);
        return style >= 0 && style < formats.size() ? formats.get(style) : new CellFormat(0, "", isFrom1904);
    }

    /** Checked as it grows, as any number of cells can show one long text. */
    private void add(String more) {
        if (text.length() + more.length() > most) throw PlainText.tooLong(most);
        // The builder doubles, and is copied.
        Memory.take(8L * more.length());
        text.append(more);
    }
}
