package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DataChangeTest {
    private final String robot = App.account();

    private String things(String where, String... objects) {
        return App.objectClass(
                "{properties: [{name: 'n', type: 'integer', unique: true}, {name: 'region', type: 'string'}], permissions: [{role: '%s', operations: ['read', 'create', 'update'], where: %s}]}"
                        .formatted(robot, where),
                objects);
    }

    private TestFlow watching(String things, String settings) {
        return App.triggered(
                robot,
                "{type: 'dataChange', class: '%s', param: 'thing', %s}".formatted(things, settings),
                "{params: [{name: 'thing', type: 'json', required: true}], variables: [{name: 'seen', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'seen', value: '{{ $change.op }} {{ $change.before.n }}>{{ thing.n }}'}]}");
    }

    private static String add(String things, String values) {
        return "classes/%s/objects/%s"
                .formatted(
                        things,
                        ADMIN.post("classes/" + things + "/objects", values)
                                .ok()
                                .path("id")
                                .stringValue());
    }

    @Test
    void firesOnceForEachKindOfChangeThatPassesItsFilter() {
        String things = things("[]");
        TestFlow flow = watching(things, "filter: [{property: 'n', op: 'gt', value: 1}]");
        String one = add(things, "{n: 1}");
        ADMIN.send("PATCH", one, "{n: 2}").ok();
        ADMIN.send("DELETE", one, null).ok();
        add(things, "{n: 3}");
        assertThat(Documents.each(Json.of(flow.untilRuns("succeeded", "succeeded", "succeeded")), "result/seen"))
                .containsExactly("update 1>2", "delete 2>2", "create >3");
    }

    @Test
    void showsItsAccountOnlyWhatThatMayRead() {
        String things = things("[{property: 'region', op: 'eq', value: 'north'}]");
        TestFlow flow = watching(things, "on: ['create', 'update']");
        ADMIN.send("PATCH", add(things, "{n: 1, region: 'south'}"), "{n: 2, region: 'north'}")
                .ok();
        assertThat(flow.untilRuns("succeeded").getFirst().at("/result/seen").stringValue())
                .isEqualTo("update >2");
    }

    @Test
    void anImportFiresForEachRowAndOneThatIsRefusedForNone() {
        String things = things("[]");
        TestFlow flow = watching(things, "on: ['create']");
        ADMIN.send("POST", "classes/" + things + "/import", "n\n7\n8\n7\n".getBytes(UTF_8), "Content-Type", "text/csv")
                .refused(409);
        ADMIN.send(
                        "POST",
                        "classes/" + things + "/import/preview",
                        "n\n9\n".getBytes(UTF_8),
                        "Content-Type",
                        "text/csv")
                .ok();
        ADMIN.send("POST", "classes/" + things + "/import", "n\n1\n2\n".getBytes(UTF_8), "Content-Type", "text/csv")
                .ok();
        assertThat(Documents.each(Json.of(flow.untilRuns("succeeded", "succeeded")), "result/seen"))
                .containsExactly("create >1", "create >2");
    }

    @Test
    void aDataSourceGetsTheStoredObjectToChange() {
        String things = things("[]");
        TestFlow flow = App.triggered(
                robot,
                "{type: 'dataChange', class: '%s', on: ['create'], param: 's'}".formatted(things),
                "{dataSources: [{name: 's', class: '%s', input: true}], nodes: [{id: 'u', type: 'updateObjects', dataSource: 's', values: {region: 'sorted'}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}",
                things);
        add(things, "{n: 1}");
        flow.untilRuns("succeeded");
        assertThat(Documents.each(ADMIN.objects(things), "region")).containsExactly("sorted");
    }

    @Test
    void oneThatFeedsItselfStopsAtTheDepthLimitAndEachRunIsTheChildOfTheLast() {
        String things = things("[]");
        TestFlow flow = App.triggered(
                robot,
                "{type: 'dataChange', class: '%s', on: ['create']}".formatted(things),
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'c', type: 'createObjects', dataSource: 's', values: {}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}",
                things);
        add(things, "{}");
        List<JsonNode> runs =
                flow.untilRuns("succeeded", "succeeded", "succeeded", "succeeded", "succeeded", "succeeded", "failed");
        assertThat(runs.getLast().at("/error/code").stringValue()).isEqualTo("limit");
        assertThat(Documents.each(Json.of(runs.subList(1, 7)), "parent"))
                .isEqualTo(Documents.each(Json.of(runs.subList(0, 6)), "id"));
    }

    @Test
    void aBrokenFilterFailsItsOwnRunAndNotTheSave() {
        String things = things("[]");
        TestFlow flow = watching(things, "filter: [{property: 'n', op: 'eq', value: '{{ $user.name }}'}]");
        add(things, "{n: 1}");
        assertThat(flow.untilRuns("failed").getFirst().at("/error/message").stringValue())
                .contains("The value for n");
    }

    @Test
    void followsARenameAlsoForARunThatKnowsTheOldNames() {
        String things = things("[]");
        TestFlow flow = watching(things, "filter: [{property: 'n', op: 'isNotEmpty'}]");
        String renamed = unique("Renamed");
        JsonNode earlier = App.flow(
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'nap', type: 'sleep', seconds: 100}, {id: 'c', type: 'createObjects', dataSource: 's', values: {n: 1}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}",
                        things)
                .run();
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', renamedFrom: '%s', properties: [{name: 'm', renamedFrom: 'n', type: 'integer'}, {name: 'region', type: 'string'}], permissions: [{role: '%s', operations: ['read']}]}",
                                renamed, things, robot))
                .ok();
        add(renamed, "{}");
        Clocks.skip(Duration.ofSeconds(100), earlier);
        assertThat(flow.untilRuns("succeeded").getFirst().path("trigger").stringValue())
                .isEqualTo(renamed + " created");
    }

    @Test
    void aParamThatCannotHoldTheObjectOrIsNotGivenIsRefused() {
        String action = "{params: [%s], triggers: [{type: 'dataChange', class: '%s', param: 'p', runAs: '%s'}]}";
        assertThat(App.refusal(action, "{name: 'p', type: 'integer'}", things("[]"), robot))
                .containsExactly("triggers/0/param: p is integer, which can't hold an object. Make it json.");
        assertThat(App.refusal(
                        action,
                        "{name: 'p', type: 'json'}, {name: 'q', type: 'string', required: true}",
                        things("[]"),
                        robot))
                .containsExactly("triggers/0/param: The action needs the param q, and this trigger doesn't give it.");
    }
}
