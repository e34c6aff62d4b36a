package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.OfficeFiles;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.dhatim.fastexcel.Workbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ReadFileTest {
    private static final String FILES = App.objectClass("{file: true}");
    private static final Map<String, TestFlow> FLOWS = new ConcurrentHashMap<>();

    /** The value as JSON, or else the error. */
    static String read(String name, byte[] content, String settings) {
        TestFlow flow = FLOWS.computeIfAbsent(
                settings,
                _ -> App.flow(
                        "{variables: [{name: 'out', type: 'json'}], dataSources: [{name: 's', class: '%s', input: true}], nodes: [{id: 'r', type: 'readFile', dataSource: 's', into: 'out', %s}]}",
                        FILES, settings));
        JsonNode run = flow.run(
                ADMIN,
                "{s: [%s]}".formatted(ADMIN.upload(FILES, name, content).ok().path("id")));
        return run.path("error").isObject()
                ? run.at("/error/code").stringValue() + ": "
                        + run.at("/error/message").stringValue()
                : Json.text(run.at("/result/out"));
    }

    private static String read(String name, String content, String settings) {
        return read(name, content.translateEscapes().getBytes(UTF_8), settings);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "zip,name\\n0150,\"Berg, Å\"\\n7,",
                "\uFEFFzip;name\\r\\n0150;Berg, Å\\r\\n7;\\r\\n",
                "zip\\tname\\n\\n0150\\tBerg, Å\\n\\n7\\t\\n\\n",
                "sep=|\\nzip|name\\n0150|Berg, Å\\n7|",
                "Members, May 2026\\n\\n zip ; name \\n0150;Berg, Å\\n7;",
                "Members,,\\n,,\\nzip,name,\\n0150,\"Berg, Å\",\\nzip,name,\\n7,,"
            })
    void csvAsPeopleSaveItGivesTheSameRows(String csv) {
        assertThat(read("a.csv", csv, "as: 'rows'"))
                .isEqualTo(json("[{zip: '0150', name: 'Berg, Å'}, {zip: '7', name: null}]")
                        .toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a\\n1,5\\n2,5                         | as: 'rows'                                  | [{a: '1,5'}, {a: '2,5'}]
            ,n\\n0,x                             | as: 'rows'                                  | [{A: '0', n: 'x'}]
            a,b                                 | as: 'rows'                                  | []
            Date:,today\\na,b,c,d\\n1,2,3,4       | as: 'json'                                  | [{a: '1', b: '2', c: '3', d: '4'}]
            1,2\\n3,4                            | as: 'rows', header: 0                       | [{A: '1', B: '2'}, {A: '3', B: '4'}]
            x,y\\na,b\\n1,2\\nTotal,2             | as: 'rows', header: 2, footer: 1            | [{a: '1', b: '2'}]
            ,n\\n0,x                             | as: 'rows', ignore: ['a']                   | [{n: 'x'}]
            [{"Pin":1,"A b":"7","c":2}]         | as: 'rows', ignore: ['pin'], types: {ab: 'integer'}, columns: {c: 'd'} | [{ab: 7, d: 2}]
            A B;Due;x\\n1.234,5;24/12/2026;1     | as: 'rows', types: {ab: 'decimal', due: 'date'}, ignore: ['X'] | [{ab: 1234.5, due: '2026-12-24'}]
            zip;sum;on\\n0150;1,234;03/04/2026   | as: 'rows', decimal: 'comma', dates: 'dmy', columns: {ON: 'day'} | [{zip: '0150', sum: 1.234, day: '2026-04-03'}]
            [{"a":9007199254740993}]            | as: 'rows'                                  | [{a: 9007199254740993}]
            ﻿{"a":0.10}                          | as: 'json'                                  | {a: 0.10}
            <a n="1"><b>0150</b><x:c xmlns:x="u"><![CDATA[<]]>&amp;</x:c><d/><d>2</d></a> | as: 'json', lists: ['b'] | {a: {'@n': '1', b: ['0150'], 'x:c': '<&', d: ['', '2']}}
            Two\\nlines                          | as: 'text'                                  | "Two\\nlines"
            """)
    void reads(String content, String settings, String expected) {
        assertThat(read("a.txt", content, settings)).isEqualTo(json(expected).toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a,b\\n1,2,3\\n4,5           | as: 'rows'                        | Row 2, column 3: "3" has no header above it.
            a,b\\n1,2,3,4               | as: 'rows'                        | Say which row is the header with header
            a,a\\n1,2                   | as: 'rows'                        | Row 1 has two columns called "a".
            1,2\\n3,4                   | as: 'rows'                        | Row 1 has only numbers
            a,b\\nx,1\\nTotal,1         | as: 'rows'                        | To leave it out say footer=1
            a,b\\n1,2\\n"3,4            | as: 'rows'                        | has a quote that is not closed
            on\\n03/04/2026             | as: 'rows', types: {on: 'date'}   | Row 2, column on: 03/04/2026 can be 2026-04-03 or 2026-03-04. Say which with dates=dmy
            on\\nsoon                   | as: 'rows', types: {on: 'date'}   | Row 2, column on:
            a\\nx                       | as: 'rows', types: {on: 'date'}   | Row 1 has no column "on".
            ~~                         | as: 'rows'                        | The file is empty
            {"a":                      | as: 'json'                        | a.txt:
            <a/>                       | as: 'rows'                        | XML has no rows. Read it as json.
            <a><b></a>                 | as: 'json'                        | This is not XML at line 1
            <!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a> | as: 'json'          | entity
            """)
    void saysWhyItCannot(String content, String settings, String cause) {
        assertThat(read("a.txt", content, settings))
                .startsWith("validation: a.txt: ")
                .contains(cause);
    }

    @Test
    void anotherEncodingIsDeclaredOrHinted() {
        byte[] csv = "name\nÅse".getBytes(ISO_8859_1);
        assertThat(read("a.csv", csv, "as: 'rows'")).contains("encoding=windows-1252");
        assertThat(read("a.csv", csv, "as: 'rows', encoding: 'windows-1252'")).isEqualTo("[{\"name\":\"Åse\"}]");
        assertThat(read("a.csv", "name\nÅse", "as: 'rows', encoding: 'windows-1252'"))
                .isEqualTo("[{\"name\":\"Åse\"}]");
        assertThat(read("a.csv", "name\nÅse", "encoding: 'windows-1252'")).isEqualTo("\"name\\nÅse\"");
        assertThat(read("a.csv", csv, "encoding: 'windows-1252'")).isEqualTo("\"name\\nÅse\"");
        assertThat(read("a", "<?xml version='1.0' encoding='ISO-8859-1'?><a>Å</a>".getBytes(ISO_8859_1), "as: 'json'"))
                .isEqualTo("{\"a\":\"Å\"}");
        assertThat(read("a.jsonl", "{\"a\":1}\\n\\n{\"a\":2}", "as: 'rows'")).isEqualTo("[{\"a\":1},{\"a\":2}]");
    }

    @Test
    void aWorkbooksCellsKeepTheirTypesAndItsSheetIsChosen() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var workbook = new Workbook(bytes, "Test", null)) {
            var sheet = workbook.newWorksheet("Orders");
            sheet.value(0, 0, "Orders in May");
            List<String> names = List.of("zip", "n", "paid", "due");
            for (int i = 0; i < names.size(); i++) sheet.value(2, i, names.get(i));
            sheet.value(3, 0, 150);
            sheet.style(3, 0).format("0000").set();
            sheet.value(3, 1, 0.1 + 0.2);
            sheet.value(3, 2, true);
            sheet.value(3, 3, LocalDate.of(2026, 5, 17));
            sheet.style(3, 3).format("dd.mm.yyyy").set();
            workbook.newWorksheet("Notes").value(0, 0, "None");
        }
        assertThat(read("a.xlsx", bytes.toByteArray(), "as: 'rows'"))
                .contains("Several sheets have rows: Orders, Notes.");
        assertThat(read("a.xlsx", bytes.toByteArray(), "as: 'rows', sheet: 'orders'"))
                .isEqualTo(json("[{zip: '0150', n: 0.3, paid: true, due: '2026-05-17'}]")
                        .toString());
    }

    @Test
    void aDocumentGivesItsTextAndAScanSaysThatItHasNone() throws IOException {
        byte[] invoice = Files.readAllBytes(Path.of("examples/invoices/cups.pdf"));
        assertThat(read("a.pdf", invoice, "as: 'text'")).contains("Sample Paper Cups");
        assertThat(read("a.pdf", invoice, "as: 'rows'")).endsWith("Read it as text.");
        assertThat(read(
                        "a.docx",
                        OfficeFiles.docx(OfficeFiles.paragraph("Dear Ada")).bytes(),
                        "as: 'text'"))
                .contains("Dear Ada");
        var scan = new ByteArrayOutputStream();
        try (var document = new PDDocument()) {
            document.addPage(new PDPage());
            document.save(scan);
        }
        assertThat(read("a.pdf", scan.toByteArray(), "as: 'text'")).contains("may be a scan");
    }

    @Test
    void aLoopReadsEachFileAndAReplayNoticesOtherSettings() {
        String action = """
                {variables: [{name: 'out', type: 'json'}, {name: 'all', type: 'string', default: ''}], dataSources: [{name: 's', class: '%s'}], nodes: [
                 {id: 'a', type: 'createFile', dataSource: 's', name: 'a.txt', content: 'A'}, {id: 'b', type: 'createFile', dataSource: 's', name: 'b.txt', content: 'B'},
                 {id: 'l', type: 'forEach', items: '{{ s }}', as: 'one', nodes: [{id: 'r', type: 'readFile', dataSource: 's', into: 'out', %s},
                   {id: 'v', type: 'setVariable', variable: 'all', value: '{{ all }}{{ out }}'}]}]}""";
        assertThat(App.flow(action, FILES, "as: 'text'").error())
                .isEqualTo("validation: This takes one file, and s has 2. Say which with file.");
        TestFlow flow = App.flow(action, FILES, "file: '{{ one }}'");
        FinishedRun run = FinishedRun.rehearsalOf(flow);
        assertThat(run.run().at("/result/all").stringValue()).isEqualTo("AB");
        flow.edit("nodes/2/nodes/0/as", Json.of("rows"));
        assertThat(run.replay("draft").at("/difference/node").stringValue()).isEqualTo("r");
    }
}
