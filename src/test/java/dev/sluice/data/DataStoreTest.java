package dev.sluice.data;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.script.Scripts;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Store;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.FilterableProperties;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Grants, conflicts, references, rehearsal and undo hold in the same way on every store. */
@ParameterizedClass
@EnumSource(Store.class)
class DataStoreTest {
    private static final User ADMIN = user(User.ADMIN);

    /** Reads the teams in the north, and works on the deals of those and of the south. */
    private static final User REP = user("rep");

    /** Updates deals without reading them. */
    private static final User CLERK = user("clerk");

    private static final Map<Store, List<String>> CLASSES = new EnumMap<>(Store.class);

    private final DataGate gate = App.bean(DataGate.class);
    private final Store kind;
    private final Schema schema;
    private final DataClass teams;
    private final DataClass deals;
    private final DataStore store;
    private final String north;
    private final String south;
    private final String west;

    DataStoreTest(Store kind) {
        this.kind = kind;
        List<String> names = CLASSES.computeIfAbsent(kind, DataStoreTest::classes);
        schema = App.bean(Catalog.class).snapshot().schema();
        teams = schema.get(names.getFirst());
        deals = schema.get(names.getLast());
        store = gate.store(deals.database(), App.bean(Database.class).session(), schema);
        for (String name : names.reversed()) gate.directly(ADMIN, schema, name).deleteAll(Criteria.ALL, null);
        north = add(teams, "{region: 'north'}");
        south = add(teams, "{region: 'south'}");
        west = add(teams, "{region: 'west'}");
    }

    private static List<String> classes(Store kind) {
        String team = kind.objectClass("""
                {properties: [{name: 'region', type: 'string'}],
                 permissions: [{role: 'rep', operations: ['read'], where: [{property: 'region', op: 'eq', value: 'north'}]}]}""");
        return List.of(team, kind.objectClass("""
                {properties: [{name: 'code', type: 'string', unique: true}, {name: 'amount', type: 'integer'}, {name: 'team', type: 'reference', class: '%s'}],
                 permissions: [{role: 'clerk', operations: ['update']},
                   {role: 'rep', operations: ['read', 'create', 'update'], where: [{property: 'team.region', op: 'in', value: ['north', 'south']}]}]}""".formatted(team)));
    }

    private static User user(String role) {
        return new User(UUID.randomUUID(), role, List.of(role), Json.object(), false, null, List.of(), true, null);
    }

    private Grants grants(User caller) {
        return new Grants(caller, schema, App.bean(Scripts.class), ZoneOffset.UTC, false);
    }

    private DataWriter as(User caller) {
        return new DataAccess(store, grants(caller), null, _ -> {});
    }

    private List<Change> save(User caller, Write... writes) {
        return gate.inTransaction(deals, grants(caller), access -> access.save(List.of(writes), Ids.now()));
    }

    private Failure refused(User caller, Write... writes) {
        return catchThrowableOfType(Failure.class, () -> save(caller, writes));
    }

    private static Write create(DataClass dataClass, String values) {
        Instant now = Ids.now();
        return new Write.Create(
                dataClass, dataClass.newObject(json(values), ValueType.Spelling.EXACT, Ids.at(now), now, ADMIN), null);
    }

    private Write deal(String code, String team) {
        return create(deals, "{code: '%s', amount: 10, team: '%s'}".formatted(code, team));
    }

    private String add(DataClass dataClass, String values) {
        return save(ADMIN, create(dataClass, values)).getFirst().id();
    }

    private String addDeal(String code, String team) {
        return save(ADMIN, deal(code, team)).getFirst().id();
    }

    private Write update(String id, String values, String read) {
        return new Write.Update(
                deals, id, NewValues.accept(deals, json(values), ValueType.Spelling.EXACT), json(read), null);
    }

    private Query query(String filter) {
        FilterReader reader = FilterReader.of(schema.filterable(deals.definition()));
        return new Query(
                deals, reader.filter(json(filter), ""), reader.sort(json("[{property: 'code'}]"), ""), 0, 10, null);
    }

    private List<String> deals(DataReader reads, String filter) {
        return reads.find(query(filter)).stream()
                .map(deal -> deal.path("code").stringValue() + deal.path("amount"))
                .toList();
    }

    @Test
    void aGrantFollowsAnyReferenceAndACallersFilterOnlyThoseThatTheyCanRead() {
        save(ADMIN, deal("n", north), deal("s", south), deal("w", west));
        assertThat(deals(as(REP), "[]")).containsExactly("n10", "s10");
        assertThat(as(REP).count(query("[]"))).isEqualTo(2);
        assertThat(deals(as(REP), "[{property: 'team.region', op: 'isEmpty'}]")).containsExactly("s10");
        FilterableProperties filterable = schema.filterable(deals.definition());
        var sums = new Aggregate(
                Aggregate.Function.SUM,
                PropertyPath.read(Json.of("amount"), filterable),
                PropertyPath.read(Json.of("team.region"), filterable));
        assertThat(as(REP).aggregate(query("[]"), sums))
                .map(group -> group.key() + "=" + group.value())
                .containsExactly("\"north\"=10", "null=10");
    }

