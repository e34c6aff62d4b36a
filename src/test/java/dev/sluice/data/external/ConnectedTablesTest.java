package dev.sluice.data.external;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import dev.sluice.data.Change;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestFlow;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A team's tables as classes: what is proposed, and what reading and writing them does. */
@ParameterizedClass
@EnumSource(value = Store.class, mode = EXCLUDE, names = "OWN")
class ConnectedTablesTest {
    private final TeamDatabase database;
    private final String table = unique("shop_item");

    ConnectedTablesTest(Store store) {
        database = store.database();
    }

    private String objectsOf(String... tables) {
        return "classes/" + TeamDatabase.classes(database.name(), tables).getFirst() + "/objects";
    }

    private static String where(String objects, String filter) {
        return objects + "?filter=" + Client.encoded(json(filter));
    }

    @Test
    void aTableBecomesAClassWithItsTypesKeysAndComments() {
        database.sql("create table %1$s_maker (maker_id $key, name varchar(20) not null)", table);
        database.sql(
                """
                create table %1$s (id $key, maker_id integer not null, code varchar(8) not null unique %2$s, price numeric(10, 2) default 1.5,
                    active boolean not null default true, made $time default current_timestamp, email varchar(50), password_hash text, opens time,
                    %3$s integer, twice numeric(12, 2) generated always as (price * 2) stored, foreign key (maker_id) references %1$s_maker (maker_id))""".replace(
                                "default current_timestamp",
                                database.isPostgres() ? "default current_timestamp" : "default current_timestamp(6)"),
                table,
                database.isPostgres() ? "" : "comment 'On the label'",
                database.isPostgres() ? "\"In Stock?\"" : "`In Stock?`");
        if (database.isPostgres()) database.sql("comment on column %s.code is 'On the label'", table);
        String name = "ShopItem" + table.replaceAll("\\D", "");

        JsonNode made =
                TeamDatabase.proposed(database.name(), table, table + "_maker").get(table);

        assertThat(made.path("name").stringValue()).isEqualTo(name);
        assertThat(made.path("properties").toString())
                .isEqualTo(
                        json("""
                [{name: 'maker_id', type: 'reference', class: '%sMaker', required: true},
                 {name: 'code', description: 'On the label', type: 'string', required: true, unique: true, searchable: true},
                 {name: 'price', type: 'decimal', scale: 2, default: %s}, {name: 'active', type: 'boolean', default: true}, {name: 'made', type: 'datetime'},
                 {name: 'email', type: 'string', searchable: true, gdpr: 'personal'}, {name: 'password_hash', type: 'string', gdpr: 'sensitive'},
                 {name: 'opens', type: 'string', readOnly: true}, {name: 'In_Stock_', type: 'integer', column: 'In Stock?'},
                 {name: 'twice', type: 'decimal', scale: 2, readOnly: true}]""", name, database.isPostgres() ? "1.5" : "1.50").toString());
        assertThat(ADMIN.get("classes/" + name + "/objects").status())
                .as("nothing is saved")
                .isEqualTo(404);
        JsonNode listed = ADMIN.items("databases/" + database.name() + "/tables")
                .valueStream()
                .filter(one -> one.path("name").stringValue().equals(table))
                .findFirst()
                .orElseThrow();
        assertThat(List.of(listed.at("/key/0"), listed.at("/foreignKeys/0/table"), listed.at("/columns/2/comment")))
                .map(JsonNode::stringValue)
                .containsExactly("id", table + "_maker", "On the label");

        String objects = objectsOf(table, table + "_maker");
        database.sql("insert into %s_maker (name) values ('Acme')", table);
        JsonNode created =
                ADMIN.post(objects, "{maker_id: 1, code: 'A', In_Stock_: 3}").is(201);
        assertThat(created.path("made").stringValue())
                .as("the database's default")
                .isNotNull();
        assertThat(created.asObject()
                        .retain("id", "maker_id", "price", "twice", "In_Stock_")
                        .toString())
                .isEqualTo("{\"id\":\"1\",\"maker_id\":\"1\",\"price\":1.50,\"In_Stock_\":3,\"twice\":3.00}");
        assertThat(ADMIN.send("PATCH", objects + "/1", "{opens: '09:00'}").refused(422))
                .contains("opens is read only");
    }

