package dev.sluice.nodes.agent.tool;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SqlToolTest {
    private static final String PROPERTIES = """
            {name: 'name', type: 'string', description: 'As printed.'}, {name: 'group', type: 'enum', values: ['a', 'b']},
            {name: 'tags', type: 'string', list: true}, {name: 'email', type: 'string', gdpr: 'personal'}""";

    private static final String NODE =
            "{variables: [{name: 'r', type: 'json'}], nodes: [{id: 'q', type: 'sql', into: 'r', %s}]}";

    private static String things() {
        return App.objectClass(
                "{properties: [%s], permissions: [{role: 'sales', operations: ['read'], where: [{property: 'name', op: 'ne', value: 'third'}]}]}"
                        .formatted(PROPERTIES),
                "{name: 'first', group: 'a', tags: ['x', 'y'], email: 'a@example.com'}",
                "{name: 'second', group: 'b'}",
                "{name: 'third', group: 'a'}");
    }

    private static String input(String query) {
        return Json.text(Json.object().put("query", query).put("show", "table"));
    }

    private static Client.Answer change(String name, String properties) {
        return ADMIN.apply("classes", json("{name: '%s', properties: [%s]}", name, properties));
    }

    @Test
    void anAgentQueriesItsCallersRowsAndTheSelectedProperties() {
        String things = things();
        FakeModel model = FakeModel.that(
                calls(
                        "run_sql",
                        input("select name, \"group\", tags from " + things.toLowerCase(Locale.ROOT)),
                        "run_sql",
                        input("select email from " + things)),
                says("Done."));
        TestFlow flow = model.flow(
                "{tools: [{type: 'sql', classes: [{class: '%s', filter: [{property: 'group', op: 'eq', value: '{{ wanted }}'}]}]}, {type: 'sql', classes: [{class: '%1$s'}]}]}"
                        .formatted(things),
                "{runBy: ['sales'], params: [{name: 'wanted', type: 'string'}]}");
        flow.result(App.user("sales"), "{wanted: 'a'}");
        assertThat(model.toolNames()).hasSize(2).doesNotHaveDuplicates().startsWith("run_sql");
        assertThat(model.requests()
                        .getFirst()
                        .at("/tools/0/function/description")
                        .stringValue())
                .contains(
                        "PostgreSQL", things, "name text -- As printed.", "\"group\" text in ('a', 'b')", "tags text[]")
                .doesNotContain("email");
        assertThat(json(model.results().getFirst()))
                .isEqualTo(json("{columns: ['name', 'group', 'tags'], rows: [['first', 'a', ['x', 'y']]], total: 1}"));
        assertThat(model.results().getLast()).contains("There is no column").doesNotContain("@");
    }

    @Test
    void aSelectionIsKeptAndFollowsRenames() {
        String things = things();
        JsonNode action = FakeModel.that(says("Done."))
                .action("{tools: [{type: 'sql', classes: [{class: '%s'}]}]}".formatted(things), "{}");
        TestFlow flow = App.flow(action.deepCopy());
        change(
                        things,
                        PROPERTIES.replace("name: 'name'", "name: 'title', renamedFrom: 'name'")
                                + ", {name: 'added', type: 'string'}")
                .ok();
        ADMIN.apply("flows", flow.document(action)).ok();
        assertThat(flow.draft().findValue("classes").at("/0/properties")).isEqualTo(json("['title', 'group', 'tags']"));
    }

    @Test
    void aRehearsalSeesItsStagedChangesAndCanGoOnWriting() {
        String things = things();
        TestFlow flow = App.flow("""
                {variables: [{name: 'r', type: 'json'}], dataSources: [{name: 's', class: '%s'}], nodes: [
                  {id: 'a', type: 'createObjects', dataSource: 's', values: {name: 'fourth'}}, {id: 'b', type: 'persistObjects', dataSources: ['s']},
                  {id: 'q', type: 'sql', query: 'select count(*) from %1$s where name <> :name', params: {name: 'first'}, into: 'r'},
                  {id: 'c', type: 'createObjects', dataSource: 's', values: {name: 'fifth'}}, {id: 'd', type: 'persistObjects', dataSources: ['s']}]}""", things);
        assertThat(ADMIN.post(flow.runs() + "?rehearse=true", "{}").ok().at("/result/r/rows"))
                .isEqualTo(json("[[3]]"));
        assertThat(ADMIN.objects(things)).hasSize(3);
    }

    @Test
    void aNodeFailsRatherThanCuts() {
        assertThat(App.flow(NODE, "query: 'select g from %s, generate_series(1, 33334) g'".formatted(things()))
                        .error())
                .contains("more than 100,000 rows");
    }

    @Test
    void aNodesQueryIsCheckedOnSaveAndWhenItsClassChanges() {
        String things = things();
        assertThat(App.refusal(NODE, "query: 'select nme from %s'".formatted(things)))
                .singleElement()
                .asString()
                .startsWith("nodes/0/query: There is no column \"nme\"");
        assertThat(App.refusal(NODE, "query: 'select :a from %s'".formatted(things)))
                .singleElement()
                .asString()
                .contains("no parameter :a");
        assertThat(App.refusal(NODE, "query: \"select 1 from %s where name = '{{ r }}'\"".formatted(things)))
                .singleElement()
                .asString()
                .contains("can't have bindings");
        assertThat(App.refusal(
                        NODE,
                        "query: 'select email from %s', classes: [{class: '%1$s', properties: ['name']}]"
                                .formatted(things)))
                .singleElement()
                .asString()
                .contains("no column \"email\"");
        assertThat(App.refusal(NODE, "query: 'select 1', classes: [{class: '$Message'}]"))
                .singleElement()
                .asString()
                .contains("can't be queried");
        App.flow(NODE, "query: 'select NAME from %s'".formatted(things.toUpperCase(Locale.ROOT)));
        assertThat(change(things, PROPERTIES.replace("name: 'name'", "name: 'title', renamedFrom: 'name'"))
                        .refused(409))
                .contains("There is no column");
    }

    @Test
    void aQueryIsInOneDatabaseAndInItsDialect() {
        String theirs = Store.MARIADB.objectClass("{properties: [{name: 'n', type: 'integer'}]}", "{n: 7}");
        assertThat(App.flow(NODE, "query: 'select n div 2 from %s'".formatted(theirs))
                        .result()
                        .at("/r/rows"))
                .isEqualTo(json("[[3]]"));
        String own = App.objectClass("{}");
        assertThat(App.refusal(NODE, "query: 'select 7 div 2 from %s'".formatted(own)))
                .singleElement()
                .asString()
                .contains("PostgreSQL has no DIV");
        assertThat(App.refusal(NODE, "query: 'select 1 from %s, %s'".formatted(own, theirs)))
                .singleElement()
                .asString()
                .contains("can't span two databases");
    }

    @Test
    void onlyAnEditorOfAClassMayQueryIt() {
        JsonNode flow = new TestFlow(Documents.unique("flow"))
                .document(json(NODE, "query: 'select name from %s'".formatted(things())));
        assertThat(App.user("builder").apply("flows", flow).text()).contains("Only an editor of the class");
    }
}
