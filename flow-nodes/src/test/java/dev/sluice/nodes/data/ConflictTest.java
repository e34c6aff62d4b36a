package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.journal.JournalReader;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Concurrently;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ConflictTest {
    private static final String READ = "{id: 'read', type: 'readObjects', dataSource: 's'}";
    private static final String PERSIST = "{id: 'persist', type: 'persistObjects', dataSources: ['s']}";
    private static final String SOURCES = "dataSources: [{name: 's', class: '%1$s'}, {name: 't', class: '%1$s'}]";

    private final String stock = App.objectClass(
            "{properties: [{name: 'key', type: 'string', unique: true}, {name: 'n', type: 'integer'}, {name: 'price', type: 'decimal', scale: 2}, {name: 'status', type: 'string'}]}",
            "{key: 'a', n: 100, price: 1.10, status: 'open'}");
    private final String path = "classes/%s/objects/%s".formatted(stock, stored("id"));

    private String stored(String property) {
        return Json.spliced(ADMIN.objects(stock).path(0).path(property));
    }

    private void change(String values) {
        ADMIN.send("PATCH", path, values).ok();
    }

    private static String update(String values) {
        return "{id: '%s', type: 'updateObjects', dataSource: 's', values: %s}"
                .formatted(Documents.unique("update"), values);
    }

    private JsonNode action(String settings, String... nodes) {
        return json(
                "{%s, returns: ['s'], %s nodes: [%s]}", SOURCES.formatted(stock), settings, String.join(",", nodes));
    }

    private TestFlow flow(String... nodes) {
        return App.flow(action("", nodes));
    }

    /** A node during which someone else makes that change. */
    private String meanwhile(String values) {
        var other = new FakeServer((_, exchange) -> {
            change(values);
            FakeServer.send(exchange, 200, "application/json", "{}");
        });
        return "{id: '%s', type: 'http', url: '%s'}".formatted(Documents.unique("other"), other.url());
    }

    private static JsonNode post(JsonNode run, String what) {
        return ADMIN.post(
                        "runs/%s/%s".formatted(run.path("id").stringValue(), what),
                        what.equals("replay") ? "{version: 1}" : null)
                .ok();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {n: '{{ s[0].n - 1 }}'} | {n: 600}          | failed    | 600 open
            {n: 99}                 | {n: 99}           | failed    | 99 open
            {n: 99, status: 'done'} | {status: 'held'}  | failed    | 100 held
            {status: 'done'}        | {status: 'done'}  | succeeded | 100 done
            {status: 'done'}        | {n: 600}          | succeeded | 600 done
            {n: {add: -1}}          | {n: 600}          | succeeded | 599 open
            {n: {add: -1}}          | {n: null}         | succeeded | -1 open""")
    void aSaveConflictsWithWhatHasChangedOfWhatItWrites(String mine, String theirs, String status, String left) {
        JsonNode run = flow(READ, meanwhile(theirs), update(mine), PERSIST).run();
        assertThat(run.path("status").stringValue()).isEqualTo(status);
        assertThat(run.at("/error/code").stringValue("conflict")).isEqualTo("conflict");
        assertThat(stored("n") + " " + stored("status")).isEqualTo(left);
        assertThat(post(run, "replay").path("difference")).isEqualTo(Json.NULL);
    }

    @Test
    void readingAgainDoesNotExcuseAPendingChangeButStartingOverDoes() {
        String take = update("{n: '{{ s[0].n - 1 }}'}");
        assertThat(flow(
                                READ,
                                take,
                                meanwhile("{n: 600}"),
                                "{id: 'more', type: 'readObjects', dataSource: 's', append: true}",
                                PERSIST)
                        .error())
                .startsWith("conflict:")
                .contains("changed its n")
                .doesNotContain("600");
        JsonNode result = App.flow(action(
                        "variables: [{name: 'present', type: 'integer'}],",
                        READ,
                        take,
                        meanwhile("{n: 50}"),
                        "{id: 'try', type: 'try', nodes: [%s], catch: [{id: 'note', type: 'log', message: '{{ $error.details[0].current.n }}'}, %s, %s, %s]}"
                                .formatted(
                                        PERSIST,
                                        READ.replace("'read'", "'again'"),
                                        update("{n: '{{ s[0].n - 1 }}'}"),
                                        PERSIST.replace("'persist'", "'retry'"))))
                .run();
        assertThat(each(Json.of(ADMIN.events(result, "log")), "message")).containsExactly("50");
        assertThat(stored("n")).isEqualTo("49");
    }

    @Test
    void aDeleteConflictsWithAnyChangeAndOverwriteLetsTheLastWriteWin() {
        String delete = "{id: 'delete', type: 'deleteObjects', dataSource: 's'%s}";
        assertThat(flow(READ, meanwhile("{status: 'needed'}"), delete.formatted(""))
                        .error())
                .startsWith("conflict:");
        flow(READ, meanwhile("{n: 600}"), update("{n: 90}"), PERSIST.replace("}", ", onConflict: 'overwrite'}"))
                .result();
        assertThat(stored("n")).isEqualTo("90");
        flow(READ, meanwhile("{status: 'other'}"), delete.formatted(", onConflict: 'overwrite'"))
                .result();
        assertThat(ADMIN.objects(stock)).isEmpty();
    }

    @Test
    void aRunDoesNotConflictWithItsOwnSaves() {
        String all =
                "{properties: [{name: 'at', type: 'datetime'}, {name: 'd', type: 'decimal'}, {name: 'j', type: 'json'}, {name: 'b', type: 'boolean'}, {name: 'l', type: 'string', list: true}, {name: 'n', type: 'integer'}]}";
        String things = App.objectClass(all);
        App.flow(
                        "{%s, nodes: [{id: 'new', type: 'createObjects', dataSource: 's', values: {at: '2027-01-02T03:04:05.123456789+01:00', d: 1.50, j: {z: 1.0, a: [1e3]}, l: ['x']}}, %s, %s, %s, %s, %s, {id: 'delete', type: 'deleteObjects', dataSource: 's'}]}",
                        SOURCES.formatted(things),
                        PERSIST,
                        update("{n: {add: 2}, d: {add: 0.25}}"),
                        PERSIST.replace("'persist'", "'second'"),
                        update("{n: '{{ s[0].n * 2 }}', at: '{{ $now }}'}"),
                        PERSIST.replace("'persist'", "'third'"))
                .result();
        assertThat(ADMIN.objects(things)).isEmpty();
    }

    @Test
    void anAmountIsExactShowsWhatItCameToAndIsUndoneBySubtracting() {
        JsonNode run = flow(
                        READ,
                        update("{n: {add: -1}, price: {add: 0.2}}"),
                        update("{n: {add: '{{ -2 }}'}}"),
                        meanwhile("{n: 50}"),
                        PERSIST,
                        meanwhile("{n: {add: 1000}}"),
                        update("{n: {add: -4}}"),
                        PERSIST.replace("'persist'", "'again'"))
                .run();
        assertThat(Json.spliced(run.at("/result/s/0/n")) + " " + stored("price"))
                .isEqualTo("1043 1.30");
        change("{n: {add: 7}}");
        assertThat(post(run, "undo").path("conflicts")).isEmpty();
        assertThat(stored("n") + " " + stored("price")).isEqualTo("1057 1.10");
    }

    @Test
    void undoingAnAmountLeavesAnUnsetNumberUnsetAndTooLargeASumIsRefused() {
        change("{n: null}");
        post(flow(READ, update("{n: {add: 5}}"), PERSIST).run(), "undo");
        assertThat(stored("n")).isEmpty();
        change("{n: 9223372036854775807}");
        assertThat(flow(READ, update("{n: {add: 1}}"), PERSIST).error()).startsWith("validation:");
        assertThat(ADMIN.send("PATCH", path, "{status: {add: 1}}").refused(422)).contains("status");
    }

    @Test
    void aRehearsedAmountIsCommittedOntoWhatIsStoredByThen() {
        TestFlow flow = flow(
                READ,
                update("{n: {add: -1}}"),
                PERSIST,
                meanwhile("{n: 50}"),
                READ.replace("'read'", "'again'"),
                update("{n: {add: -2}}"),
                PERSIST.replace("'persist'", "'twice'"));
        JsonNode rehearsal = ADMIN.post(flow.runs() + "?rehearse=true", "{}").ok();
        assertThat(Json.spliced(rehearsal.at("/result/s/0/n")) + " " + stored("n"))
                .isEqualTo("47 50");
        change("{n: 600}");
        post(rehearsal, "commit");
        assertThat(stored("n")).isEqualTo("597");
    }

    @Test
    void anUpsertAddsToTheObjectThatHasTheKey() {
        flow(
                        "{id: 'new', type: 'createObjects', dataSource: 's', values: [{key: 'a', n: 0}, {key: 'b', n: 0}]}",
                        update("{n: {add: 1}}"),
                        PERSIST.replace("}", ", upsertBy: 'key'}"))
                .result();
        assertThat(each(ADMIN.objects(stock), "n")).containsExactly("101", "1");
    }

    private static String upsert(String dataSource, String n) {
        return ("{id: '%1$s', type: 'createObjects', dataSource: '%2$s', values: {key: 'a', n: '{{ %3$s }}'}},"
                        + "{id: '%1$s-save', type: 'persistObjects', dataSources: ['%2$s'], upsertBy: 'key'}")
                .formatted(Documents.unique("upsert"), dataSource, n);
    }

    @ParameterizedTest
    @ValueSource(strings = {"s", "t"})
    void anUpsertConflictsOnlyWhereTheRunHasReadTheObjectSinceItLastUpsertedIt(String into) {
        String take = upsert(into, "s[0].n - 1");
        JsonNode stale = flow(READ, meanwhile("{n: 600}"), take).run();
        assertThat(stale.at("/error/code").stringValue("") + stored("n")).isEqualTo("conflict600");
        assertThat(post(stale, "replay").path("difference")).isEqualTo(Json.NULL);

        String again = READ.replace("'read'", "'again'");
        assertThat(flow(upsert(into, "1"), again, meanwhile("{n: 700}"), take).error())
                .startsWith("conflict:");
        flow(READ, meanwhile("{status: 'held'}"), take, upsert(into, "5"), meanwhile("{n: 600}"), upsert(into, "7"))
                .result();
        assertThat(stored("n") + stored("status")).isEqualTo("7held");
        flow(READ, meanwhile("{n: 600}"), take.replace("'key'}", "'key', onConflict: 'overwrite'}"))
                .result();
        assertThat(stored("n")).isEqualTo("6");
    }

    @Test
    void anObjectThatALoopPassesOnAndGetsBackTakesNoMoreRoomEachTime() {
        TestFlow flow = App.flow(
                action(
                        "params: [{name: 'rounds', type: 'integer'}],",
                        READ,
                        "{id: 'loop', type: 'forEach', items: '{{ Array(rounds).fill(0) }}', as: 'round', nodes: [{id: 'call', type: 'runAction', action: 'take', params: {s: '{{ s }}'}, outputs: {s: 's'}}]}",
                        PERSIST),
                json(
                        "{name: 'take', dataSources: [{name: 's', class: '%s', input: true}], returns: ['s'], nodes: [%s]}",
                        stock, update("{n: {add: -1}}")));
        List<Integer> sizes = Stream.of(20, 80)
                .map(rounds -> flow.run(ADMIN, "{rounds: %d}".formatted(rounds)))
                .map(run -> Json.text(Json.of(JournalReader.of(
                                        App.bean(Database.class).sql(),
                                        UUID.fromString(run.path("id").stringValue()))
                                .entries()
                                .toList()))
                        .length())
                .toList();
        assertThat(stored("n")).isEqualTo("0");
        assertThat(sizes.getLast()).isLessThan(5 * sizes.getFirst());
    }

    /** Wherever the server dies. */
    @Test
    void whatACalledActionSavesOfACopyIsSavedOnceAndShowsInItsCaller() {
        String call = "{id: '%s', type: 'runAction', action: 'save', params: {s: '{{ s }}'}}";
        TestFlow flow = App.flow(
                action(
                        "",
                        READ,
                        update("{n: {add: -1}, price: 2}"),
                        call.formatted("first"),
                        call.formatted("second"),
                        update("{n: {add: -100}, status: '{{ s[0].status }}!'}"),
                        PERSIST),
                json(
                        "{name: 'save', dataSources: [{name: 's', class: '%s', input: true}], nodes: [%s, %s]}",
                        stock, update("{n: {add: -10}, status: '{{ s[0].status }}.'}"), PERSIST));
        for (int commits = 1; ; commits++) {
            change("{n: 1000, price: 1, status: 'open'}");
            boolean crashed = Crash.afterCommit(commits, flow, Json.object()).isPresent();
            assertThat(List.of(stored("n"), stored("price"), stored("status")))
                    .as("after commit %d", commits)
                    .containsExactly("879", "2.00", "open..!");
            if (!crashed) break;
        }
    }

    @Test
    void aStaleIfMatchChangesNothing() {
        String tag = ADMIN.get(path).header("ETag");
        Client.Answer first = ADMIN.send("PATCH", path, "{n: 1}", "If-Match", "\"other\", " + tag);
        assertThat(first.header("ETag"))
                .isEqualTo(ADMIN.get(path).header("ETag"))
                .isNotEqualTo(tag);
        for (String stale : List.of(tag, "W/" + first.header("ETag"), "nonsense")) {
            ADMIN.send("PATCH", path, "{status: 'lost'}", "If-Match", stale).is(412);
            ADMIN.send("DELETE", path, null, "If-Match", stale).is(412);
        }
        ADMIN.send("PATCH", path, "{n: 2}", "If-Match", "*").ok();
        String shared = ADMIN.get(path).header("ETag");
        assertThat(Concurrently.run(
                        8,
                        _ -> ADMIN.send("PATCH", path, "{status: 'mine'}", "If-Match", shared)
                                .status()))
                .containsOnly(200, 412)
                .containsOnlyOnce(200);
    }

    @Test
    void savesToTwoClassesInOppositeOrderDoNotDeadlock() {
        String other = App.objectClass(
                "{properties: [{name: 'key', type: 'string', unique: true}, {name: 'n', type: 'integer'}]}");
        List<TestFlow> flows = Stream.of("'s', 't'", "'t', 's'")
                .map(order -> App.flow("""
                        {dataSources: [{name: 's', class: '%s'}, {name: 't', class: '%s'}], nodes: [
                          {id: 's', type: 'createObjects', dataSource: 's', values: {key: 'z', n: 1}},
                          {id: 't', type: 'createObjects', dataSource: 't', values: {key: 'z', n: 1}},
                          {id: 'persist', type: 'persistObjects', dataSources: [%s], upsertBy: 'key'}]}""", stock, other, order))
                .toList();
        assertThat(Concurrently.run(
                        20, i -> flows.get(i % 2).run().path("status").stringValue()))
                .containsOnly("succeeded");
    }

    /** Each run changes a number and a text in some way. What is stored must be what the runs that succeeded come to. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void concurrentRunsLoseNoUpdate(long seed) {
        String params = "params: [{name: 'by', type: 'integer'}, {name: 'mark', type: 'string'}],";
        String set = update("{n: '{{ s[0].n + by }}', status: '{{ s[0].status }} {{ mark }}'}");
        String add = update("{n: {add: '{{ by }}'}}");
        String pause = "{id: 'pause', type: 'sleep', seconds: 0.005}";
        String again = "{id: 'again', type: 'readObjects', dataSource: 's', append: true}";
        List<TestFlow> flows = List.of(
                App.flow(action(params, READ, add, pause, PERSIST)),
                App.flow(action(params, READ, set, PERSIST)),
                App.flow(action(params, READ, pause, set, PERSIST)),
                App.flow(action(params, READ, set, pause, again, PERSIST)),
                App.flow(action(params + "oneAtATime: 'stock',", READ, set, PERSIST)));
        var random = new Random(seed);
        int[] kinds = random.ints(60, 0, flows.size()).toArray();
        int[] amounts = random.ints(60, 1, 1_000).toArray();
        List<JsonNode> runs = Concurrently.run(
                60,
                i -> ADMIN.until(
                        "succeeded|failed",
                        flows.get(kinds[i]).run(ADMIN, "{by: %d, mark: 'm%d'}".formatted(amounts[i], i))));

        List<Integer> saved = IntStream.range(0, 60)
                .filter(i -> runs.get(i).path("error").isNull())
                .boxed()
                .toList();
        assertThat(runs)
                .allMatch(run -> run.at("/error/code").stringValue("conflict").equals("conflict"));
        assertThat(saved)
                .containsAll(IntStream.range(0, 60)
                        .filter(i -> kinds[i] == 0)
                        .boxed()
                        .toList());
        assertThat(Integer.parseInt(stored("n")))
                .isEqualTo(100 + saved.stream().mapToInt(i -> amounts[i]).sum());
        assertThat(stored("status").split(" ", -1))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                Stream.of("open"),
                                saved.stream().filter(i -> kinds[i] != 0).map(i -> "m" + i))
                        .toList());
    }

    @Test
    void aCallerWithNoGrantToReadIsRefusedAndNotToldThatThereIsNothing() {
        String role = Documents.unique("clerk");
        String orders =
                App.objectClass("""
                {properties: [{name: 'item', type: 'reference', class: '%s'}, {name: 'region', type: 'string'}],
                 permissions: [{role: '%s', operations: ['read'], direct: true, where: [{property: 'region', op: 'eq', value: 'north'}]},
                               {role: '%2$sWriter', operations: ['create'], direct: true}]}""".formatted(stock, role), "{item: '%s', region: 'south'}".formatted(stored("id")));
        Client clerk = App.user(role);
        BiFunction<String, String, TestFlow> reading = (objectClass, filter) -> App.flow(
                "{runBy: ['%s'], dataSources: [{name: 's', class: '%s'}], returns: ['s'], nodes: [{id: 'read', type: 'readObjects', dataSource: 's', filter: %s}]}",
                role, objectClass, filter);

        assertThat(reading.apply(stock, "[]").error(clerk, "{}"))
                .startsWith("permission:")
                .contains(stock);
        assertThat(reading.apply(orders, "[{property: 'item.n', op: 'gt', value: 0}]")
                        .error(clerk, "{}"))
                .startsWith("permission:")
                .contains(stock);
        assertThat(reading.apply(orders, "[]").result(clerk, "{}").path("s")).isEmpty();
        TestFlow hearing = App.triggered(App.account(), "{type: 'dataChange', class: '%s'}".formatted(stock), "{}");
        change("{n: 1}");
        assertThat(hearing.untilRuns("failed").getFirst().at("/error/code").stringValue())
                .isEqualTo("permission");
        Client writer = App.user(role + "Writer");
        writer.get("classes/%s/objects".formatted(orders)).is(403);
        writer.get("classes/%s/export".formatted(orders)).is(403);
        writer.post("classes/%s/objects".formatted(orders), "{}").ok();
    }
}
