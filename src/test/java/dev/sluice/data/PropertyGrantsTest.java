package dev.sluice.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestFlow;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** A caller has only the properties that a grant of theirs lists, on the objects that it covers. */
@ParameterizedClass
@EnumSource(Store.class)
class PropertyGrantsTest {
    private static final Map<Store, String> CLASSES = new EnumMap<>(Store.class);

    /** Has everyone's name and team, and in the north also the phone. Never the salary. */
    private static final Client LEAD = App.user("builder", "lead");

    private final String people;
    private final String objects;
    private final String ann;
    private final String bo;

    PropertyGrantsTest(Store store) {
        people = CLASSES.computeIfAbsent(store, _ -> store.objectClass("""
                {editors: ['lead'], properties: [{name: 'name', type: 'string', searchable: true}, {name: 'team', type: 'string'},
                   {name: 'phone', type: 'string', searchable: true}, {name: 'salary', type: 'integer'}],
                 permissions: [{role: 'lead', direct: true, operations: ['read', 'create', 'update', 'delete'], properties: ['name', 'team']},
                   {role: 'lead', direct: true, operations: ['read', 'update'], properties: ['phone'], where: [{property: 'team', op: 'eq', value: 'north'}]}]}"""));
        objects = "classes/" + people + "/objects";
        ADMIN.post(objects + "/delete", "{filter: []}").ok();
        ann = ADMIN.post(objects, "{name: 'Ann', team: 'north', phone: 'p2', salary: 7001}")
                .ok()
                .path("id")
                .stringValue();
        bo = ADMIN.post(objects, "{name: 'Bo', team: 'south', phone: 'p1hidden', salary: 7002}")
                .ok()
                .path("id")
                .stringValue();
    }

    private List<String> names(String query, String json) {
        return Documents.each(
                LEAD.items(objects + "?" + query + "=" + Client.encoded(query.equals("fullText") ? json : json(json))),
                "name");
    }

    private static void assertNothingHiddenIn(Object shown) {
        assertThat(shown.toString()).doesNotContain("hidden", ":7001", ":7002");
    }

    @Test
    void aHiddenValueIsNotReadAndCountsAsUnset() {
        JsonNode all = LEAD.objects(people);
        assertThat(all.valueStream()
                        .map(one -> Stream.of("name", "team", "phone", "salary")
                                .filter(one::has)
                                .toList()))
                .containsExactly(List.of("name", "team", "phone"), List.of("name", "team"));
        assertThat(names("filter", "[{property: 'phone', op: 'contains', value: 'p'}]"))
                .containsExactly("Ann");
        assertThat(names("filter", "[{property: 'phone', op: 'ne', value: 'p1hidden'}]"))
                .containsExactly("Ann", "Bo");
        assertThat(names("filter", "[{property: 'phone', op: 'isEmpty'}]")).containsExactly("Bo");
        assertThat(names("sort", "[{property: 'phone'}]")).containsExactly("Ann", "Bo");
        assertThat(names("fullText", "p")).containsExactly("Ann");
        assertThat(LEAD.get(objects + "?sort=" + Client.encoded(json("[{property: 'salary'}]")))
                        .refused(403))
                .contains("may not read the salary");
        assertThat(LEAD.get("classes/" + people + "/export").text().substring(1).lines())
                .containsExactly("name,team,phone", "Ann,north,p2", "Bo,south,");
    }

