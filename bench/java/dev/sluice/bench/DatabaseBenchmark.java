package dev.sluice.bench;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataReader;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

/** What Sluice adds to a query on a team's database: through the data gate and by plain JDBC, turn about, on the same 1,000,000 rows. */
class DatabaseBenchmark {
    @ParameterizedTest
    @EnumSource(mode = EXCLUDE, names = "OWN")
    void againstPlainJdbc(Store store) throws SQLException {
        TeamDatabase database = TeamDatabase.fresh(store == Store.POSTGRESQL);
        String sale = unique("sale");
        String client = unique("client");
        fill(database, client, sale);
        Map<String, ObjectNode> made = TeamDatabase.proposed(database.name(), client, sale);
        String grant =
                "[{role: 'sales', operations: ['read'], where: [{property: '%s', op: 'eq', value: '{{ $user.attributes.rep }}'}]}]";
        made.get(client).set("permissions", json(grant, "rep"));
        made.get(sale).set("permissions", json(grant, "client.rep"));
        ADMIN.post("apply", Json.object().put("format", 1).set("classes", Json.of(made.values())))
                .ok();
        Schema schema = App.bean(Catalog.class).snapshot().schema();
        List<DataClass> classes = Stream.of(client, sale)
                .map(table -> schema.get(made.get(table).path("name").stringValue()))
                .toList();
        User rep = App.bean(Users.class)
                .named(
                        App.bean(Users.class).admin(),
                        App.userWith("{rep: 3}", "sales").name());
        Supplier<DataReader> data = () -> App.bean(DataGate.class).insideFlow(rep, schema);

        try (Connection plain = DriverManager.getConnection(database.ownersUrl())) {
            String columns =
                    "select s.id, s.client, s.product, s.amount, s.day, s.note from %s s join %s c on c.id = s.client where c.rep = ? "
                            .formatted(sale, client);
            compare(
                    store + ", a page of 50 by a value of an indexed column, under a grant",
                    3_000,
                    i -> rows(plain, columns + "and s.product = ? order by s.id limit 50", 3, i % 1_000),
                    i -> page(
                            data.get(),
                            schema,
                            classes.getLast(),
                            "[{property: 'product', op: 'eq', value: %d}]".formatted(i % 1_000),
                            "[]"));
            compare(
                    store + ", a page of 50 in the order of an indexed column, under a grant",
                    3_000,
                    i -> rows(
                            plain,
                            columns + "and s.day >= ? order by s.day, s.id limit 50",
                            3,
                            LocalDate.ofEpochDay(i % 9_000)),
                    i -> page(
                            data.get(),
                            schema,
                            classes.getLast(),
                            "[{property: 'day', op: 'gte', value: '%s'}]".formatted(LocalDate.ofEpochDay(i % 9_000)),
                            "[{property: 'day'}]"));
            List<SqlQuery.Table> tables = classes.stream()
                    .map(one -> new SqlQuery.Table(one, one.definition().properties(), Filter.everything()))
                    .toList();
            String grouped =
                    "select c.country, sum(s.amount) as total from %s s join %s c on c.id = s.client %s group by c.country order by total desc";
            for (User caller : List.of(rep, App.bean(Users.class).admin()))
                compare(
                        store + ", a grouped join through run_sql, "
                                + (caller.equals(rep) ? "under a grant" : "of all rows"),
                        10,
                        _ -> rows(plain, grouped.formatted(sale, client, caller.equals(rep) ? "where c.rep = 3" : "")),
                        _ -> App.bean(DataGate.class)
                                .insideFlow(caller, schema)
                                .query(new SqlQuery(
                                        grouped.formatted(
                                                classes.getLast().name(),
                                                classes.getFirst().name(),
                                                ""),
                                        tables,
                                        Json.object(),
                                        200))
                                .rows()
                                .size());
        }
    }