    @Test
    void everyKindOfValueComesBackAfterADeleteIsUndone() {
        database.sql(database.isPostgres() ? """
                create type %1$s_mood as enum ('low', 'it''s high');
                create table %1$s (id uuid primary key default gen_random_uuid(), mood %1$s_mood, ratio real, huge double precision, at timestamptz, letters char(4),
                    data jsonb, tags text[], bytes bytea, span interval, unset integer default 5);
                insert into %1$s values (default, 'it''s high', 0.1, 1e20, '2027-03-28 09:00:00.5+02', 'ab', '{"a": [1]}', '{x,"y z"}', '\\x01ff', '1 day', null)""" : """
                create table %1$s (id binary(16) primary key, mood enum('low', 'it''s high'), ratio float, huge double, at timestamp(6) null, letters char(4) character set latin1,
                    data json, tags set('x', 'y z'), bytes blob, span time, unset integer default 5, large bigint unsigned, flag bit(1));
                insert into %1$s values (x'00112233445566778899AABBCCDDEEFF', 'it''s high', 0.1, 1e20, from_unixtime(1806217200.5), 'ab', '{"a": [1]}', 'x,y z', x'01ff', '24:00', null, 18446744073709551615, 1)""", table);
        String name = TeamDatabase.classes(database.name(), table).getFirst();
        JsonNode before = ADMIN.objects(name);
        assertThat(before.get(0)
                        .asObject()
                        .deepCopy()
                        .retain("mood", "ratio", "huge", "at", "letters")
                        .toString())
                .isEqualTo(
                        "{\"mood\":\"it's high\",\"ratio\":0.1,\"huge\":100000000000000000000,\"at\":\"2027-03-28T07:00:00.500Z\",\"letters\":\"ab\"}");
        String objects = "classes/" + name + "/objects";
        for (String property : List.of("id", "mood", "ratio", "at", "letters", "tags", "bytes", "span"))
            assertThat(ADMIN.items(objects + "?filter="
                            + Client.encoded(json(
                                    "[{property: '%s', op: 'eq', value: %s}]", property, before.at("/0/" + property)))))
                    .as(property)
                    .hasSize(1);
        assertThat(ADMIN.items(where(objects, "[{property: 'letters', op: 'in', value: ['AB', 'ab ', '😀']}]")))
                .isEmpty();

        TestFlow flow = App.flow("""
                {dataSources: [{name: 's', class: '%s'}], variables: [{name: 'seen', type: 'json'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'},
                 {id: 'u', type: 'updateObjects', dataSource: 's', values: {unset: 1}}, {id: 'p', type: 'persistObjects', dataSources: ['s']},
                 {id: 'a', type: 'readObjects', dataSource: 's', sort: [{property: 'mood'}]}, {id: 'v', type: 'setVariable', variable: 'seen', value: '{{ s[0] }}'},
                 {id: 'd', type: 'deleteObjects', dataSource: 's'}]}""", name);
        JsonNode staged = FinishedRun.rehearsalOf(flow).run();
        JsonNode run = flow.run();
        assertThat(staged.path("result"))
                .as(staged::toString)
                .isEqualTo(run.path("result"))
                .isNotEmpty();
        assertThat(ADMIN.objects(name)).isEmpty();
        assertThat(FinishedRun.of(run).post("undo").ok().at("/notes/0").stringValue())
                .contains("triggers and cascades");
        assertThat(ADMIN.objects(name)).isEqualTo(before);
    }

