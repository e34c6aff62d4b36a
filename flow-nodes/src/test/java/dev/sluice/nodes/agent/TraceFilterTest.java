package dev.sluice.nodes.agent;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What a later turn's model is shown of a conversation's stored tool calls. */
class TraceFilterTest {
    private static final String BOTH =
            "{type: 'dataSource', dataSource: 's', operations: ['query', 'aggregate', 'create'], properties: ['name', 'salary']}";
    private static final String NAME_ONLY = BOTH.replace(", 'salary'", "");
    private static final String TICKED = "/actions/0/nodes/2/tools/0/properties";
    private static final String ECHO = "{type: 'action', action: 'echo'}";

    private final String people = App.objectClass(
            "{properties: [{name: 'name', type: 'string'}, {name: 'salary', type: 'string'}]}",
            "{name: 'Kari', salary: 'MARKER'}");
    private final String messages = App.objectClass(
            "{properties: [{name: 'role', type: 'string'}, {name: 'content', type: 'string'}, {name: 'calls', type: 'json'}]}");
    private final TestFlow flow = new TestFlow(unique("flow"));

    /** Publishes the agent with those tools, has it take a turn, and gives the first request of that turn. */
    private String turn(String tools, FakeTurn... replies) {
        FakeModel model = FakeModel.that(FakeTurn.inTurn(
                Stream.concat(Stream.of(replies), Stream.of(says("Done."))).toArray(FakeTurn[]::new)));
        ADMIN.apply(
                        "flows",
                        flow.document(
                                json("""
            {dataSources: [{name: 'history', class: '%s'}, {name: 's', class: '%s'}], nodes: [
              {id: 'read', type: 'readObjects', dataSource: 'history'}, {id: 'load', type: 'readObjects', dataSource: 's'},
              {id: 'agent', type: 'agent', model: '%s', task: 'Go on.', tools: [%s],
               conversation: {messages: 'history', traceProperty: 'calls', sort: [{property: 'createdAt'}], append: true}},
              {id: 'save', type: 'persistObjects', dataSources: ['history']}]}""", messages, people, model.name(), tools),
                                json(
                                        "{name: 'earlier', dataSources: [{name: 'all', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 'all'}], returns: ['all']}",
                                        messages),
                                json("{name: 'echo', params: [{name: 'text', type: 'string'}]}"),
                                json(
                                        "{name: 'staff', dataSources: [{name: 'all', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 'all'}], returns: ['all']}",
                                        people)))
                .ok();
        flow.result();
        return model.requests().getFirst().path("messages").toString();
    }

    @Test
    void anUntickedPropertyLeavesResultsInputsAndWhatItWasPassedOnTo() {
        turn(
                BOTH + "," + ECHO,
                calls(
                        "query_s", "{}",
                        "create_s", "{name: 'Ola', salary: 'WRITTEN'}",
                        "query_s", "{filter: [{property: 'salary', op: 'eq', value: 'GUESSED'}]}",
                        "aggregate_s", "{function: 'count', groupBy: 'salary'}",
                        "echo", "{text: 'She earns MARKER.'}",
                        "echo", "{text: 'Ticket seventeen'}"));
        assertThat(turn(BOTH + "," + ECHO))
                .contains("MARKER", "WRITTEN", "GUESSED")
                .doesNotContain("Left out");
        assertThat(turn(NAME_ONLY + "," + ECHO))
                .contains("Kari", "Ola", "Ticket seventeen", "aggregate_s")
                .doesNotContain("MARKER", "WRITTEN", "GUESSED", "salary");
        assertThat(turn(BOTH + "," + ECHO)).contains("MARKER");
    }

    @Test
    void aQuerysResultLeavesOnceAColumnThatItCouldReadIsUnticked() {
        String sql = "{type: 'sql', classes: [{class: '%s', properties: ['name', 'salary']}]}".formatted(people);
        turn(sql, calls("run_sql", "{query: 'select lower(salary) as s, salary as t from %s'}".formatted(people)));
        assertThat(turn(sql)).contains("MARKER", "marker");
        assertThat(turn(sql.replace(", 'salary'", ""))).doesNotContain("MARKER", "marker");
    }

    @Test
    void aCallThatFollowedAReferenceIsKeptWhileItCouldBeMadeAgain() {
        ADMIN.apply("classes", json("""
                {name: '%s', properties: [{name: 'name', type: 'string'}, {name: 'salary', type: 'string'},
                  {name: 'boss', type: 'reference', class: '%1$s'}]}""", people)).ok();
        String filter = "{filter: [{property: 'boss.%s', op: 'eq', value: '%s'}]}";
        turn(
                BOTH.replace("'name'", "'boss', 'name'"),
                calls("query_s", filter.formatted("name", "KEPT"), "query_s", filter.formatted("salary", "GUESSED")));
        assertThat(turn(NAME_ONLY.replace("'name'", "'boss', 'name'")))
                .contains("KEPT")
                .doesNotContain("GUESSED");
    }

    @Test
    void theCallsOfAToolThatWasRemovedKeepOnlyTheirNames() {
        turn(BOTH, calls("query_s"));
        assertThat(turn(ECHO)).contains("query_s").doesNotContain("MARKER", "Kari");
    }

