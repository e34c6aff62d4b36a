package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DataSourceTest {
    private static final String READ = "{id: 'read', type: 'readObjects', dataSource: 's'}";
    private static final String KEYED =
            "{properties: [{name: 'key', type: 'string', unique: true}, {name: 'n', type: 'integer', default: 0}, {name: 'note', type: 'string'}]}";

    private static TestFlow on(String objectClass, String... nodes) {
        return App.flow(
                "{dataSources: [{name: 's', class: '%1$s'}, {name: 't', class: '%1$s'}], returns: ['s'], nodes: [%2$s]}",
                objectClass, String.join(",", nodes));
    }

    private static String node(String type, String settings) {
        return "{id: '%s', type: '%sObjects', %s}".formatted(Documents.unique("n"), type, settings);
    }

    private static String keyed(String key) {
        return "dataSource: 's', filter: [{property: 'key', op: 'eq', value: '%s'}]".formatted(key);
    }

    private static List<String> stored(String objectClass) {
        return ADMIN.objects(objectClass)
                .valueStream()
                .map(object -> object.path("key").stringValue() + object.path("n") + Json.spliced(object.path("note")))
                .toList();
    }

    @Test
    void onlyPersistAndDeleteReachTheDatabase() {
        String things = App.objectClass(KEYED, "{key: 'change'}", "{key: 'remove'}", "{key: 'delete'}");
        on(
                        things,
                        READ,
                        node("update", keyed("change") + ", values: {key: 'changed'}"),
                        node("update", keyed("changed") + ", values: {n: 1}"),
                        node("remove", keyed("remove")),
                        node("delete", keyed("delete")),
                        node("create", "dataSource: 's', values: {key: 'new'}"),
                        node("persist", "dataSources: ['s']"),
                        node("create", "dataSource: 's', values: {key: 'unsaved'}"))
                .result();
        assertThat(stored(things)).containsExactly("changed1", "remove0", "new0");
    }

    @Test
    void aFailedPersistSavesNothingAndLeavesItAllPending() {
        String things = App.objectClass(KEYED, "{key: 'a'}");
        String create = node("create", "dataSource: 's', values: [{key: 'b'}, {key: 'a'}]");
        assertThat(on(things, create, node("persist", "dataSources: ['s']")).error())
                .startsWith("conflict:")
                .contains("key");
        assertThat(stored(things)).containsExactly("a0");
        on(
                        things,
                        create,
                        "{id: 'try', type: 'try', nodes: [%s]}".formatted(node("persist", "dataSources: ['s']")),
                        node("remove", keyed("a")),
                        node("persist", "dataSources: ['s']"))
                .result();
        assertThat(stored(things)).containsExactly("a0", "b0");
    }

    @Test
    void persistWritesOnlyWhatChanged() {
        String things = App.objectClass(KEYED, "{key: 'a'}");
        on(
                        things,
                        READ,
                        node("read", "dataSource: 't'"),
                        node("update", "dataSource: 's', values: {n: 1}"),
                        node("persist", "dataSources: ['s']"),
                        node("update", "dataSource: 't', values: {note: 'x'}"),
                        node("persist", "dataSources: ['t']"))
                .result();
        assertThat(stored(things)).containsExactly("a1x");
    }

    @Test
    void upsertChangesOnlyTheGivenValuesOfTheObjectThatHasTheKey() {
        String things = App.objectClass(KEYED, "{key: 'a', n: 5}", "{key: 'moved', n: 7}");
        JsonNode result = on(
                        things,
                        node("read", keyed("moved")),
                        node("update", "dataSource: 's', values: {key: 'away'}"),
                        node(
                                "create",
                                "dataSource: 's', values: [{key: 'a', note: 'x'}, {key: 'b', n: 1}, {key: 'b', n: 2}, {key: 'moved'}]"),
                        node("persist", "dataSources: ['s'], upsertBy: 'key'"))
                .result();
        assertThat(stored(things)).containsExactly("a5x", "away7", "b2", "moved0");
        assertThat(result.path("s")).containsExactlyInAnyOrderElementsOf(ADMIN.objects(things));
    }

    @Test
    void aReferenceToAnUpsertedObjectLeadsToTheOneThatLivesOn() {
        String owners = App.objectClass(KEYED, "{key: 'a'}");
        String pets =
                App.objectClass("{properties: [{name: 'owner', type: 'reference', class: '%s'}]}".formatted(owners));
        App.flow(
                        "{dataSources: [{name: 's', class: '%s'}, {name: 'pets', class: '%s'}], nodes: [%s, %s, %s]}",
                        owners,
                        pets,
                        node("create", "dataSource: 's', values: {key: 'a'}"),
                        node("create", "dataSource: 'pets', values: {owner: '{{ s[0].id }}'}"),
                        node("persist", "dataSources: ['pets', 's'], upsertBy: 'key'"))
                .result();
        assertThat(Documents.each(ADMIN.objects(pets), "owner")).isEqualTo(Documents.each(ADMIN.objects(owners), "id"));
    }

    @Test
    void runsThatUpsertOneKeyAtOnceAllSucceed() {
        String things = App.objectClass(KEYED);
        TestFlow flow = on(
                things,
                node("create", "dataSource: 's', values: {key: 'a'}"),
                node("persist", "dataSources: ['s'], upsertBy: 'key'"));
        Stream.generate(flow::start).limit(8).toList().forEach(run -> ADMIN.until("succeeded", run));
        assertThat(stored(things)).containsExactly("a0");
    }

    @Test
    void appendKeepsWhatIsPendingAndReplaceDoesNot() {
        String things = App.objectClass(KEYED, "{key: 'a'}", "{key: 'b'}");
        Function<String, List<String>> after = settings -> Documents.each(
                on(
                                things,
                                node("read", keyed("a")),
                                node("update", "dataSource: 's', values: {n: 9}"),
                                node("read", "dataSource: 's'" + settings))
                        .result()
                        .path("s"),
                "n");
        assertThat(after.apply(", append: true")).containsExactly("9", "0");
        assertThat(after.apply(", offset: 0, limit: 1")).containsExactly("0");
    }

    @Test
    void aFilterThatResolvesToNothingDeletesNothing() {
        String things = App.objectClass(KEYED, "{key: 'a'}");
        assertThat(on(things, READ, node("delete", "dataSource: 's', filter: '{{ $user.attributes.filter }}'"))
                        .error())
                .contains("resolved to null");
        on(things, READ, node("delete", keyed("{{ s[9].key }}"))).result();
        assertThat(stored(things)).hasSize(1);
    }

    @Test
    void anIdFromOutsideIsLoadedUnderTheCallersGrants() {
        String things = App.objectClass(
                "{properties: [{name: 'open', type: 'boolean'}], permissions: [{role: 'clerk', operations: ['read'], where: [{property: 'open', op: 'eq', value: true}]}]}",
                "{open: true}",
                "{open: false}");
        List<String> ids = Documents.each(ADMIN.objects(things), "id");
        TestFlow flow = App.flow(
                "{runBy: ['clerk'], dataSources: [{name: 's', class: '%s', input: true}], returns: ['s']}", things);
        Client clerk = App.user("clerk");
        assertThat(Documents.each(
                        flow.result(clerk, "{s: ['%s', {open: false}]}".formatted(ids.getFirst()))
                                .path("s"),
                        "open"))
                .containsExactly("true", "false");
        assertThat(clerk.post(flow.runs(), "{params: {s: '%s'}}".formatted(ids.getLast()))
                        .refused(422))
                .contains("There is no");
    }

    @Test
    void aLongStreamableDataSourceIsSentLessOftenAndWholeAtTheEnd() {
        String things = App.objectClass("{properties: [{name: 'n', type: 'integer'}]}");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 's', class: '%s', streamable: true}], nodes: [{id: 'each', type: 'forEach', items: %s, nodes: [
                   {id: 'add', type: 'createObjects', dataSource: 's', values: {n: '{{ item }}'}}]}]}""", things, IntStream.range(0, 400).boxed().toList());
        List<JsonNode> sent = ADMIN.events(flow.run(), "value.changed");
        assertThat(sent).hasSizeBetween(105, 120);
        assertThat(sent.getLast().path("value")).hasSize(400);
    }

    @Test
    void aFilterFollowsAReferenceToAnUnsavedObjectAndAnUpsertKeepsTheOrder() {
        String customers = App.objectClass("{properties: [{name: 'key', type: 'string', unique: true}]}", "{key: 'a'}");
        String orders =
                App.objectClass("{properties: [{name: 'c', type: 'reference', class: '%s'}]}".formatted(customers));
        JsonNode result = App.flow("""
                {dataSources: [{name: 'cs', class: '%s'}, {name: 'os', class: '%s'}], returns: ['cs', 'os'], nodes: [
                   {id: 'c', type: 'createObjects', dataSource: 'cs', values: [{key: 'a'}, {key: 'b'}]},
                   {id: 'o', type: 'createObjects', dataSource: 'os', values: {c: '{{ cs[1].id }}'}},
                   {id: 'drop', type: 'removeObjects', dataSource: 'os', filter: [{property: 'c.key', op: 'ne', value: 'b'}]},
                   {id: 'save', type: 'persistObjects', dataSources: ['cs'], upsertBy: 'key'}]}""", customers, orders).result();
        assertThat(result.path("os")).hasSize(1);
        assertThat(Documents.each(result.path("cs"), "key")).containsExactly("a", "b");
    }
}
