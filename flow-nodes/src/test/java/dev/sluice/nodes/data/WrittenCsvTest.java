package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.value.JsonEdits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** However a flow or an agent writes CSV, no cell of it is a formula. */
class WrittenCsvTest {
    private static final String SAVE = "{id: 'save', type: 'persistObjects', dataSources: ['s']}";
    private final String files = App.objectClass("{file: true}");
    private final String source = "dataSources: [{name: 's', class: '%s'}]".formatted(files);

    private List<String> contents() {
        return Documents.each(ADMIN.objects(files), "id").stream()
                .map(id -> ADMIN.get("classes/%s/objects/%s/content".formatted(files, id))
                        .text())
                .toList();
    }

    @Test
    void aNodeAlsoWhereItsValuesGiveTheName() {
        App.flow("""
                {%s, nodes: [{id: 'a', type: 'createFile', dataSource: 's', name: 'a.CSV', content: '=1,-5'},
                             {id: 'b', type: 'createFile', dataSource: 's', name: 'b.txt', content: '=1,-5', values: {name: 'b.csv'}}, %s]}""", source, SAVE).result();
        assertThat(contents()).containsExactly("'=1,-5", "'=1,-5");
    }

    @Test
    void anAgentsFilesAndCode() {
        FakeModel model = FakeModel.that(
                FakeTurn.calls(
                        "create_file_s",
                        "{name: 'a.csv', content: '@A1'}",
                        "run_code",
                        "{code: 'writeFile(`s/b.tsv`, `@A1`)'}"),
                FakeTurn.says("Done."));
        JsonNode action = model.action(
                "{tools: [{type: 'files', dataSource: 's', operations: ['create']}, {type: 'code', dataSources: ['s']}]}",
                "{" + source + "}");
        JsonEdits.append(action, "/nodes", json(SAVE));
        App.flow(action).result();
        assertThat(contents()).containsExactly("'@A1", "'@A1");
    }

    @Test
    void anotherFileCannotBeRenamedToOne() {
        String nodes =
                "{%s, nodes: [{id: 'a', type: 'createFile', dataSource: 's', name: '%s', content: '=1'}, {id: 'b', type: 'updateObjects', dataSource: 's', values: {name: 'b.csv'}}]}";
        assertThat(App.flow(nodes, source, "a.txt").error()).contains("a.txt can't be renamed to b.csv");
        App.flow(nodes, source, "a.csv").result();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'Content-Type': 'text/csv; charset=utf-8'",
                "'Content-Disposition': 'attachment; filename=\"r.csv\"'"
            })
    void anAnswer(String header) {
        String path = unique("report");
        App.flow(
                "{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], nodes: [{id: 'r', type: 'respond', headers: {%s}, body: 'a,=1'}]}",
                path, header);
        assertThat(ADMIN.post("/hooks/" + path, "{}").text()).isEqualTo("a,'=1");
    }
}
