package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class BatchesTest {
    private static final String FILES = App.objectClass("{file: true}");
    private static final String SAVE = "{id: 'p', type: 'persistObjects', dataSources: ['s'], upsertBy: 'name'}";
    private static final String NOTE =
            "{id: 'v', type: 'setVariable', variable: 'seen', value: '{{ seen }}{{ %s.map(row => row.name).join(\"\") }};'}";

    private final String people = unique("Person");

    BatchesTest() {
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'name', type: 'string', unique: true}, {name: 'age', type: 'integer'}, {name: 'boss', type: 'reference', class: '%1$s'}]}",
                                people))
                .ok();
    }

    private String action(String node) {
        return """
                {params: [{name: 'csv', type: 'string'}], variables: [{name: 'rows', type: 'json'}, {name: 'seen', type: 'string', default: ''}],
                 dataSources: [{name: 'f', class: '%s'}, {name: 's', class: '%s'}],
                 nodes: [{id: 'c', type: 'createFile', dataSource: 'f', name: 'a.csv', content: '{{ csv }}'}, %s]}""".formatted(FILES, people, node);
    }

    private TestFlow reading(String... nodes) {
        return App.flow(action(
                "{id: 'r', type: 'readFile', dataSource: 'f', as: 'rows', types: {age: 'integer'}, into: 'rows', batch: 2, nodes: [%s]}"
                        .formatted(String.join(",", nodes))));
    }

    private TestFlow importing(String... nodes) {
        return App.flow(action("{id: 'i', type: 'importObjects', from: 'f', dataSource: 's', batch: 2, nodes: [%s]}"
                .formatted(String.join(",", nodes))));
    }

    private static JsonNode params(String csv) {
        return Json.object().put("csv", csv);
    }

    private static String seen(TestFlow flow, String csv) {
        return flow.result(params(csv).toString()).path("seen").stringValue();
    }

    private List<String> stored() {
        return ADMIN.get("classes/" + people + "/export").text().lines().skip(1).toList();
    }

    @Test
    void theNodesInsideRunForEachBatchUntilABreak() {
        String csv = "name,age\na,1\nb,2\n\nc,3\nd,4\ne,5";
        TestFlow flow = reading(NOTE.formatted("rows"));
        assertThat(seen(flow, csv)).isEqualTo("ab;cd;e;");
        assertThat(seen(flow, "name,age")).isEmpty();
        assertThat(seen(reading(NOTE.formatted("rows"), "{id: 'b', type: 'break'}"), csv))
                .isEqualTo("ab;");
    }

    @Test
    void onlyWhatIsSavedLeavesTheDataSource() {
        String csv = "name\na\nb\nc";
        assertThat(seen(importing(NOTE.formatted("s")), csv)).isEqualTo("ab;abc;");
        assertThat(seen(importing(SAVE, NOTE.formatted("s")), csv)).isEqualTo("ab;c;");
        assertThat(seen(
                        App.flow(action(
                                "{id: 'i', type: 'importObjects', from: 'f', dataSource: 's', batch: 2, nodes: [%s]}, %s"
                                        .formatted(SAVE, NOTE.formatted("s")))),
                        csv))
                .isEqualTo(";");
    }

    @Test
    void aWrongRowInTheLastBatchStopsTheFirst() {
        String save = "{id: 'n', type: 'createObjects', dataSource: 's', values: {name: 'x'}}, " + SAVE;
        for (TestFlow flow : List.of(importing(SAVE), reading(save)))
            assertThat(flow.error(ADMIN, params("name,age\na,1\nb,2\nc,old").toString()))
                    .contains("a.csv: Row 4, column age:");
        assertThat(importing(SAVE).error(ADMIN, params("name\na\nb\na").toString()))
                .contains("Row 2 has the name \"a\" too.");
        assertThat(importing(SAVE)
                        .error(ADMIN, params("name,boss\na,\nb,\nc,A\nd,e\ne,").toString()))
                .endsWith("Row 5, column boss: \"e\" is no stored object, and no row of this batch or an earlier one.");
        assertThat(stored()).isEmpty();
    }

    @Test
    void anImportIsRehearsedResumedAndReplayed() {
        TestFlow flow = importing(SAVE);
        JsonNode params = params("name,boss\na,b\nb,\nc,a");
        FinishedRun rehearsal = FinishedRun.of(
                ADMIN.post(flow.runs() + "?rehearse=true", Json.object().set("params", params))
                        .ok());
        assertThat(stored()).isEmpty();
        rehearsal.post("commit").ok();
        assertThat(stored()).containsExactly("a,,b", "b,,", "c,,a");

        TestFlow clearing = App.flow(
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'}, {id: 'd', type: 'deleteObjects', dataSource: 's'}]}",
                people);
        int commit = 0;
        for (Optional<JsonNode> run = Optional.of(Json.NULL); run.isPresent(); ) {
            clearing.result();
            run = Crash.afterCommit(++commit, flow, params);
            assertThat(stored()).containsExactly("a,,b", "b,,", "c,,a");
            run.ifPresent(resumed ->
                    assertThat(FinishedRun.of(resumed).replay("1")).isEqualTo(json("{same: true, difference: null}")));
        }
        assertThat(commit).isGreaterThan(2);
    }

    @Test
    void aResumedReadingGoesOnWithItsNextBatch() {
        TestFlow flow = reading(
                NOTE.formatted("rows"),
                "{id: 'n', type: 'createObjects', dataSource: 's', values: {name: '{{ $run.id }}{{ seen }}'}}",
                SAVE);
        int commit = 1;
        for (JsonNode run;
                (run = Crash.afterCommit(commit, flow, params("name,age\na,1\nb,2\nc,3"))
                                .orElse(null))
                        != null;
                commit++) {
            assertThat(run.at("/result/seen").stringValue()).isEqualTo("ab;c;");
            assertThat(FinishedRun.of(run).replay("1")).isEqualTo(json("{same: true, difference: null}"));
        }
        assertThat(commit).isGreaterThan(2);
    }

    @Test
    void nodesThatWouldNeverRunAreRefused() {
        assertThat(App.refusal(action(
                        "{id: 'i', type: 'importObjects', from: 'f', dataSource: 's', nodes: [%s]}".formatted(SAVE))))
                .singleElement()
                .asString()
                .startsWith("nodes/1/batch: ");
        assertThat(App.refusal(action("{id: 'r', type: 'readFile', dataSource: 'f', into: 'rows', batch: 2}")))
                .containsExactly("nodes/1/as: Only rows can be taken in batches.");
    }

    @Test
    void aReferenceIsHeldToTheRulesOfTheWholeFileBeforeTheFirstBatch() {
        String staff = unique("Staff");
        ADMIN.apply("classes", json("""
                {name: '%s', properties: [{name: 'number', type: 'integer', unique: true}, {name: 'badge', type: 'integer', unique: true},
                 {name: 'boss', type: 'reference', class: '%1$s'}]}""", staff)).ok();
        Function<String, TestFlow> importing = settings -> App.flow(action(
                        "{id: 'i', type: 'importObjects', from: 'f', dataSource: 's', batch: 2, nodes: [{id: 'p', type: 'persistObjects', dataSources: ['s']}] %s}"
                                .formatted(settings))
                .replace(people, staff));
        String mixed = params("number,badge,boss\n1,11,\n2,12,1\n3,13,11").toString();

        assertThat(importing.apply("").error(ADMIN, mixed))
                .contains("Row 4, column boss:", "the rows above have its number");
        assertThat(importing.apply(", matchBy: {boss: 'number'}").error(ADMIN, mixed))
                .contains("Row 4, column boss: \"11\" is no stored object");
        assertThat(importing
                        .apply("")
                        .error(
                                ADMIN,
                                params("number,badge,boss\n1,2,\n2,3,\n4,5,2").toString()))
                .contains("can be more than one");
        assertThat(ADMIN.objects(staff)).isEmpty();

        importing
                .apply("")
                .result(params("number,badge,boss\n1,11,2\n2,12,\n3,13,01").toString());
        assertThat(ADMIN.get("classes/" + staff + "/export").text().lines().skip(1))
                .containsExactly("1,11,2", "2,12,", "3,13,1");
    }
}
