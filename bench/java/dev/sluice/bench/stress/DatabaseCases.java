package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Case.times;

import dev.sluice.testing.TeamDatabase;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.node.ObjectNode;

/** The limits of a team's database, and of SQL. */
final class DatabaseCases {
    private final Caller caller;
    private final Supplier<String> connected = SingletonSupplier.of(this::connect);

    DatabaseCases(Caller caller) {
        this.caller = caller;
    }

    /** With 250,000 small rows, 255 MB in rows of 10 kB, and 500 tables of 100 columns. */
    private String connect() {
        TeamDatabase database = TeamDatabase.fresh(true);
        database.sql("""
                create table many as select n as id, 'name ' || n as name, 'town ' || n % 1000 as town from generate_series(1, 250000) n; alter table many add primary key (id);
                create table large as select n as id, repeat('x', 10239) as body from generate_series(1, 26100) n; alter table large add primary key (id)""");
        for (int i = 0; i < 500; i++) database.sql("create table t%d (%s)", i, times(100, "c# integer"));
        ObjectNode settings = Json.object()
                .put("url", database.url(database.port()))
                .put("user", "reader")
                .put("password", TeamDatabase.PASSWORD);
        caller.admin().send("PUT", "databases/" + database.name(), settings).ok();
        caller.admin()
                .post(
                        "apply",
                        caller.admin()
                                .post("databases/" + database.name() + "/classes", "{tables: ['many', 'large']}")
                                .ok())
                .ok();
        return "databases/" + database.name();
    }

    private IntFunction<Outcome> running(String action) {
        var _ = connected.get();
        return caller.running(action);
    }

    private IntFunction<Outcome> reading(String objectClass, String settings) {
        return running(
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's', %s}]}"
                        .formatted(objectClass, settings));
    }

    private IntFunction<Outcome> querying(String query) {
        return running(
                "{variables: [{name: 'v', type: 'json'}], nodes: [{id: 'q', type: 'sql', into: 'v', query: '%s'}]}"
                        .formatted(query));
    }

    List<Case> all() {
        return List.of(
                new Case("[Connected databases](databases.md)", "Classes of 500 tables", () -> {
                    String path = connected.get() + "/classes";
                    return _ -> caller.post(path, "{tables: [%s]}".formatted(times(500, "'t#'")))
                            .outcome();
                }),
                new Case(
                        "A read from one of them",
                        "Reads of 250,000 rows of a team's",
                        () -> reading("Many", "offset: 0")),
                new Case("A read from one of them", "Reads of 255 MB of a team's", () -> reading("Large", "offset: 0")),
                new Case(
                        "A read from one of them", "Pages of 10 MB of a team's", () -> reading("Large", "limit: 1000")),
                new Case("An SQL query", "Results of 100,000 rows", () -> querying("select * from Many limit 100000")),
                new Case("An SQL query", "Results of 255 MB", () -> querying("select body from Large")));
    }
}
