package dev.sluice.data.external;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import dev.sluice.run.live.LiveRun;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.DatabaseLink;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Flows that save to a team's database: the keys that it makes, rehearsals, and a crash at each point. */
@ParameterizedClass
@EnumSource(value = Store.class, mode = EXCLUDE, names = "OWN")
class ConnectedSavesTest {
    private final TeamDatabase database;
    private final String table = unique("sale");

    ConnectedSavesTest(Store store) {
        database = store.database();
    }

    /** The classes of sales and of their lines. */
    private List<String> sales(String connection) {
        database.sql("""
                create table %1$s (id $key, note varchar(60), twin integer, foreign key (twin) references %1$s (id));
                create table %1$s_line (id $key, sale integer not null, loose bigint, foreign key (sale) references %1$s (id));
                insert into %1$s (note) values ('first')""", table);
        return TeamDatabase.classes(connection, table, table + "_line");
    }

    private List<String> stored() {
        return database.sql(
                "select s.id, note, twin, l.id, loose from %1$s s left join %1$s_line l on sale = s.id order by 1, 4",
                table);
    }

    private TestFlow selling(String connection, String notes) {
        List<String> classes = sales(connection);
        return App.flow("""
                {dataSources: [{name: 's', class: '%1$s'}, {name: 'l', class: '%2$s'}, {name: 'n', class: '%3$s'}],
                 variables: [{name: 'id', type: 'reference', class: '%1$s'}, {name: 'found', type: 'integer'}], nodes: [
                  {id: 'a', type: 'createObjects', dataSource: 's', values: [{note: 'a'}, {note: 'b'}]}, {id: 'b', type: 'setVariable', variable: 'id', value: '{{ s[0].id }}'},
                  {id: 'c', type: 'updateObjects', dataSource: 's', filter: [{property: 'note', op: 'eq', value: 'a'}], values: {twin: '{{ s[1].id }}'}},
                  {id: 'd', type: 'updateObjects', dataSource: 's', filter: [{property: 'note', op: 'eq', value: 'b'}], values: {twin: '{{ id }}'}},
                  {id: 'e', type: 'createObjects', dataSource: 'l', values: {sale: '{{ id }}'}}, {id: 'f', type: 'createObjects', dataSource: 'n', values: {text: '{{ id }}'}},
                  {id: 'g', type: 'persistObjects', dataSources: ['s']},
                  {id: 'h', type: 'createObjects', dataSource: 'l', values: {sale: '{{ s[1].id }}', loose: '{{ Number(id) }}'}},
                  {id: 'i', type: 'createObjects', dataSource: 'n', values: {text: 'Sale {{ id }}.'}},
                  {id: 'j', type: 'persistObjects', dataSources: ['l']}, {id: 'k', type: 'persistObjects', dataSources: ['n']},
                  {id: 'm', type: 'readObjects', dataSource: 'l', filter: [{property: 'sale.twin.note', op: 'eq', value: 'b'}]},
                  {id: 'o', type: 'setVariable', variable: 'found', value: '{{ l.length }}'}]}""", classes.getFirst(), classes.getLast(), notes);
    }

    private void assertSold(String notes) {
        assertThat(stored()).containsExactly("1|first|null|null|null", "2|a|3|1|null", "3|b|2|2|2");
        assertThat(Documents.each(ADMIN.objects(notes), "text")).containsExactly("2", "Sale 2.");
    }

    @Test
    void whateverHasANewObjectsIdGetsTheKeyThatTheDatabaseMakes() {
        String notes = App.objectClass("{properties: [{name: 'text', type: 'string'}]}");
        JsonNode run = selling(database.name(), notes).run();
        assertThat(run.path("result")).as(run::toString).isEqualTo(json("{id: '2', found: 1}"));
        assertSold(notes);
        FinishedRun finished = FinishedRun.of(run);
        assertThat(finished.replay("1").path("same").booleanValue()).isTrue();
        assertThat(Documents.each(
                        ADMIN.items("runs?object="
                                + finished.changes().at("/0/class").stringValue() + "/2"),
                        "id"))
                .containsExactly(finished.id());
        assertThat(finished.post("undo").ok().path("conflicts")).isEmpty();
        assertThat(stored()).containsExactly("1|first|null|null|null");
    }

