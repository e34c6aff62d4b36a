package dev.sluice.data.external;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.given;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tables whose key is personal data, which is then in each id and each reference. */
@ParameterizedClass
@EnumSource(value = Store.class, mode = EXCLUDE, names = "OWN")
class PersonalKeysTest {
    private static final String WRITING =
            "{type: 'dataSource', dataSource: 'm', operations: ['query', 'aggregate', 'update', 'remove', 'persist']%s}";

    private final TeamDatabase database;
    private final String table = unique("club");
    private final Map<String, ObjectNode> proposed;
    private final String member;
    private final String visit;

    PersonalKeysTest(Store store) {
        database = store.database();
        database.sql("""
                create table %1$s (email varchar(50) primary key, city varchar(20), points integer);
                create table %1$s_visit (who varchar(50), day integer, spent integer, primary key (who, day), foreign key (who) references %1$s (email));
                insert into %1$s values ('MARKER1@example.org', 'Oslo', 1), ('MARKER2@example.org', 'Bergen', 2), ('MARKER3@example.org', 'Bodo', 3);
                insert into %1$s_visit values ('MARKER1@example.org', 1, 30)""", table);
        proposed = TeamDatabase.proposed(database.name(), table, table + "_visit");
        member = proposed.get(table).path("name").stringValue();
        visit = proposed.get(table + "_visit").path("name").stringValue();
    }

    private Client.Answer apply() {
        return ADMIN.post("apply", Json.object().put("format", 1).set("classes", Json.of(proposed.values())));
    }

    private ObjectNode keyOf(String name) {
        return proposed.get(name).at("/properties/0").asObject();
    }

    private String sources() {
        return "{dataSources: [{name: 'm', class: '%s'}, {name: 'v', class: '%s'}]}".formatted(member, visit);
    }

    private static FakeTurn withId(int object, String tool, String input) {
        return given(
                results -> calls(tool, input.formatted(json(results.getFirst()).at("/objects/" + object + "/id"))));
    }

    @Test
    void aKeyThatLooksPersonalIsMarkedAndSoIsEachColumnThatHasItsValues() {
        assertThat(List.of(
                        keyOf(table),
                        keyOf(table + "_visit"),
                        TeamDatabase.proposed(database.name(), table + "_visit")
                                .get(table + "_visit")
                                .at("/properties/0")))
                .map(key -> key.path("type").stringValue() + " "
                        + key.path("gdpr").stringValue() + " " + key.path("primaryKey"))
                .containsExactly("string personal true", "reference personal true", "string personal true");

        database.sql("""
                create table %1$s_a (address_id integer primary key); create table %1$s_b (national_id integer primary key);
                create table %1$s_c (account_number $key); create table %1$s_d (address_id $key); create table %1$s_e (email_id varchar(50) primary key)""", table);
        assertThat(TeamDatabase.proposed(
                                database.name(),
                                Stream.of("a", "b", "c", "d", "e")
                                        .map(end -> table + "_" + end)
                                        .toArray(String[]::new))
                        .values())
                .map(made -> made.at("/properties/0/gdpr").stringValue("none"))
                .containsExactly("none", "sensitive", "sensitive", "none", "personal");
    }

    @Test
    void soIsAViewsColumnThatIsNamedLikeSuchAForeignKey() {
        database.sql("create view %1$s_spending as select who, spent from %1$s_visit", table);
        assertThat(TeamDatabase.proposed(database.name(), table + "_spending")
                        .get(table + "_spending")
                        .path("properties"))
                .map(property -> property.path("gdpr").stringValue("none"))
                .containsExactly("personal", "none");
    }

