package dev.sluice.batch;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestFlow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class BatchSheetTest {
    private static final String CUSTOMERS =
            App.objectClass("{properties: [{name: 'name', type: 'string', unique: true}]}", "{name: 'Ada Lovelace'}");
    private static final String ADA = ADMIN.objects(CUSTOMERS).at("/0/id").stringValue();

    private final TestFlow flow = App.flow("""
{params: [{name: 'id', type: 'integer', required: true}, {name: 'due', label: 'Due date', type: 'date'}, {name: 'amount', type: 'decimal', default: 1},
 {name: 'customer', type: 'reference', class: '%s'}, {name: 'note', type: 'string'}], returns: ['id', 'due', 'amount', 'customer', 'note']}""", CUSTOMERS);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,due,amount,customer\n7,2031-03-24,1234.5,Ada Lovelace\n8,,,\n",
                "\uFEFFOpen invoices\r\n\r\nID;Due Date;AMOUNT;Customer\r\n7;24.03.2031;1.234,5;ada  lovelace\r\n;;;\r\n8;;;\r\n",
                "customer\tamount\tdue_date\tid\nAda Lovelace\t1,234.5\t3/24/2031\t7\n\t\t\t8"
            })
    void aSheetGivesTheSameParamsHoweverItIsWritten(String csv) {
        TestBatch batch = TestBatch.ofSheet(ADMIN, flow, "?params=" + Client.encoded(json("{note: 'same'}")), csv)
                .atRest();

        assertThat(batch.rows().valueStream().map(row -> row.get("result")))
                .containsExactly(
                        json("{id: 7, due: '2031-03-24', amount: 1234.5, customer: '%s', note: 'same'}", ADA),
                        json("{id: 8, due: null, amount: 1, customer: null, note: 'same'}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
id,due/1,2031-01-01/x,2031-01-01 | Row 3, column id
id,note/1,a/,b                   | Row 3, column id: id is required
id,due/1,03-04-2031              | dates=dmy
id,customer/1,Grace              | Row 2, column customer: There is no
id,customer/1,01900000-0000-7000-8000-000000000000 | Row 2, column customer: There is no
id,colour/1,red                  | main has no such param
note/a                           | Row 1 has no column id
id,note                          | no rows under its header
""")
    void aWrongSheetIsRefusedBeforeAnyRowRuns(String lines, String message) {
        assertThat(TestBatch.sendSheet(ADMIN, flow, "", lines.replace('/', '\n'))
                        .refused(422))
                .contains(message);
        assertThat(each(ADMIN.items("batches"), "flow")).doesNotContain(flow.name());
    }

    @Test
    void aParamHasAColumnOrOneValueAndABatchOnlySoManyRows() {
        assertThat(TestBatch.sendSheet(ADMIN, flow, "?params=" + Client.encoded(json("{id: 1}")), "id\n2")
                        .refused(422))
                .contains("id comes from each row");
        assertThat(TestBatch.sendSheet(ADMIN, flow, "", "id" + "\n1".repeat(NewBatch.MAX_ROWS + 1))
                        .refused(422))
                .contains("at most 100,000 rows");
    }

    @Test
    void theResultsHaveEveryColumnOfTheSheetAndNoFormula() {
        TestBatch batch = TestBatch.ofSheet(
                        ADMIN,
                        flow,
                        "?ignore=@Desk&columns=" + Client.encoded(json("{No: 'id'}")),
                        "No,@Desk,note,customer\n7,north,=1+1,Ada Lovelace\n")
                .atRest();

        assertThat(ADMIN.get(batch.path() + "/export").text().lines())
                .containsExactly(
                        "\uFEFFNo,'@Desk,note,customer,result.id,result.due,result.amount,result.customer,result.note,row.number,row.status,row.changes,row.error",
                        "7,north,'=1+1,Ada Lovelace,7,,1,%s,'=1+1,2,succeeded,0,".formatted(ADA));

        // The workbook is read back as the sheet of another batch.
        TestFlow reading = App.flow("{params: [{name: 'note', type: 'string'}, {name: 'no', type: 'integer'}]}");
        JsonNode preview = ADMIN.post(
                        TestBatch.startOf(reading) + "/sheet/preview",
                        ADMIN.get(batch.path() + "/export?format=xlsx")
                                .response()
                                .body())
                .ok();
        assertThat(each(preview.path("columns"), "sample"))
                .startsWith("7", "north", "=1+1", "Ada Lovelace")
                .contains("succeeded");
    }

    @Test
    void rowsComeInPages() {
        TestBatch batch = TestBatch.ofSheet(ADMIN, flow, "?atOnce=32", "id" + "\n1".repeat(101))
                .atRest();

        assertThat(each(ADMIN.items(batch.path() + "/rows?limit=40"), "number"))
                .hasSize(101)
                .doesNotHaveDuplicates()
                .startsWith("2", "3")
                .endsWith("102");
        assertThat(ADMIN.get(batch.path() + "/export").text().lines()).hasSize(102);
    }
}
