package dev.sluice.chat;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.flow.ResultTable;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.TestChat;
import dev.sluice.value.Json;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ResultTableTest {
    private static final String SALES = App.objectClass(
            "{properties: [{name: 'region', type: 'string'}, {name: 'amount', type: 'decimal'}, {name: 'note', type: 'string'}]}",
            "{region: 'North', amount: 12345678901234567890.25, note: 'MARKER'}",
            "{region: 'South'}");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void thePersonGetsOnlyAResultThatIsShownAndAllOfIt(boolean incognito) {
        FakeModel model = FakeModel.that(
                calls(
                        "run_sql", "{query: 'select note from %s'}".formatted(SALES),
                        "run_sql", "{query: 'select MARKER from %s', show: 'table'}".formatted(SALES),
                        "run_sql",
                                "{query: 'select region, amount from %s order by 1', show: 'bar', title: 'Sales'}"
                                        .formatted(SALES)),
                says("There it is."));
        TestChat.Conversation talk = TestChat.of(
                        model,
                        "{}",
                        "{limits: {maxConsecutiveFailures: 5}, tools: [{type: 'sql', classes: [{class: '%s'}]}]}"
                                .formatted(SALES),
                        "{}")
                .begin(ADMIN, "{incognito: %s}".formatted(incognito));
        List<JsonNode> events = ADMIN.stream("POST", talk.path() + "/messages", json("{text: 'Sales?'}"))
                .toList();
        JsonNode table = json("""
                {title: 'Sales', view: 'bar', columns: [{name: 'region', numeric: false}, {name: 'amount', numeric: true}],
                 rows: [['North', '12345678901234567890.25'], ['South', null]], total: 2}""");
        assertThat(events)
                .filteredOn(event -> event.has("table"))
                .map(event -> event.get("table"))
                .containsExactly(table);
        assertThat(talk.get().findValues("table")).containsExactly(table);
        assertThat(events.toString() + talk.get())
                .doesNotContainIgnoringCase("marker")
                .doesNotContain("select");
    }

    @Test
    void aLargeResultKeepsItsFirstRowsWhole() {
        JsonNode rows = Json.of(Collections.nCopies(200, List.of("x".repeat(90_000))));
        assertThat(ResultTable.of("", ResultTable.View.TABLE, List.of("text"), rows, 200)
                        .rows())
                .isEqualTo(Collections.nCopies(2, List.of("x".repeat(90_000))));
    }
}