    @Test
    void aPropertyThatIsMarkedGdprLeavesTheResultsOfActionsAndOfCode() {
        String tools = "{type: 'action', action: 'staff'}, {type: 'code', dataSources: ['s']}";
        turn(tools, calls("staff", "{}", "run_code", "{code: 'return s[0].salary.toLowerCase()'}"));
        assertThat(turn(tools)).contains("MARKER", "marker");
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'name', type: 'string'}, {name: 'salary', type: 'string', gdpr: 'personal'}]}",
                                people))
                .ok();
        assertThat(turn(tools)).contains("Kari").doesNotContainIgnoringCase("marker");
    }

    @ParameterizedTest
    @ValueSource(strings = {"name: 'salary'", "name: 'pay', renamedFrom: 'salary'"})
    void markingAPropertyGdprUnticksIt(String names) {
        turn(BOTH.replace("'name', 'salary'", "'salary', 'name'"), calls("query_s"));
        assertThat(ADMIN.apply("classes", marking(names)).ok().path("warnings").toString())
                .contains(flow.name(), "gdpr");
        assertThat(exported().at(TICKED)).isEqualTo(json("['name']"));
        assertThat(turn("{type: 'dataSource', dataSource: 's', operations: ['query']}"))
                .contains("Kari")
                .doesNotContain("MARKER");
    }

    private JsonNode marking(String names) {
        return json(
                "{name: '%s', properties: [{name: 'name', type: 'string'}, {%s, type: 'string', gdpr: 'personal'}]}",
                people, names);
    }

    private JsonNode exported() {
        return ADMIN.get("flows/" + flow.name() + "/export").ok().at("/flows/0");
    }

    private String warningsOfMarkingWith(JsonNode document) {
        return ADMIN.post("apply", json("{format: 1, classes: [%s], flows: [%s]}", marking("name: 'salary'"), document))
                .ok()
                .path("warnings")
                .toString();
    }

    @Test
    void aBundleThatListsAMarkedPropertyKeepsItAndIsWarned() {
        turn(BOTH);
        JsonNode listing = exported();
        assertThat(warningsOfMarkingWith(listing)).contains("salary is marked gdpr");
        assertThat(exported().at(TICKED)).isEqualTo(json("['name', 'salary']"));
        assertThat(warningsOfMarkingWith(listing)).doesNotContain("gdpr");
        turn(NAME_ONLY);
        assertThat(warningsOfMarkingWith(listing)).contains("salary is marked gdpr");
    }

    @Test
    void aBundleThatLeavesTheListOutLosesAMarkedProperty() {
        turn(BOTH);
        JsonNode document = exported();
        document.at("/actions/0/nodes/2/tools/0").asObject().remove("properties");
        warningsOfMarkingWith(document);
        assertThat(exported().at(TICKED)).isEqualTo(json("['name']"));
    }

    @Test
    void codeOnTheMessagesDoesNotGetTheirTraces() {
        turn(BOTH, calls("query_s"));
        String tools = NAME_ONLY + ", {type: 'code', dataSources: ['history']}";
        turn(tools, calls("run_code", "{code: 'return {fromCode: history}'}"));
        assertThat(turn(tools)).containsSubsequence("fromCode", "createdAt").doesNotContain("MARKER");
    }

    @Test
    void anActionThatReturnsTheMessagesDoesNotGiveTheirTraces() {
        turn(BOTH, calls("query_s"));
        String tools = NAME_ONLY + ", {type: 'action', action: 'earlier'}";
        turn(tools, calls("earlier"));
        assertThat(turn(tools)).containsSubsequence("earlier", "createdAt").doesNotContain("MARKER");
    }

    /** Without {@code visible}, it is a trace as 0.1.0 stored it. */
    @ParameterizedTest
    @ValueSource(strings = {"", "visible: ['s.id', 's.name', 's.salary'],"})
    void aSummaryAndWorkersFindingsAreLeftOutAndTheMessagesComeBack(String visible) {
        ADMIN.post("classes/" + messages + "/objects", "{role: 'user', content: 'Who is there?'}")
                .ok();
        String result = Json.text(Json.text(json("{objects: [{id: 'a', name: 'Kari', salary: 'MARKER'}], total: 1}")));
        ADMIN.post("classes/" + messages + "/objects", json("""
            {role: 'assistant', content: 'One person.', calls: {%s aside: 'Found MARKER', summary: {text: 'Kari earns MARKER', before: 'none'},
             before: [[{name: 'query_s', input: {}, result: %s}, {name: 'query_s', input: {}, result: '{"objects":[{"salary":"MARKER [Cut off'}]]}}""", visible, result))
                .ok();
        assertThat(turn(NAME_ONLY))
                .contains("Who is there?", "One person.", "Kari")
                .doesNotContain("MARKER");
    }

    @Test
    void neitherCodeNorAToolOnTheMessagesShowsAnUntickedProperty() {
        turn(BOTH, calls("query_s"));
        String tools = NAME_ONLY + ", {type: 'code', dataSources: ['s']}, {type: 'dataSource', dataSource: 'history'}";
        turn(tools, calls("run_code", "{code: 'return {fromCode: s}'}", "search_history", "{}"));
        assertThat(turn(tools))
                .containsSubsequence("fromCode", "Kari", "Go on.")
                .doesNotContain("MARKER");
    }
}