    @Test
    void noToolShowsAModelSuchAnIdOrLetsItTestAGuess() {
        apply().ok();
        FakeModel model = FakeModel.that(
                calls(
                        "query_m", "{}",
                        "query_v", "{}",
                        "search_m", "{}",
                        "run_sql", "{query: 'select * from %s, %s'}".formatted(member, visit),
                        "run_sql", "{query: 'select count(*) as n from %s'}".formatted(member),
                        "run_code", "{code: 'return [m, v]'}",
                        "members", "{}"),
                calls(
                        "query_m", "{filter: [{property: 'id', op: 'gt', value: 'L'}]}",
                        "query_m", "{sort: [{property: 'id'}]}",
                        "aggregate_m", "{function: 'count', groupBy: 'id'}",
                        "query_v", "{filter: [{property: 'who.id', op: 'gt', value: 'L'}]}",
                        "run_sql", "{query: 'select id from %s'}".formatted(member),
                        "run_sql", "{query: 'select id from %s'}".formatted(visit)),
                says("Done."));
        App.flow(
                        model.action("""
                                {limits: {maxConsecutiveFailures: 10}, tools: [%s, {type: 'dataSource', dataSource: 'v', operations: ['query']}, {type: 'sql', classes: [{class: '%s'}, {class: '%s'}]},
                                 {type: 'code', dataSources: ['m', 'v']}, {type: 'action', action: 'members'}]}""".formatted(WRITING.formatted(""), member, visit), sources()),
                        json(
                                "{name: 'members', dataSources: [{name: 'all', class: '%s'}], returns: ['all'], nodes: [{id: 'r', type: 'readObjects', dataSource: 'all'}]}",
                                member))
                .result();
        List<String> results = model.results();
        assertThat(List.of(0, 2, 3, 5, 6))
                .map(results::get)
                .allMatch(result -> result.contains("Oslo"), "shows the rest");
        assertThat(model.requests().getFirst().path("tools").toString())
                .contains("no id to join on")
                .doesNotContain("primary key");
        assertThat(json(results.get(4)).path("rows")).isEqualTo(json("[[3]]"));
        assertThat(results.subList(7, 13))
                .allMatch(
                        result -> result.matches("Tool \\w+ failed: .*There is no (property|column) .*"), "is refused");
        assertThat(model.requests().toString()).doesNotContain("MARKER");
    }

    @Test
    void aModelChangesSuchObjectsByAliasesWhichAReplayAndAResumedRunKeep() {
        apply().ok();
        FakeModel model = FakeModel.that(
                calls("query_m"),
                withId(1, "update_m", "{id: %s, points: 20}"),
                withId(2, "remove_m", "{id: %s}"),
                calls(
                        "update_m",
                        "{id: 'marker1@example.org', points: 0}",
                        "update_m",
                        "{id: 'MARKER1@example.org', points: 0}"),
                calls("persist_m"),
                says("Done."));
        TestFlow flow = model.flow("{tools: [%s]}".formatted(WRITING.formatted("")), sources());
        JsonNode run = Crash.afterCommit(3, flow, Json.object()).orElseThrow();
        assertThat(database.sql("select points from %s order by email", table)).containsExactly("1", "20", "3");
        List<String> results = model.results();
        assertThat(results.get(3))
                .as("a right guess gets what a wrong one does")
                .isEqualToIgnoringCase(results.get(4))
                .contains("is loaded");
        assertThat(List.of(0, 1, 2, 5)).map(results::get).noneMatch(result -> result.contains("MARKER"));
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
        assertThat(Documents.each(FinishedRun.of(run).changes(), "id")).containsExactly("MARKER2@example.org");
    }

