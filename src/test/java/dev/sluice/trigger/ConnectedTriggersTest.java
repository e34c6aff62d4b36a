package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.UNANNOUNCED_CHANGES;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.DatabaseLink;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestFlow;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.jooq.DSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

/** A change in a team's database starts its trigger's run once if it was saved, and never if it wasn't, wherever its server stops. */
@ParameterizedClass
@EnumSource(value = Store.class, mode = EXCLUDE, names = "OWN")
class ConnectedTriggersTest {
    private final TeamDatabase database;
    private final String table = unique("order");
    private final DSLContext own = App.bean(Database.class).sql();

    @AutoClose
    private final DatabaseLink link;

    private final String orders;
    private final TestFlow triggered;

    ConnectedTriggersTest(Store store) {
        database = store.database();
        link = new DatabaseLink(database);
        database.sql("""
                create table %1$s (id $key, n integer, parent integer, foreign key (parent) references %1$s (id));
                insert into %1$s (n) values (1), (2)""", table);
        String account = App.account();
        ObjectNode definition = TeamDatabase.proposed(link.name(), table).get(table);
        ADMIN.apply("classes", definition.set("permissions", json("[{role: '%s', operations: ['read']}]", account)))
                .ok();
        orders = definition.path("name").stringValue();
        triggered = App.triggered(
                account,
                "{type: 'dataChange', class: '%s', filter: [{property: 'parent.n', op: 'ne', value: 2}]}"
                        .formatted(orders),
                "{}");
    }

    /** The ways to save, each with the number of changes that it makes. */
    enum Save {
        CREATE(1),
        UPDATE(1),
        DELETE(1),
        IMPORT(3),
        RUN(1),
        COMMIT(1),
        UNDO(1);

        final int changes;

        Save(int changes) {
            this.changes = changes;
        }
    }