    /** The same join on Sluice's own classes, against plain JDBC on their tables. */
    @Test
    void ownClasses() throws SQLException {
        String grant =
                "permissions: [{role: 'sales', operations: ['read'], where: [{property: '%s', op: 'eq', value: 3}]}]";
        String client = App.objectClass(
                "{properties: [{name: 'rep', type: 'integer', indexed: true}, {name: 'country', type: 'string'}], %s}"
                        .formatted(grant.formatted("rep")));
        String sale = App.objectClass(
                "{properties: [{name: 'client', type: 'reference', class: '%s'}, {name: 'amount', type: 'decimal', scale: 2}], %s}"
                        .formatted(client, grant.formatted("client.rep")));
        Schema schema = App.bean(Catalog.class).snapshot().schema();
        List<DataClass> classes = List.of(schema.get(client), schema.get(sale));
        Object[] names = classes.stream()
                .flatMap(one -> Stream.concat(
                        Stream.of("objects." + one.id()),
                        one.definition().properties().stream().map(one::propertyId)))
                .toArray();
        User rep = App.bean(Users.class)
                .named(App.bean(Users.class).admin(), App.user("sales").name());
        try (Connection plain =
                DriverManager.getConnection(App.bean(Database.class).url())) {
            plain.createStatement().execute("""
                    insert into %1$s select md5(n::text)::uuid, now(), now(), '', '', mod(n, 10), 'country ' || mod(n, 49) from generate_series(1, 10000) n;
                    insert into %4$s select uuidv7(), now(), now(), '', '', md5((1 + mod(n * 37, 9973))::text)::uuid, mod(n, 977) / 4.0 from generate_series(1, 1000000) n;
                    analyze %1$s, %4$s""".formatted(names));
            List<SqlQuery.Table> tables = classes.stream()
                    .map(one -> new SqlQuery.Table(one, one.definition().properties(), Filter.everything()))
                    .toList();
            String grouped =
                    "select c.country, sum(s.amount) as total from %s s join %s c on c.id = s.client group by c.country order by total desc"
                            .formatted(sale, client);
            compare(
                    "Sluice's own classes, a grouped join through run_sql, under a grant",
                    10,
                    _ -> rows(
                            plain,
                            "select c.%3$s, sum(s.%6$s) as total from %4$s s join %1$s c on c.id = s.%5$s where c.%2$s = 3 group by 1 order by total desc"
                                    .formatted(names)),
                    _ -> App.bean(DataGate.class)
                            .insideFlow(rep, schema)
                            .query(new SqlQuery(grouped, tables, Json.object(), 200))
                            .rows()
                            .size());
        }
    }

    private static void fill(TeamDatabase database, String client, String sale) {
        Function<Integer, String> numbers =
                count -> (database.isPostgres() ? "generate_series(1, %d) as g(seq)" : "seq_1_to_%d").formatted(count);
        database.sql(
                """
                create table %1$s (id integer primary key, rep integer not null, country varchar(20) not null);
                create table %2$s (id integer primary key, client integer not null, product integer not null, amount numeric(10, 2) not null, day date not null, note varchar(40));
                insert into %1$s select seq, mod(seq, 10), concat('country ', mod(seq, 49)) from %3$s;
                insert into %2$s select seq, 1 + mod(seq * 37, 9973), mod(seq, 1000), mod(seq, 977) / 4.0, %5$s, concat('note ', seq) from %4$s;
                create index %1$s_rep on %1$s (rep); create index %2$s_client on %2$s (client); create index %2$s_product on %2$s (product, id); create index %2$s_day on %2$s (day, id);
                alter table %2$s add foreign key (client) references %1$s (id); %6$s %1$s, %2$s""",
                client,
                sale,
                numbers.apply(10_000),
                numbers.apply(1_000_000),
                database.isPostgres()
                        ? "date '1970-01-01' + mod(seq, 10007)"
                        : "date '1970-01-01' + interval mod(seq, 10007) day",
                database.isPostgres() ? "analyze" : "analyze table");
    }

    private static int page(DataReader data, Schema schema, DataClass from, String filter, String sort) {
        FilterReader reader = FilterReader.of(schema.filterable(from.definition()));
        return data.find(new Query(from, reader.filter(json(filter), ""), reader.sort(json(sort), ""), 0, 50, null))
                .size();
    }

    /** Reads every value, as an application would. */
    private static int rows(Connection connection, String query, Object... params) {
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            for (int i = 0; i < params.length; i++) statement.setObject(i + 1, params[i]);
            List<Object[]> rows = new ArrayList<>();
            for (ResultSet found = statement.executeQuery(); found.next(); ) {
                rows.add(new Object[found.getMetaData().getColumnCount()]);
                for (int i = 0; i < rows.getLast().length; i++) rows.getLast()[i] = found.getObject(i + 1);
            }
            return rows.size();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    /** The first half of the rounds only warms up, and half a minute ends them early. */
    private static void compare(String what, int rounds, IntUnaryOperator plain, IntUnaryOperator sluice) {
        List<long[]> times = new ArrayList<>();
        Instant end = Instant.now().plusSeconds(30);
        for (int i = 0; i < 2 * rounds && Instant.now().isBefore(end); i++) {
            long start = System.nanoTime();
            int expected = plain.applyAsInt(i);
            long between = System.nanoTime();
            int found = sluice.applyAsInt(i);
            times.add(new long[] {between - start, System.nanoTime() - between});
            assertThat(found).isEqualTo(expected).isPositive();
        }
        List<long[]> measured = times.subList(times.size() / 2, times.size());
        double[] medians = IntStream.of(0, 1)
                .mapToDouble(side ->
                        measured.stream().mapToLong(pair -> pair[side]).sorted().toArray()[measured.size() / 2] / 1e6)
                .toArray();
        Figures.report(
                String.format(Locale.ROOT, "%s: %.2f ms against %.2f ms", what, medians[1], medians[0]),
                medians[1] / medians[0],
                "times");
    }
}