    @Test
    void withNoGrantAQueryIsRefusedAndALookUpFindsNothing() {
        String id = addDeal("n", north);
        assertThat(catchThrowableOfType(Failure.class, () -> as(CLERK).find(query("[]")))
                        .code())
                .isEqualTo(Failure.PERMISSION);
        assertThat(as(CLERK).find(Query.byIds(deals, List.of(id)))).isEmpty();
    }

    @Test
    void anObjectOutsideTheGrantsIsLikeOneThatDoesNotExist() {
        for (String id : List.of(addDeal("w", west), UUID.randomUUID().toString())) {
            String missing = Failure.notFound(deals.name() + " with the id", id).getMessage();
            assertThat(refused(REP, update(id, "{amount: 1}", "{amount: 0}"))).hasMessage(missing);
            assertThat(refused(REP, new Write.Delete(deals, id))).hasMessage(missing);
        }
        assertThat(refused(REP, deal("s", south))).hasMessageContaining("There is no " + teams.name());
    }

    @Test
    void aWriteMustStayInsideItsGrantAndARefusedSaveChangesNothing() {
        String id = addDeal("n", north);
        assertThat(List.of(
                        refused(REP, deal("fine", north), deal("n", west)),
                        refused(REP, update(id, "{amount: 1, team: '%s'}".formatted(west), "{}")),
                        refused(REP, new Write.Delete(deals, id)),
                        refused(CLERK, deal("n", north))))
                .map(Failure::code)
                .containsOnly(Failure.PERMISSION);
        assertThat(deals(as(ADMIN), "[]")).containsExactly("n10");
    }

    @Test
    void aStaleWriteIsAConflictWhoseValuesOnlyAReaderIsTold() {
        String id = addDeal("n", north);
        save(ADMIN, update(id, "{amount: {add: 5}}", "{}"));
        Write stale = update(id, "{amount: 11}", "{amount: 10}");
        assertThat(Json.text(Conflicts.in(refused(REP, stale)).getFirst().current()))
                .isEqualTo("{\"amount\":15}");
        assertThat(Conflicts.in(refused(CLERK, stale)).getFirst().current()).isEmpty();
        save(REP, update(id, "{code: 'm'}", "{code: 'n'}"));
        assertThat(deals(as(REP), "[]")).containsExactly("m15");
    }

    @Test
    void uniqueValuesAndReferencesAreCheckedWhenAllIsWritten() {
        String first = addDeal("a", north);
        String second = addDeal("b", north);
        assertThat(refused(ADMIN, deal("a", north))).hasMessageContaining("already has this code");
        // A team's database checks each statement by itself.
        if (kind != Store.OWN) save(ADMIN, update(second, "{code: 'c'}", "{}"));
        save(ADMIN, update(first, "{code: 'b', amount: 1}", "{}"), update(second, "{code: 'a'}", "{}"));
        assertThat(deals(as(ADMIN), "[]")).containsExactly("a10", "b1");
        Write team = new Write.Delete(teams, north);
        assertThat(refused(ADMIN, team)).hasMessageContaining("refers to it by team");
        assertThat(save(ADMIN, team, new Write.Delete(deals, first), new Write.Delete(deals, second)))
                .hasSize(3);
    }

    @Test
    void aRehearsalIsStoredOnlyByItsCommitAndAnUndoSkipsWhatWasChangedSince() {
        String id = addDeal("a", north);
        UUID run = UUID.randomUUID();
        var staged = new StagedChanges();
        List<Change> changes = new RehearsalAccess(deals.database(), store, grants(ADMIN), run, staged)
                .save(List.of(update(id, "{amount: 20}", "{}"), deal("b", north)), Ids.now());
        changes.forEach(staged::add);
        assertThat(deals(new RehearsalAccess(deals.database(), store, grants(REP), run, staged), "[]"))
                .containsExactly("a20", "b10");
        assertThat(deals(as(REP), "[]")).containsExactly("a10");

        AppliedChanges committed = apply(changes, run, false);
        assertThat(deals(as(REP), "[]")).containsExactly("a20", "b10");

        save(REP, update(id, "{amount: 30}", "{}"));
        AppliedChanges undone =
                apply(committed.made().stream().map(Change::inverse).toList(), run, true);
        assertThat(undone.conflicts()).map(AppliedChanges.Conflict::id).containsExactly(id);
        assertThat(deals(as(REP), "[]")).containsExactly("a30");
    }

    private AppliedChanges apply(List<Change> changes, UUID run, boolean undoes) {
        return gate.inTransaction(
                deals,
                grants(ADMIN),
                access -> new ChangeApplier(access.store(), grants(ADMIN), run, undoes).apply(changes, schema));
    }

    @Test
    void aSnapshotDoesNotSeeLaterSaves() {
        addDeal("a", north);
        List<Long> counts = new ArrayList<>();
        store.inSnapshot(List.of(deals), snapshot -> {
            counts.add(snapshot.count(query("[]"), DataStore.ReadFilters.NONE));
            addDeal("b", north);
            counts.add(snapshot.count(query("[]"), DataStore.ReadFilters.NONE));
        });
        assertThat(counts).containsExactly(1L, 1L);
    }
}