    @Test
    void anUndoPutsBackWhatJsonCannotHold() {
        database.sql(database.isPostgres() ? """
                create type %1$s_e as enum ('a');
                create table %1$s (id $key, e %1$s_e, day date, at timestamptz, n numeric, f double precision, j jsonb)""" : """
                create table %1$s (id $key, e enum('a'), day date not null, flag tinyint(1), bits bit(8))""", table);
        String name = TeamDatabase.classes(database.name(), table).getFirst();
        database.sql(
                database.isPostgres() ? "alter type %s_e add value 'b'" : "alter table %s modify e enum('a', 'b')",
                table);
        database.sql(
                database.isPostgres()
                        ? "insert into %s values (default, 'b', 'infinity', '-infinity', 'NaN', 'Infinity', 'null')"
                        : "set sql_mode = ''; insert into %s values (null, 'b', '0000-00-00', 5, 5)",
                table);
        assertThat(TeamDatabase.proposed(database.name(), table).get(table).at("/properties/0/values"))
                .isEqualTo(json("['a', 'b']"));
        String all = database.isPostgres()
                ? "select * from " + table
                : "select e, concat(day), flag + 0, bits + 0 from " + table;
        List<String> before = database.sql(all);
        for (String change : List.of(
                "{id: 'd', type: 'deleteObjects', dataSource: 's'}",
                "{id: 'u', type: 'updateObjects', dataSource: 's', values: {day: '2027-01-01'}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}")) {
            FinishedRun run = FinishedRun.of(App.flow(
                            "{dataSources: [{name: 's', class: '%s'}], returns: ['s'], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'}, %s]}",
                            name, change)
                    .run());
            assertThat(database.sql(all)).isNotEqualTo(before);
            assertThat(run.run().toString() + run.changes()).doesNotContain(Change.EXACT);
            assertThat(run.post("undo").ok().path("conflicts")).isEmpty();
            assertThat(database.sql(all)).isEqualTo(before);
        }
    }

