package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** A boolean that was never set counts as false wherever it is compared, and isEmpty still finds it. */
class UnsetBooleansTest {
    private final String tasks = App.objectClass("{properties: [{name: 'n', type: 'integer'}]}", "{n: 1}");

    @BeforeEach
    void addTheProperty() {
        ADMIN.apply("classes", json("""
                        {name: '%s', properties: [{name: 'n', type: 'integer'}, {name: 'done', type: 'boolean'}],
                         permissions: [{role: 'clerk', operations: ['read'], direct: true, where: [{property: 'done', op: 'eq', value: false}]}]}""", tasks)).ok();
        Stream.of("{n: 2, done: true}", "{n: 3, done: false}")
                .forEach(task ->
                        ADMIN.post("classes/" + tasks + "/objects", task).ok());
    }

    private JsonNode result(String read, String more, String value) {
        return App.flow("""
                        {dataSources: [{name: 's', class: '%s'}], variables: [{name: 'out', type: 'json'}], nodes: [
                          {id: 'read', type: 'readObjects', dataSource: 's'%s}, %s {id: 'set', type: 'setVariable', variable: 'out', value: '%s'}]}""", tasks, read, more, value).result().path("out");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            op: 'eq', value: false   | [1, 3]
            op: 'eq', value: true    | [2]
            op: 'ne', value: false   | [2]
            op: 'in', value: [false] | [1, 3]
            op: 'lt', value: true    | [1, 3]
            op: 'isEmpty'            | [1]
            """)
    void inTheDatabaseAndInMemory(String condition, String found) {
        String filter = "filter: [{property: 'done', %s}]".formatted(condition);
        assertThat(result(", " + filter, "", "{{ s.map(t => t.n) }}")).isEqualTo(json(found));
        assertThat(result(
                        "",
                        "{id: 'mark', type: 'updateObjects', dataSource: 's', %s, values: {n: 0}},".formatted(filter),
                        "{{ s.flatMap((t, i) => t.n ? [] : [i + 1]) }}"))
                .isEqualTo(json(found));
    }

    @Test
    void inBindingsSortsAndGrants() {
        assertThat(result(", sort: [{property: 'done'}]", "", "{{ [s.map(t => t.n), s.map(t => t.done === false)] }}"))
                .isEqualTo(json("[[1, 3, 2], [true, true, false]]"));
        assertThat(result("", "{id: 'if', type: 'if', condition: '{{ s[0].done }}'},", "{{ s[0].done }}"))
                .isEqualTo(json("false"));
        assertThat(Documents.each(App.user("clerk").objects(tasks), "n")).containsExactly("1", "3");
    }

    @Test
    void inAnAggregatesGroups() {
        FakeModel model = FakeModel.that(
                FakeTurn.calls("aggregate_s", "{function: 'count', groupBy: 'done'}"), FakeTurn.says("Done."));
        model.flow(
                        "{tools: [{type: 'dataSource', dataSource: 's', operations: ['aggregate']}]}",
                        "{dataSources: [{name: 's', class: '%s'}]}".formatted(tasks))
                .result();
        assertThat(model.results().getFirst()).contains("false", "2").doesNotContain("null");
    }
}