    @Test
    void aNewObjectsKeyStaysHiddenWhenTheBuilderForcesIt() {
        apply().ok();
        FakeModel model = FakeModel.that(
                calls("create_m", "{city: 'Hamar'}"),
                calls("persist_m"),
                given(results -> calls(
                        "update_m",
                        "{id: %s, points: 9}"
                                .formatted(json(results.getLast())
                                        .path("ids")
                                        .iterator()
                                        .next()))),
                calls("persist_m"),
                says("Done."));
        model.flow(
                        "{tools: [%s]}"
                                .formatted(WRITING.formatted(", values: {email: 'MARKER4'}")
                                        .replace("'query'", "'create'")),
                        sources())
                .result();
        assertThat(database.sql("select city, points from %s where email = 'MARKER4'", table))
                .containsExactly("Hamar|9");
        assertThat(model.requests().toString()).doesNotContain("MARKER");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "update %s set points = 7 where points = 2    | Someone else has changed",
                "update %s set city = 'Oslo' where points = 2 | outside what this tool",
                "delete from %s where points = 2              | no such"
            })
    void norDoesASaveThatFails(String meanwhile, String error) {
        apply().ok();
        FakeModel model = FakeModel.that(
                calls("query_m", "{filter: [{property: 'city', op: 'eq', value: 'Bergen'}]}"),
                withId(0, "update_m", "{id: %s, points: 20}"),
                given(_ -> {
                    database.sql(meanwhile, table);
                    return calls("persist_m");
                }),
                says("Done."));
        String pinned = meanwhile.contains("Oslo") ? ", filter: [{property: 'city', op: 'eq', value: 'Bergen'}]" : "";
        model.flow("{tools: [%s]}".formatted(WRITING.formatted(pinned)), sources())
                .result();
        assertThat(model.results().get(2)).contains(error);
        assertThat(model.requests().toString()).doesNotContain("MARKER");
    }

    @Test
    void norDoesAConflictInAnActionThatTheModelCalls() {
        apply().ok();
        FakeModel meddling = FakeModel.that(given(_ -> {
            database.sql("update %s set points = points + 10", table);
            return says("Done.");
        }));
        FakeModel model = FakeModel.that(calls("reward"), says("Done."));
        App.flow(
                        model.action("{tools: [{type: 'action', action: 'reward'}]}", "{}"),
                        json("""
                {name: 'reward', dataSources: [{name: 'm', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 'm'},
                 {id: 'a', type: 'agent', model: '%s', task: 'Go.'}, {id: 'u', type: 'updateObjects', dataSource: 'm', values: {points: 0}},
                 {id: 'p', type: 'persistObjects', dataSources: ['m']}]}""", member, meddling.name()))
                .result();
        assertThat(model.results().getFirst())
                .contains("because of a " + member + " and 2 more")
                .doesNotContain("MARKER");
    }

    @Test
    void norDoesAReferenceThatLeadsNowhere() {
        apply().ok();
        FakeModel model = FakeModel.that(calls("book"), says("Done."));
        App.flow(model.action("{tools: [{type: 'action', action: 'book'}]}", "{}"), json("""
                {name: 'book', dataSources: [{name: 'v', class: '%s'}], nodes: [{id: 'c', type: 'createObjects', dataSource: 'v', values: {who: 'MARKER9', day: 1}},
                 {id: 'p', type: 'persistObjects', dataSources: ['v']}]}""", visit))
                .result();
        assertThat(model.results().getFirst())
                .contains("There is no such " + member)
                .doesNotContain("MARKER");
    }

    @Test
    void aReviewerAndTheCallerWhoApprovesSeeNoMoreThanTheAgent() {
        apply().ok();
        FakeModel reviewer = FakeModel.that(says("{\"approve\": true}"));
        FakeModel model = FakeModel.that(
                calls("query_m"), withId(1, "update_m", "{id: %s, points: 20}"), calls("persist_m"), says("Done."));
        model.flow(
                        "{tools: [%s]}"
                                .formatted(WRITING.formatted(
                                        ", approval: 'review', reviewer: '%s'".formatted(reviewer.name()))),
                        sources())
                .result();
        assertThat(reviewer.requests().toString()).contains("Bergen").doesNotContain("MARKER");

        database.sql("update %s set points = 2", table);
        JsonNode run = ADMIN.until(
                "waiting",
                model.flow("{tools: [%s]}".formatted(WRITING.formatted(", approval: 'person'")), sources())
                        .start());
        JsonNode asked =
                ADMIN.items("approvals?run=" + run.path("id").stringValue()).get(0);
        assertThat(asked.toString()).contains("Bergen").doesNotContain("MARKER", "out of date");
        ADMIN.post("approvals/" + asked.path("id").stringValue(), "{approve: true}")
                .ok();
        ADMIN.until("succeeded", run);
        assertThat(database.sql("select points from %s order by email", table)).containsExactly("2", "20", "2");
    }

    @Test
    void selectingTheKeyShowsTheIdsAndLetsAQueryJoinOnThem() {
        apply().ok();
        FakeModel model = FakeModel.that(
                calls(
                        "query_m",
                        "{filter: [{property: 'id', op: 'eq', value: 'MARKER2@example.org'}]}",
                        "run_sql",
                        "{query: 'select m.id, spent from %s m join %s v on v.who = m.id'}".formatted(member, visit)),
                says("Done."));
        model.flow(
                        "{tools: [%s, {type: 'sql', classes: [{class: '%s', properties: ['email']}, {class: '%s', properties: ['who', 'spent']}]}]}"
                                .formatted(WRITING.formatted(", properties: ['email']"), member, visit),
                        sources())
                .result();
        assertThat(json(model.results().getFirst()).path("objects"))
                .isEqualTo(json("[{id: 'MARKER2@example.org', email: 'MARKER2@example.org'}]"));
        assertThat(json(model.results().getLast()).path("rows")).isEqualTo(json("[['MARKER1@example.org', 30]]"));
        assertThat(ADMIN.get("classes/%s/objects/MARKER1@example.org,1".formatted(visit))
                        .ok()
                        .path("spent")
                        .intValue())
                .isEqualTo(30);
    }

    @Test
    void markingAKeyLaterMarksTheReferencesToItAndHidesItInEarlierTurns() {
        keyOf(table).remove("gdpr");
        keyOf(table + "_visit").remove("gdpr");
        apply().ok();
        FakeModel model = FakeModel.that(
                calls("query_m", "{}", "query_v", "{}"), withId(1, "remove_m", "{id: %s}"), says("Done."));
        String messages = App.objectClass(
                "{properties: [{name: 'role', type: 'string'}, {name: 'content', type: 'string'}, {name: 'calls', type: 'json'}]}");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'm', class: '%s'}, {name: 'v', class: '%s'}, {name: 'history', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 'history'},
                 {id: 'a', type: 'agent', model: '%s', task: 'Go on.', tools: [%s, {type: 'dataSource', dataSource: 'v', operations: ['query']}],
                  conversation: {messages: 'history', traceProperty: 'calls', sort: [{property: 'createdAt'}], append: true}},
                 {id: 'p', type: 'persistObjects', dataSources: ['history']}]}""", member, visit, messages, model.name(), WRITING.formatted(""));
        flow.result();
        assertThat(model.results()).allMatch(result -> result.contains("MARKER"));

        keyOf(table).put("gdpr", "personal");
        assertThat(ADMIN.apply("classes", proposed.get(table))
                        .ok()
                        .path("warnings")
                        .toString())
                .contains(visit + ".who is marked gdpr too");
        flow.result();
        assertThat(model.requests().getLast().toString())
                .contains("Bergen", "spent")
                .doesNotContain("MARKER");
    }

    @Test
    void aClassThatDoesNotSayThatItsIdsArePersonalGivesNone() {
        String objects = "classes/" + member + "/objects";
        keyOf(table).remove("primaryKey");
        keyOf(table + "_visit").remove("gdpr");
        apply().ok();
        assertThat(ADMIN.get(objects).refused(422))
                .contains("email is marked gdpr and is in each id, so it needs primaryKey");
        assertThat(ADMIN.get("classes/" + visit + "/objects").refused(422)).contains("so it needs primaryKey");
        FakeModel model =
                FakeModel.that(calls("run_sql", "{query: 'select id from %s'}".formatted(member)), says("Done."));
        model.flow("{tools: [{type: 'sql', classes: [{class: '%s'}]}]}".formatted(member), "{}")
                .run();
        assertThat(model.requests().toString()).doesNotContain("MARKER");

        proposed.get(table).withArrayProperty("properties").remove(0);
        apply().ok();
        assertThat(ADMIN.get(objects).refused(422)).contains("the column email may be personal data and is in each id");

        TeamDatabase.classes(database.name(), table);
        assertThat(ADMIN.items(objects)).hasSize(3);

        proposed.get(table + "_visit").withArrayProperty("properties").remove(0);
        ADMIN.apply("classes", proposed.get(table + "_visit")).ok();
        assertThat(ADMIN.get("classes/" + visit + "/objects").refused(422))
                .contains("the column who may be personal data");
    }

    @Test
    void aGrantCannotPretendToHideSuchAKey() {
        proposed.get(table).set("permissions", json("[{role: 'rep', operations: ['read'], properties: ['city']}]"));
        assertThat(apply().refused(422)).contains("email is marked gdpr and is in the id of each " + member);
        proposed.get(table)
                .set(
                        "permissions",
                        json(
                                "[{role: 'rep', operations: ['read']}, {role: 'rep', operations: ['update'], properties: ['city']}]"));
        apply().ok();
    }
}