    @Test
    void rowsWithoutAKeyThatDifferOnlyInHiddenColumnsAreAllThere() {
        database.sql(
                "create table %1$s (a integer, b integer); insert into %1$s values (1, 1), (1, 2), (1, 1), (1, 2)",
                table);
        ObjectNode made = TeamDatabase.proposed(database.name(), table).get(table);
        ADMIN.apply(
                        "classes",
                        made.set(
                                "permissions",
                                json("[{role: '%s', direct: true, operations: ['read'], properties: ['a']}]", table)))
                .ok();
        assertThat(Documents.each(App.user(table).objects(made.path("name").stringValue()), "id"))
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    void aKeyOfSeveralColumnsIsOneIdAndCannotChange() {
        database.sql(
                "create table %s (region varchar(9), number integer, note varchar(9), primary key (region, number))",
                table);
        String objects = objectsOf(table);
        for (String key : List.of("region: 'a,b~', number: 2", "region: 'NO', number: 10", "region: 'NO', number: 9"))
            ADMIN.post(objects, "{" + key + "}").is(201);
        assertThat(Documents.each(ADMIN.items(objects + "?limit=1"), "id"))
                .containsExactlyInAnyOrder("NO,9", "NO,10", "a~1b~0,2")
                .containsSubsequence("NO,9", "NO,10");
        assertThat(ADMIN.send("PATCH", objects + "/a~1b~0,2", "{note: 'x'}")
                        .ok()
                        .path("region")
                        .stringValue())
                .isEqualTo("a,b~");
        assertThat(ADMIN.send("PATCH", objects + "/NO,9", "{number: 8}").refused(422))
                .contains("number is part of the key");
        assertThat(ADMIN.post(objects, "{region: 'NO', number: 9}").refused(409))
                .contains("already has this region and number");
        for (String id : List.of("NO", "NO,x", "no,9", "NO,09"))
            ADMIN.get(objects + "/" + id).is(404);
        ADMIN.send("DELETE", objects + "/NO,9", null).is(204);
        assertThat(database.sql("select number from %s order by 1", table)).containsExactly("2", "10");
    }

    @Test
    void aViewIsReadOnlyAndKeepsItsEqualRows() {
        database.sql(
                "create table %1$s (n integer, t varchar(5)); insert into %1$s values (1, 'a'), (1, 'a'), (1, 'a'), (2, null); create view %1$s_view as select * from %1$s",
                table);
        for (String name : TeamDatabase.classes(database.name(), table, table + "_view")) {
            String objects = "classes/" + name + "/objects";
            JsonNode all = ADMIN.items(objects + "?limit=2");
            assertThat(Documents.each(all, "n")).containsExactly("1", "1", "1", "2");
            assertThat(Documents.each(all, "id")).doesNotHaveDuplicates();
            assertThat(ADMIN.get("classes/" + name + "/export").text().lines()).hasSize(5);
            assertThat(ADMIN.post(objects, "{n: 3}").refused(403)).containsAnyOf("is a view", "has no primary key");
            assertThat(ADMIN.get(objects + "/" + all.at("/0/id").stringValue()).refused(422))
                    .contains("can't be found by its id");
        }
    }

    @Test
    void aRefusedConstraintIsNamedWithoutAnyValue() {
        database.sql("""
                create table %1$s (id $key, code varchar(6) unique, n integer, needed integer not null default 1, small smallint, constraint %1$s_positive check (n > 0));
                create table %1$s_use (item integer, constraint %1$s_used foreign key (item) references %1$s (id));
                insert into %1$s (code, n) values ('secret', 1); insert into %1$s_use values (1)""", table);
        String objects = objectsOf(table);
        assertThat(List.of(
                        ADMIN.post(objects, "{code: 'secret'}").refused(409),
                        ADMIN.post(objects, "{n: 0}").refused(422),
                        ADMIN.post(objects, "{code: 'too long'}").refused(422),
                        ADMIN.post(objects, "{small: 99999}").refused(422),
                        ADMIN.send("PATCH", objects + "/1", "{needed: null}").refused(422),
                        ADMIN.send("DELETE", objects + "/1", null).refused(409)))
                .noneMatch(message -> message.contains("secret"))
                .zipSatisfy(
                        List.of(
                                "already has this code",
                                table + "_positive",
                                "at most 6 characters",
                                "too large",
                                "needed needs a value",
                                table + "_used"),
                        (message, part) -> assertThat(message).contains(part));
        assertThat(database.sql("select count(*) from " + table)).containsExactly("1");
    }

    @Test
    void aChangedTableIsNamedByItsColumnAndCanBeFollowed() {
        database.sql(
                "create table %1$s (id $key, gone integer, changed integer, kept integer); insert into %1$s (gone, changed, kept) values (1, 2, 3)",
                table);
        ObjectNode made = TeamDatabase.proposed(database.name(), table).get(table);
        ADMIN.apply(
                        "classes",
                        made.set(
                                "permissions",
                                json("[{role: 'x', operations: ['read'], properties: ['gone', 'kept']}]")))
                .ok();
        String objects = "classes/" + made.path("name").stringValue() + "/objects";
        ADMIN.get(objects).ok();
        Function<String, String> query = column -> "{query: 'select %s from %s'}"
                .formatted(column, made.path("name").stringValue());
        FakeModel model =
                FakeModel.that(calls("run_sql", query.apply("gone"), "run_sql", query.apply("kept")), says("Done."));
        TestFlow asking =
                model.flow("{tools: [{type: 'sql', classes: [{class: %s}]}]}".formatted(made.path("name")), "{}");

        database.sql(
                "alter table %s drop column gone, add column fresh date, %s varchar(9)",
                table, database.isPostgres() ? "alter column changed type" : "modify changed");
        asking.result();
        assertThat(model.results())
                .zipSatisfy(
                        List.of("there is no column gone", "[[3]]"),
                        (result, part) -> assertThat(result).contains(part));
        assertThat(ADMIN.get(objects).refused(422)).contains("there is no column gone", "the column changed is");

        JsonNode followed = TeamDatabase.proposed(database.name(), table).get(table);
        assertThat(followed.at("/permissions/0/properties")).isEqualTo(json("['kept']"));
        ADMIN.apply("classes", followed).ok();
        assertThat(asking.draft().at("/flow/actions/0/nodes/0/tools/0/classes/0/properties"))
                .isEqualTo(json("['changed', 'kept']"));
        ADMIN.send("DELETE", "flows/" + asking.name(), null).is(204);
        assertThat(ADMIN.items(objects)).isEqualTo(json("[{id: '1', changed: '2', kept: 3, fresh: null}]"));

        ADMIN.apply("classes", followed.asObject().without(List.of("properties", "permissions")))
                .ok();
        ADMIN.send("DELETE", "classes/" + made.path("name").stringValue(), null).is(204);
        assertThat(database.sql("select * from " + table)).containsExactly("1|2|3|null");
    }

    @Test
    void aSheetGoesInWholeOrNotAtAllAndItsRowsMayReferToEachOther() {
        database.sql(
                "create table %1$s (id $key, name varchar(9) unique, boss integer, n integer check (n > 0), twice integer generated always as (n * 2) stored, foreign key (boss) references %1$s (id))",
                table);
        String name = TeamDatabase.classes(database.name(), table).getFirst();
        Function<String, Client.Answer> imports = csv ->
                ADMIN.postForm("classes/" + name + "/import?upsertBy=name", "file", "a.csv", csv.getBytes(UTF_8));
        assertThat(imports.apply("name,boss,n\nAnn,,1\nBo,,0\n").refused(422)).contains("Row 3");
        imports.apply("name,boss,n\nAnn,Bo,1\nBo,,2\n").ok();
        assertThat(imports.apply("name,n\nBo,5\n").ok().path("updated").intValue())
                .isEqualTo(1);
        String exported = ADMIN.get("classes/" + name + "/export").text();
        assertThat(exported.substring(1).lines()).containsExactly("name,boss,n,twice", "Ann,Bo,1,2", "Bo,,5,10");
        assertThat(imports.apply(exported).ok().path("updated").intValue()).isEqualTo(2);
    }

    @Test
    void aReadOfMoreThanAPageIsMeasuredFirstAndComesWhole() {
        database.sql("""
                create table %1$s (id $key, body %2$s);
                insert into %1$s (body) with recursive n (i) as (select 1 union all select i + 1 from n where i < 40)
                select repeat('x', case when a.i = 40 and b.i > 30 then 900000 else 1 end) from n a, n b order by a.i, b.i""", table, database.isPostgres() ? "text" : "longtext");
        TestFlow flow =
                App.flow("""
                {params: [{name: 'most', type: 'integer'}], dataSources: [{name: 's', class: '%s'}], variables: [{name: 'n', type: 'integer'}], nodes: [
                 {id: 'r', type: 'readObjects', dataSource: 's', sort: [{property: 'id', descending: true}], limit: '{{ most }}'},
                 {id: 'v', type: 'setVariable', variable: 'n', value: '{{ s.length }}'}]}""", TeamDatabase.classes(database.name(), table).getFirst());
        assertThat(Stream.of(20, 5_000)
                        .map(most -> flow.result("{most: %d}".formatted(most))
                                .path("n")
                                .intValue()))
                .containsExactly(20, 1_600);
    }

    @Test
    void aTimeWithoutAZoneIsInTheDatabasesOwn() {
        database.sql("create table %1$s (id $key, at $time); insert into %1$s (at) values ('2027-01-05 12:00')", table);
        String other = unique("east");
        database.connect(other, "writer", database.port(), "{timeZone: '+02:00', writable: true}")
                .ok();
        String objects = "classes/" + TeamDatabase.classes(other, table).getFirst() + "/objects";
        assertThat(ADMIN.items(where(objects, "[{property: 'at', op: 'eq', value: '2027-01-05T10:00:00Z'}]"))
                        .at("/0/at")
                        .stringValue())
                .isEqualTo("2027-01-05T10:00:00Z");
        ADMIN.send("PATCH", objects + "/1", "{at: '2027-01-05T23:00:00Z'}").ok();
        assertThat(database.sql("select at from " + table).getFirst()).startsWith("2027-01-06 01:00");
    }
}
