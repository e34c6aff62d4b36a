package dev.sluice.data.sheet;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.OfficeFiles;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ImportTest {
    private static final String CLEAN = "0150 | Ås; Kari | 1234.50 | 1990-12-31";

    private final String people = App.objectClass("""
            {properties: [{name: 'zip', type: 'string', unique: true}, {name: 'fullName', type: 'string'}, {name: 'balance', type: 'decimal', scale: 2}, {name: 'born', type: 'date'},
              {name: 'seen', type: 'datetime'}, {name: 'count', type: 'integer'}, {name: 'active', type: 'boolean'}, {name: 'plan', type: 'enum', values: ['home', 'cafe']},
              {name: 'tags', type: 'string', list: true}]}""");

    private Client.Answer send(String query, byte[] file) {
        return ADMIN.send("POST", "classes/" + people + "/import" + query, file, "Content-Type", "text/csv");
    }

    private Client.Answer send(String query, String text) {
        return send(query, text.translateEscapes().getBytes(UTF_8));
    }

    private List<String> rows() {
        return ADMIN.objects(people)
                .valueStream()
                .map(row -> row.asObject()
                        .without(List.of("id", "createdAt", "updatedAt", "createdBy", "updatedBy"))
                        .valueStream()
                        .filter(value -> !value.isNull())
                        .map(Json::spliced)
                        .collect(joining(" | ")))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "zip,fullName,balance,born\n0150,\"Ås; Kari\",1234.5,1990-12-31\n",
                "\uFEFFZIP;Full Name;Balance;Born\r\n0150;\"Ås; Kari\";1.234,5;31.12.1990\r\n;;;\r\n",
                "Customers, 2026\n\nzip\tfull_name\tbalance\tborn\t\n0150\tÅs; Kari\t1\u00a0234,50 €\t12/31/1990\t\n\n",
                "sep=,\nborn, balance, zip, fullname\r\"Dec 31, 1990\", \"$1,234.50\", 0150, Ås; Kari",
            })
    void aFileAsItWasSavedReadsLikeACleanOne(String text) {
        assertThat(send("", text).ok()).isEqualTo(json("{imported: 1, created: 1, updated: 0}"));
        assertThat(rows()).containsExactly(CLEAN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
                                  | born\\n03/04/2001\\n25/04/2001               | 2001-04-03
            ?dates=mdy            | born\\n03/04/2001                            | 2001-03-04
                                  | born\\n3-Apr-2001                            | 2001-04-03
                                  | zip;balance\\n;1.234\\n;0,5                  | 1234.00
                                  | zip,balance\\n,1.234                         | 1.23
            ?decimal=comma        | zip;balance\\n;1,234                         | 1.23
                                  | balance\\n(12.50)                            | -12.50
                                  | zip,count\\n,"1,234"                         | 1234
                                  | seen\\n2027-03-28 9:00 PM +02:00             | 2027-03-28T19:00:00Z
            ?timeZone=Europe/Oslo | seen\\n28.03.2027 09:00                      | 2027-03-28T07:00:00Z
                                  | active,plan,tags\\nYES,Cafe,"a, b"           | ~true | cafe | ["a","b"]~
            ?footer=1             | zip,count\\n1,2\\nTotal,2                    | ~1 | 2~
            ?ignore=notes         | zip,Notes\\n1,whatever                       | 1
            """)
    void reads(String query, String text, String first) {
        send(query == null ? "" : query, text).ok();
        assertThat(rows()).first().isEqualTo(first);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            Title\\n\\nzip,balance\\n1,1\\n2,plenty  | Row 5, column balance: balance must be a number
            born\\n03/04/2001                        | Row 2, column born: 03/04/2001 can be 2001-04-03 or 2001-03-04
            born\\n13/04/2001\\n04/13/2001\\n1/2/2001 | Row 4, column born
            born\\n31.12.90                          | century
            born\\n30.02.1990                        | must be a date
            zip;balance\\n1;1.234                    | Row 2, column balance: 1.234 can be 1.234 or 1234
            count\\n1.2E+15                          | lost digits
            seen\\n2027-03-28 09:00                  | no zone
            zip,colour\\n1,red                       | Row 1, column "colour"
            zip,ZIP\\n1,2                            | An earlier column
            zip,fullName\\n1,Ås, Kari                | Row 2, column 3
            zip,fullName\\n1,a\\n2,"open             | The row after row 2 has a quote
            zip,count\\n1,2\\nTotal,2                | Row 3, the last, looks like a total
            zip,count\\n1,2\\nPrinted today          | footer=1
            a,b\\n1,2                                | No row near the top
            """)
    void refuses(String text, String message) {
        assertThat(send("", text).refused(422)).contains(message);
        assertThat(rows()).isEmpty();
    }

    @Test
    void aClashFarDownIsNamedAndNothingIsKept() {
        String rows = IntStream.range(0, 4_500)
                .mapToObj(n -> String.valueOf(n == 4_321 ? 7 : n))
                .collect(joining("\n"));
        assertThat(send("", "zip\n" + rows).refused(409)).contains("Row 4323, column zip");
        assertThat(rows()).isEmpty();
    }

    @Test
    void anotherEncodingIsReadOnlyWhenItIsNamed() {
        byte[] file = "zip,fullName\n1,Ås".getBytes(Charset.forName("windows-1252"));
        assertThat(send("", file).refused(422)).contains("Row 2, column fullName", "encoding=");
        send("?encoding=windows-1252", file).ok();
        send("", "zip\tfullName\r\n2\tÅs".getBytes(StandardCharsets.UTF_16)).ok();
        assertThat(rows()).containsExactly("1 | Ås", "2 | Ås");
    }

    @Test
    void aBundleFromAWindowsEditorApplies() {
        String bundle =
                "{\r\n\"format\": 1, \"classes\": [{\"name\": \"%s\"}]\r\n}".formatted(Documents.unique("Kjøp"));
        ADMIN.post("apply", ("\uFEFF" + bundle).getBytes(UTF_8)).ok();
        ADMIN.post("apply", ("\uFEFF" + bundle).getBytes(StandardCharsets.UTF_16LE))
                .ok();
        byte[] ansi = bundle.getBytes(Charset.forName("windows-1252"));
        assertThat(ADMIN.post("apply", ansi).refused(400)).contains("line 2", "encoding=");
        ADMIN.post("apply?encoding=windows-1252", ansi).ok();
    }

    private static byte[] workbook(String... sheets) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var workbook = new Workbook(bytes, "Test", "1.0")) {
            workbook.newWorksheet("About").value(0, 0, "Our customers");
            for (String name : sheets) {
                Worksheet sheet = workbook.newWorksheet(name);
                sheet.value(0, 0, "Customers 2026");
                List<String> header = List.of("Zip", "Full name", "Balance", "Born");
                IntStream.range(0, header.size()).forEach(column -> sheet.value(2, column + 1, header.get(column)));
                sheet.value(4, 1, 150);
                sheet.style(4, 1).format("0000").set();
                sheet.value(4, 2, "Ås; Kari");
                sheet.value(4, 3, new BigDecimal("1234.4999999999998"));
                sheet.value(4, 4, LocalDate.of(1990, 12, 31));
                sheet.style(4, 4).format("dd/mm/yyyy").set();
            }
        }
        return bytes.toByteArray();
    }

    @Test
    void aWorkbookReadsAsItIsShown() throws IOException {
        send("", workbook("Customers")).ok();
        assertThat(rows()).containsExactly(CLEAN);
    }

    @Test
    void aWorkbookNeedsNoStyles() {
        send(
                        "",
                        OfficeFiles.xlsx(
                                        "<row r='1'><c t='inlineStr'><is><t>count</t></is></c></row><row r='2'><c s='0'><v>41</v></c></row>")
                                .bytes())
                .ok();
        assertThat(rows()).containsExactly("41");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            <c t='e'><f>1/0</f><v>#DIV/0!</v></c> | has the error #DIV/0!
            <c s='x'><v>1</v></c>                 | Save it again
            <c r='ZZZZZZ2'><v>1</v></c>           | beyond the last column
            """)
    void aCellThatCannotBeReadIsRefused(String cell, String cause) {
        String rows =
                "<row r='1'><c r='A1' t='inlineStr'><is><t>fullName</t></is></c><c r='AAA1'/></row><row r='2'>%s</row>"
                        .formatted(cell);
        assertThat(send("", OfficeFiles.xlsx(rows).bytes()).refused(422)).contains(cause);
    }

    @Test
    void utf8ThatIsLabelledAsciiIsReadAsUtf8() {
        send("?encoding=us-ascii", "fullName\nŠárka".getBytes(Texts.charset("UTF-8")))
                .ok();
        assertThat(rows()).containsExactly("Šárka");
    }

    @Test
    void latin1IsReadAsWindowsWritesIt() {
        send("?encoding=ISO-8859-1", "fullName\nŠárka".getBytes(Texts.charset("windows-1252")))
                .ok();
        assertThat(rows()).containsExactly("Šárka");
    }

    @Test
    void ofSeveralSheetsThatFitTheCallerChooses() throws IOException {
        byte[] file = workbook("2025", "2026");
        assertThat(send("", file).refused(422)).contains("2025, 2026");
        assertThat(send("", Arrays.copyOf(file, file.length / 2)).refused(422)).contains("not an xlsx workbook");
        assertThat(send("?sheet=2026", file).ok()).isEqualTo(json("{imported: 1, created: 1, updated: 0}"));
    }

    @Test
    void anExportHasNoFormulaAndImportsAgainUnchanged() {
        String definition = """
                {properties: [{name: 'text', type: 'string'}, {name: 'n', type: 'decimal'}, {name: 'state', type: 'string', default: 'new'},
                  {name: 'tags', type: 'string', list: true}, {name: 'extra', type: 'json'}, {name: 'at', type: 'datetime'}]}""";
        String first = App.objectClass(
                definition,
                "{state: null}",
                "{n: -5, extra: 'text', tags: []}",
                "{n: 1.234, extra: {a: [1]}, tags: ['a,b', '=1'], at: '2027-03-28T07:00:00.000001Z'}");
        for (String text : List.of(
                "=1+1",
                "+1",
                "-1",
                "@x",
                "\t=1",
                " =1",
                "'=1",
                "'tis",
                "'",
                "''",
                "",
                " ",
                " padded ",
                "a\r\nb",
                "a;b\t\"c\"",
                "text",
                "0150")) {
            ADMIN.post("classes/" + first + "/objects", Json.object().put("text", text))
                    .ok();
        }
        Client.Answer exported = ADMIN.get("classes/" + first + "/export");
        assertThat(exported.text().lines()).noneMatch(line -> line.matches("\"?\\s*[=+@-].*"));

        String second = App.objectClass(definition);
        ADMIN.post("classes/" + second + "/import", exported.response().body()).ok();
        Function<String, List<ObjectNode>> own = name -> ADMIN.objects(name)
                .valueStream()
                .map(row -> row.asObject().retain("text", "n", "state", "tags", "extra", "at"))
                .toList();
        assertThat(own.apply(second)).hasSize(20).isEqualTo(own.apply(first));
    }

    private static final String PLACES =
            "{properties: [{name: 'name', type: 'string'}, {name: 'city', type: 'string'}, {name: 'zip', type: 'string'}]}";

    @Test
    void twoTablesWithOtherHeadersAreRefused() {
        String places = App.objectClass(PLACES);
        for (String second : List.of("name,city,zip", "city,name")) {
            assertThat(ADMIN.post(
                                    "classes/" + places + "/import",
                                    "name,city\na,b\n%s\ne,f\n"
                                            .formatted(second)
                                            .getBytes(UTF_8))
                            .refused(422))
                    .contains("Rows 1 and 3 both name columns");
        }
    }

    @Test
    void rowsThatLookLikeABlankAHeaderOrATotalSurviveAnExport() {
        String from = App.objectClass(
                PLACES,
                "{name: ' '}",
                "{name: 'name', city: 'city', zip: 'zip'}",
                "{name: '\u3000a\u3000'}",
                "{name: 'Sum'}");
        String to = App.objectClass(PLACES);
        ADMIN.post(
                        "classes/" + to + "/import",
                        ADMIN.get("classes/" + from + "/export").response().body())
                .ok();
        assertThat(Documents.each(ADMIN.objects(to), "name")).containsExactly(" ", "name", "\u3000a\u3000", "Sum");
    }

    @Test
    void aPreviewSavesNothingAndColumnsCanBeMatched() {
        String places = App.objectClass(PLACES);
        byte[] file = "Navn;City\nKari;Oslo\n".getBytes(UTF_8);
        JsonNode preview =
                ADMIN.post("classes/" + places + "/import/preview", file).ok();
        assertThat(preview.path("columns"))
                .isEqualTo(
                        json(
                                "[{name: 'Navn', property: null, ignored: false, sample: 'Kari'}, {name: 'City', property: 'city', ignored: false, sample: 'Oslo'}]"));
        assertThat(preview.at("/problems/0/message").stringValue()).contains("Navn");

        String matched = "?columns=" + Client.encoded(json("{Navn: 'name'}"));
        assertThat(ADMIN.post("classes/" + places + "/import/preview" + matched, file)
                        .ok()
                        .path("first"))
                .isEqualTo(json("[{name: 'Kari', city: 'Oslo', zip: null}]"));
        assertThat(ADMIN.objects(places)).isEmpty();
        assertThat(ADMIN.post("classes/" + places + "/import" + matched, file).ok())
                .isEqualTo(json("{imported: 1, created: 1, updated: 0}"));
    }

    @Test
    void aWorkbooksFormatsKeepZerosGroupsAndTimes() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var workbook = new org.dhatim.fastexcel.Workbook(bytes, "test", "1.0")) {
            var sheet = workbook.newWorksheet("One");
            List<String> formats = List.of("00000\\-0000", "00000;@", "h:mm", "[h]:mm:ss");
            List<Number> values = List.of(1234567, 742, 0.395833333333333, 1.5);
            sheet.value(0, 0, "zip");
            for (int i = 0; i < formats.size(); i++) {
                sheet.value(i + 1, 0, values.get(i));
                sheet.style(i + 1, 0).format(formats.get(i)).set();
            }
        }
        String places = App.objectClass(PLACES);
        ADMIN.post("classes/" + places + "/import", bytes.toByteArray()).ok();
        assertThat(Documents.each(ADMIN.objects(places), "zip"))
                .containsExactly("00123-4567", "00742", "09:30", "36:00:00");
    }
}