    @Test
    void aRehearsalNeedsOnlyAnAccountThatReadsAndItsCommitPutsTheRealKeysInPlace() {
        String connection = unique("erp");
        database.connect(connection, "reader", database.port(), "{}").ok();
        String notes = App.objectClass("{properties: [{name: 'text', type: 'string'}]}");
        FinishedRun rehearsal = FinishedRun.rehearsalOf(selling(connection, notes));
        assertThat(rehearsal.run().at("/result/found").intValue(0))
                .as(rehearsal.run()::toString)
                .isEqualTo(1);
        assertThat(rehearsal.preview().path("conflicts")).isEmpty();
        assertThat(rehearsal.post("commit").refused(403)).contains("for reading only");
        assertThat(ADMIN.objects(notes)).isEmpty();

        database.connect(connection, "writer", database.port(), "{writable: true}")
                .ok();
        rehearsal.post("commit").ok();
        assertSold(notes);
        assertThat(Documents.each(rehearsal.changes(), "id")).startsWith("2", "3", "1", "2");
    }

    @Test
    void aRehearsalThatAnotherHasStartedIsCommittedWithThatOnesKeys() {
        List<String> classes = sales(database.name());
        TestFlow child = App.flow("""
                {params: [{name: 'sale', type: 'reference', class: '%s'}], dataSources: [{name: 'l', class: '%s'}],
                 nodes: [{id: 'a', type: 'createObjects', dataSource: 'l', values: {sale: '{{ sale }}'}}, {id: 'b', type: 'persistObjects', dataSources: ['l']}]}""", classes.getFirst(), classes.getLast());
        FinishedRun parent = FinishedRun.rehearsalOf(App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'a', type: 'createObjects', dataSource: 's', values: {note: 'a'}}, {id: 'b', type: 'persistObjects', dataSources: ['s']},
                 {id: 'c', type: 'runFlow', flow: '%s', action: 'main', async: true, params: {sale: '{{ s[0].id }}'}}]}""", classes.getFirst(), child.name()));
        JsonNode started = ADMIN.until(
                "succeeded", ADMIN.items("runs?parent=" + parent.id()).get(0));

        parent.post("commit").ok();
        FinishedRun.of(started).post("commit").ok();

        assertThat(stored()).containsExactly("1|first|null|null|null", "2|a|null|1|null");
    }

    @Test
    void aCommitLeavesTheMadePartOfAKeyToTheDatabaseAndFiresWhatARealRunWould() {
        database.sql("""
                create table %1$s (id $key, n integer);
                create table %1$s_part (id %2$s, sale integer not null, twin bigint, primary key (id, sale), foreign key (sale) references %1$s (id))""", table, database.isPostgres() ? "serial" : "integer auto_increment");
        String account = App.account();
        JsonNode classes = Json.of(
                TeamDatabase.proposed(database.name(), table, table + "_part").values());
        classes.forEach(
                made -> made.asObject().set("permissions", json("[{role: '%s', operations: ['read']}]", account)));
        ADMIN.post("apply", Json.object().put("format", 1).set("classes", classes))
                .ok();
        List<String> names = Documents.each(classes, "name");
        TestFlow triggered = App.triggered(
                account,
                "{type: 'dataChange', class: '%s', filter: [{property: 'sale.n', op: 'eq', value: 1}]}"
                        .formatted(names.getLast()),
                "{}");

        FinishedRun.rehearsalOf(App.flow("""
                {dataSources: [{name: 's', class: '%s'}, {name: 'p', class: '%s'}], nodes: [{id: 'a', type: 'createObjects', dataSource: 's', values: {n: 1}},
                 {id: 'b', type: 'createObjects', dataSource: 'p', values: {sale: '{{ s[0].id }}'}}, {id: 'c', type: 'persistObjects', dataSources: ['s', 'p']},
                 {id: 'd', type: 'createObjects', dataSource: 'p', values: {sale: '{{ s[0].id }}', twin: '{{ p[0].key }}'}}, {id: 'e', type: 'persistObjects', dataSources: ['p']}]}""", names.getFirst(), names.getLast()))
                .post("commit")
                .ok();

        assertThat(database.sql("select * from %s_part order by 1", table)).containsExactly("1|1|null", "2|1|1");
        assertThat(triggered.allRuns()).hasSize(2);
    }

    @Test
    void aRehearsalFollowsCascadesAsTheDatabaseWill() {
        database.sql("""
                create table %1$s (id $key, n integer);
                create table %1$s_line (id $key, sale integer, other integer, foreign key (sale) references %1$s (id) on delete cascade, foreign key (other) references %1$s (id) on delete set null);
                insert into %1$s (n) values (1), (2); insert into %1$s_line (sale, other) values (1, 2), (2, 1)""", table);
        List<String> classes = TeamDatabase.classes(database.name(), table, table + "_line");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 's', class: '%s'}, {name: 'l', class: '%s'}], returns: ['l'], nodes: [{id: 'a', type: 'readObjects', dataSource: 's', limit: 1},
                 {id: 'b', type: 'deleteObjects', dataSource: 's'}, {id: 'c', type: 'readObjects', dataSource: 'l'}]}""", classes.getFirst(), classes.getLast());
        JsonNode rehearsed = FinishedRun.rehearsalOf(flow).run();
        assertThat(rehearsed.path("result"))
                .as(rehearsed::toString)
                .isEqualTo(flow.result())
                .isEqualTo(json("{l: [{id: '2', sale: '2', other: null}]}"));
    }

    @Test
    void anAgentIsToldANewObjectsKeyAndACalledActionSavesItOnce() {
        String sales = sales(database.name()).getFirst();
        FakeModel model = FakeModel.that(
                calls("create_s", "{note: 'a'}"),
                calls("persist_s", "{}"),
                calls("update_s", "{id: 2, note: 'b'}"),
                calls("persist_s", "{}"),
                says("Done."));
        model.flow(
                        "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'update', 'persist']}]}",
                        "{dataSources: [{name: 's', class: '%s'}]}".formatted(sales))
                .result();
        assertThat(model.results().get(1)).contains(":\"2\"}");

        JsonNode result = App.flow(
                        json("""
                        {dataSources: [{name: 's', class: '%s'}], returns: ['s'], nodes: [{id: 'a', type: 'createObjects', dataSource: 's', values: {note: 'c'}},
                         {id: 'b', type: 'runAction', action: 'save', params: {given: '{{ s }}'}}, {id: 'c', type: 'updateObjects', dataSource: 's', values: {twin: 1}},
                         {id: 'd', type: 'persistObjects', dataSources: ['s']}]}""", sales),
                        json(
                                "{name: 'save', dataSources: [{name: 'given', class: '%s', input: true}], nodes: [{id: 'p', type: 'persistObjects', dataSources: ['given']}]}",
                                sales))
                .result();
        assertThat(result).isEqualTo(json("{s: [{id: '3', note: 'c', twin: '1'}]}"));
        assertThat(stored()).containsExactly("1|first|null|null|null", "2|b|null|null|null", "3|c|1|null|null");
    }

    private TestFlow adding(String sales) {
        return App.flow("""
                {dataSources: [{name: 's', class: '%s'}], returns: ['s'], nodes: [{id: 'a', type: 'createObjects', dataSource: 's', values: {note: 'new'}},
                 {id: 'b', type: 'persistObjects', dataSources: ['s']}]}""", sales);
    }

    /** How the run ended and how often it saved. The rows are then deleted. */
    private String outcome(JsonNode run) {
        List<String> added = database.sql("select id from %s where note = 'new'", table);
        database.sql("delete from %s where note = 'new'", table);
        if (run.path("status").stringValue().equals("succeeded")) {
            assertThat(Documents.each(run.at("/result/s"), "id")).isEqualTo(added);
            assertThat(Documents.each(FinishedRun.of(run).changes(), "id")).isEqualTo(added);
        }
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
        return run.at("/error/code").stringValue("succeeded") + " " + added.size();
    }

    @Test
    void aCrashAtEachPointLeavesASaveDoneOnceOrNotAtAll() {
        try (var link = new DatabaseLink(database)) {
            String sales = sales(link.name()).getFirst();
            TestFlow flow = adding(sales);
            String account = App.account();
            ObjectNode definition = TeamDatabase.proposed(link.name(), table).get(table);
            ADMIN.apply("classes", definition.set("permissions", json("[{role: '%s', operations: ['read']}]", account)))
                    .ok();
            TestFlow triggered =
                    App.triggered(account, "{type: 'dataChange', class: '%s', on: ['create']}".formatted(sales), "{}");
            List<String> outcomes = new ArrayList<>();
            for (int commits = 1; commits <= 3; commits++)
                outcomes.add(
                        outcome(Crash.afterCommit(commits, flow, Json.object()).orElseThrow()));
            for (DatabaseLink.Fault fault : List.of(DatabaseLink.Fault.REQUEST_LOST, DatabaseLink.Fault.NONE)) {
                var live = new CompletableFuture<LiveRun>();
                link.atNextCommit(fault, () -> live.join().lock().close());
                outcomes.add(outcome(Crash.resumed(Crash.start(flow, Json.object(), live::complete))));
            }
            // Before the save, just before its commit, after its journal entry, during its commit, and between that and
            // its entry.
            assertThat(outcomes)
                    .isEqualTo(
                            database.isPostgres()
                                    ? Collections.nCopies(5, "succeeded 1")
                                    : List.of(
                                            "succeeded 1",
                                            "outcome_unknown 0",
                                            "succeeded 1",
                                            "outcome_unknown 0",
                                            "outcome_unknown 1"));
            assertThat(triggered.allRuns())
                    .hasSameSizeAs(
                            outcomes.stream().filter(one -> one.endsWith(" 1")).toList());
        }
    }

    @Test
    void aConnectionThatIsLostDuringACommitIsAskedAboutWhereItCanBe() {
        try (var link = new DatabaseLink(database)) {
            TestFlow flow = adding(sales(link.name()).getFirst());
            List<String> outcomes = new ArrayList<>();
            for (DatabaseLink.Fault fault : List.of(DatabaseLink.Fault.REQUEST_LOST, DatabaseLink.Fault.ANSWER_LOST)) {
                link.atNextCommit(fault, () -> {});
                outcomes.add(outcome(flow.run()));
            }
            assertThat(outcomes)
                    .isEqualTo(
                            database.isPostgres()
                                    ? List.of("database 0", "succeeded 1")
                                    : List.of("outcome_unknown 0", "outcome_unknown 1"));
        }
    }

    @Test
    void aCommitThatIsCutShortIsFinishedAndNeverRepeated() {
        try (var link = new DatabaseLink(database)) {
            FinishedRun rehearsal =
                    FinishedRun.rehearsalOf(adding(sales(link.name()).getFirst()));
            // Sluice's own transaction dies between the two commits.
            link.atNextCommit(
                    DatabaseLink.Fault.NONE,
                    () -> App.bean(Database.class)
                            .sql()
                            .execute(
                                    "select pg_terminate_backend(pid, 5000) from pg_stat_activity where state = 'idle in transaction' and query like 'delete%unconfirmed_saves%' and datname = current_database()"));
            rehearsal.post("commit").is(503);

            if (database.isPostgres()) {
                assertThat(rehearsal.post("discard").refused(409)).contains("Commit it again");
                rehearsal.post("commit").ok();
            } else
                assertThat(rehearsal.post("commit").is(409).path("code").stringValue())
                        .isEqualTo("outcome_unknown");
            assertThat(stored()).hasSize(2);
            if (database.isPostgres())
                assertThat(rehearsal.post("undo").ok().path("undone").intValue())
                        .isEqualTo(1);
        }
    }
}