    @Test
    void aWriteNeedsAGrantThatListsThePropertyBeforeAndAfter() {
        assertNothingHiddenIn(
                LEAD.send("PATCH", objects + "/" + ann, "{phone: 'p3'}").ok());
        assertThat(Stream.of(
                        LEAD.send("PATCH", objects + "/" + ann, "{salary: 7001}"),
                        LEAD.send("PATCH", objects + "/" + ann, "{salary: {add: 1}}"),
                        LEAD.send("PATCH", objects + "/" + ann, "{phone: 'p4', team: 'south'}"),
                        LEAD.send("PATCH", objects + "/" + bo, "{phone: 'p4'}"),
                        LEAD.post(objects, "{name: 'Cy', salary: 1}")))
                .allSatisfy(answer ->
                        assertThat(answer.refused(403)).contains("no grant of yours for that lists the property"));
        LEAD.post(objects, "{name: 'Cy'}").is(201);
        LEAD.send(
                        "DELETE",
                        objects + "/" + bo,
                        null,
                        "If-Match",
                        LEAD.get(objects + "/" + bo).header("ETag"))
                .is(204);
    }

    @Test
    void aTriggerNeitherGetsNorNoticesAHiddenProperty() {
        String account = unique("robot");
        ADMIN.post("users", json("{name: '%1$s', roles: ['%1$s', 'lead'], service: true}", account))
                .ok();
        TestFlow flow = App.triggered(
                account,
                "{type: 'dataChange', class: '%s', on: ['update'], param: 'who'}".formatted(people),
                "{params: [{name: 'who', type: 'json'}]}");
        ADMIN.send("PATCH", objects + "/" + bo, "{salary: 7001}").ok();
        ADMIN.send("PATCH", objects + "/" + bo, "{name: 'Bob'}").ok();
        List<JsonNode> started = ADMIN.events(flow.untilRuns("succeeded").getFirst(), "run.started");
        flow.make("archived").ok();
        assertThat(started.toString()).contains("Bob");
        assertNothingHiddenIn(started);
    }

    @Test
    void aRunShowsNoHiddenValueAndItsUndoBringsThemAllBack() {
        FakeModel model = FakeModel.that(
                calls(
                        "query_s",
                        "{}",
                        "aggregate_s",
                        "{function: 'count', groupBy: 'phone'}",
                        "aggregate_s",
                        "{function: 'max', property: 'salary'}",
                        "run_sql",
                        "{query: 'select * from %s'}".formatted(people)),
                says("Done."));
        JsonNode action = model.action(
                "{tools: [{type: 'dataSource', dataSource: 's', operations: ['query', 'aggregate']}, {type: 'sql', classes: [{class: '%s'}]}]}"
                        .formatted(people),
                "{runBy: ['lead'], dataSources: [{name: 's', class: '%s'}]}".formatted(people));
        action.withArray("/nodes").addAll(json("""
                [{id: 'u', type: 'updateObjects', dataSource: 's', values: {name: 'X'}}, {id: 'p', type: 'persistObjects', dataSources: ['s']},
                 {id: 'd', type: 'deleteObjects', dataSource: 's', filter: [{property: 'team', op: 'eq', value: 'south'}]}]""").asArray());
        var flow = new TestFlow(unique("flow"));
        ADMIN.apply("flows", flow.document(action).set("editors", json("['lead']")))
                .ok();

        JsonNode run = flow.run(LEAD, "{}");

        assertThat(run.path("status").stringValue()).as(run::toString).isEqualTo("succeeded");
        assertThat(model.results())
                .zipSatisfy(
                        List.of("p2", "p2", "may not read the salary", "p2"),
                        (result, part) -> assertThat(result).contains(part));
        FinishedRun finished = FinishedRun.of(run);
        finished.keepAs("kept");
        assertNothingHiddenIn(List.of(
                model.requests(),
                run,
                LEAD.items("runs/" + finished.id() + "/changes"),
                LEAD.items("runs/" + finished.id() + "/events"),
                LEAD.get("export?flows=" + flow.name()).ok()));
        assertThat(finished.replay("1").path("same").booleanValue()).isTrue();
        assertThat(finished.post("undo").ok().path("conflicts")).isEmpty();
        assertThat(ADMIN.get(objects + "/" + bo).ok().asObject().retain("name", "phone", "salary"))
                .isEqualTo(json("{name: 'Bo', phone: 'p1hidden', salary: 7002}"));
    }
}