    /** Does all that comes before the save, and gives the save. */
    private Runnable prepare(Save save) {
        String objects = "classes/" + orders + "/objects";
        Supplier<TestFlow> adding = () -> App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'a', type: 'createObjects', dataSource: 's', values: {n: 5}},
                 {id: 'b', type: 'persistObjects', dataSources: ['s']}]}""", orders);
        return switch (save) {
            case CREATE -> () -> ADMIN.post(objects, "{n: 3, parent: 1}");
            case UPDATE -> () -> ADMIN.send("PATCH", objects + "/1", "{n: 9}");
            case DELETE -> () -> ADMIN.send("DELETE", objects + "/2", "{}");
            case IMPORT -> () -> importing("n\n7\n8\n9\n");
            case RUN -> adding.get()::run;
            case COMMIT -> {
                FinishedRun rehearsal = FinishedRun.rehearsalOf(adding.get());
                yield () -> rehearsal.post("commit");
            }
            case UNDO -> {
                FinishedRun run = FinishedRun.of(adding.get().run());
                yield () -> run.post("undo");
            }
        };
    }

    private Client.Answer importing(String csv) {
        return ADMIN.send("POST", "classes/" + orders + "/import", csv.getBytes(UTF_8), "Content-Type", "text/csv");
    }

    private int unannounced() {
        return own.fetchCount(UNANNOUNCED_CHANGES, UNANNOUNCED_CHANGES.DATABASE.eq(link.name()));
    }

    /** Has any server take over now, as it would once the saving one has been silent for some seconds. */
    private void takeOver() {
        own.update(UNANNOUNCED_CHANGES)
                .set(
                        UNANNOUNCED_CHANGES.DUE_AT,
                        OffsetDateTime.now(ZoneOffset.UTC).minusMinutes(1))
                .where(UNANNOUNCED_CHANGES.DATABASE.eq(link.name()))
                .execute();
        App.bean(UnannouncedChanges.class).recover();
    }

    private void untilSettled() {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(50))
                .until(() -> {
                    takeOver();
                    return unannounced() == 0;
                });
    }

    @ParameterizedTest
    @EnumSource
    void aServerThatStopsRightAfterTheCommitLosesNoRunAndAddsNoneIfItGoesOn(Save save) {
        Runnable saving = prepare(save);
        int before = triggered.allRuns().size();
        var meanwhile = new AtomicInteger();
        link.atNextCommit(DatabaseLink.Fault.NONE, () -> {
            untilSettled();
            meanwhile.set(triggered.allRuns().size());
        });
        saving.run();
        assertThat(List.of(meanwhile.get(), triggered.allRuns().size())).containsOnly(before + save.changes);
    }

    @ParameterizedTest
    @EnumSource
    void aCommitThatNeverArrivesStartsNoRun(Save save) {
        Runnable saving = prepare(save);
        int before = triggered.allRuns().size();
        var noted = new AtomicInteger();
        link.atNextCommit(DatabaseLink.Fault.REQUEST_LOST, () -> noted.set(unannounced()));
        saving.run();
        untilSettled();
        assertThat(noted).hasValue(1);
        assertThat(triggered.allRuns()).hasSize(before);
    }

    @Test
    void aTransactionThatIsStillOpenIsWaitedFor() {
        var waiting = new AtomicInteger();
        link.atNextCommit(DatabaseLink.Fault.REQUEST_LATE, () -> {
            takeOver();
            // In MySQL the recovery now waits for the row's lock, and in PostgreSQL it has been told to ask again.
            Awaitility.await()
                    .until(() -> database.isPostgres()
                            ? own.fetchExists(
                                    UNANNOUNCED_CHANGES,
                                    UNANNOUNCED_CHANGES.DATABASE.eq(link.name()),
                                    UNANNOUNCED_CHANGES.DUE_AT.gt(
                                            OffsetDateTime.now(ZoneOffset.UTC).minusSeconds(30)))
                            : !database.sql(
                                            "select 1 from information_schema.processlist where info like '%%%s%%for update' and id <> connection_id()",
                                            table)
                                    .isEmpty());
            waiting.set(unannounced());
        });
        prepare(Save.CREATE).run();
        untilSettled();
        assertThat(waiting).hasValue(1);
        assertThat(triggered.allRuns()).hasSize(1);
    }

    @Test
    void aDatabaseThatGoesAwayAfterTheCommitOnlyDelaysTheRun() {
        link.atNextCommit(DatabaseLink.Fault.DOWN_AFTERWARDS, () -> {});
        ADMIN.post("classes/" + orders + "/objects", "{n: 3, parent: 1}").is(201);
        assertThat(triggered.allRuns()).as("the filter has to read the parent").isEmpty();
        link.setDown(false);
        untilSettled();
        triggered.untilRuns("succeeded");
    }

    @Test
    void theChangesOfAClassThatIsDeletedMeanwhileAreNotKept() {
        link.atNextCommit(DatabaseLink.Fault.DOWN_AFTERWARDS, () -> {});
        prepare(Save.CREATE).run();
        assertThat(unannounced()).isEqualTo(1);
        ADMIN.send("DELETE", "flows/" + triggered.name(), "{}").ok();
        ADMIN.send("DELETE", "classes/" + orders, "{}").ok();
        untilSettled();
    }

    @Test
    void aLargeSaveIsAnnouncedInPartsAndOneThatNoTriggerAwaitsIsNotStored() {
        var parts = new AtomicInteger();
        link.atNextCommit(DatabaseLink.Fault.REQUEST_LATE, () -> parts.set(unannounced()));
        importing("n,parent\n" + "0,2\n".repeat(2_000) + "0,1\n").ok();
        assertThat(List.of(parts.get(), unannounced(), triggered.allRuns().size()))
                .containsExactly(3, 0, 1);

        triggered.make("archived").ok();
        link.atNextCommit(DatabaseLink.Fault.REQUEST_LATE, () -> parts.set(unannounced()));
        prepare(Save.CREATE).run();
        assertThat(parts).hasValue(0);
    }
}
