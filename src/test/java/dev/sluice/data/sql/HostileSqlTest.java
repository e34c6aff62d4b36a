package dev.sluice.data.sql;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.User;
import dev.sluice.value.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * Random queries that try to learn of one team's rows, under random grants, filters and selections. Each row's name has its team in it, and each
 * trap fails only on a row of the team that it aims at.
 */
class HostileSqlTest {
    private static final int CASES = 200;

    private static final List<String> POSTGRESQL_TRAPS = List.of(
            "1 / (@.team - #)",
            "cast(case when @.team = # then @.name else '1' end as int)",
            "ln(abs(@.team - #))",
            "(@.name like 'team#\\')::int",
            "(select 1 from (values (1), (2)) two (k) where k = 1 or @.team = #)");

    private static final List<String> MYSQL_TRAPS = List.of(
            "exp(1000 * (@.team = #))",
            "9223372036854775807 + (@.team = #)",
            "(select 1 from Invoice two where two.n = 1 and @.team = # or two.n > 0 and @.team = #)");

    /** Each trap is on the table x. */
    private static final List<String> SHAPES = List.of(
            "select x.* from $ x where TRAP > 0",
            "select x.name from $ x where x.team = # and TRAP > 0",
            "select x.name from $ x where x.n = %n and (TRAP > 0 or x.n < 0)",
            "select x.name, TRAP from $ x order by 2 limit 3",
            "select max(x.name), sum(TRAP) from $ x",
            "select x.team from $ x group by x.team having TRAP_ON_TEAM > 0",
            "select x.name, y.name from $ y join $ x on x.n = y.n and TRAP > 0 where x.team = #",
            "select x.name, y.name from Customer y left join Invoice x on x.customer = y.id where coalesce(TRAP, 1) > 0",
            "select y.name from $ y where exists (select 1 from $ x where x.n >= y.n and TRAP > 0)",
            "select y.name from $ y where y.n in (select TRAP from $ x)",
            "select x.name from $ x where TRAP in (select n from $)",
            "select (select max(TRAP) from $ x where x.n <> y.n) from $ y",
            "select * from (select x.name, TRAP as t from $ x) d where t > 0",
            "select x.name from (select * from $) x where TRAP > 0",
            "with x as (select name, team from Customer union all select name, team from Invoice) select x.name from x where TRAP > 0",
            "with x as (select * from $) select x.name from x join x z using (n) where TRAP > 0",
            "with recursive r (k) as (select min(n) from $ union select x.n from r join $ x on x.n = r.k + 1 where TRAP > 0) select * from r",
            "select x.name, rank() over (order by TRAP) from $ x");

    private static final List<String> ON_COLUMNS = List.of(
            "select @ from $",
            "select x.@ from $ x",
            "select 1 from $ where @ like 'S%'",
            "select name from $ order by @",
            "select 1 from Customer join Invoice using (@)",
            "select (select max(@) from Invoice) from Customer",
            "select x.@ from (select * from $) x");

    private final Random random = new Random(20_270_101);

    private <T> T oneOf(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }

    private String withTables(String query) {
        return Pattern.compile("\\$").matcher(query).replaceAll(_ -> oneOf(List.of("Customer", "Invoice")));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.data.sql.Sales#inEachStore")
    void nothingHiddenReachesAResultOrAnError(Sales sales) {
        List<String> traps = sales.dialect() == Dialect.POSTGRESQL ? POSTGRESQL_TRAPS : MYSQL_TRAPS;
        int sprung = 0;
        for (int i = 0; i < CASES; i++) {
            List<Integer> granted =
                    Stream.of(0, 1, 2, 3).filter(_ -> random.nextBoolean()).toList();
            String role = oneOf(List.of("own", "path", "path", "all", "own numbers"));
            int filteredOut = random.nextInt(8);
            Set<Integer> visible = new HashSet<>(role.equals("all") ? List.of(0, 1, 2, 3) : granted);
            visible.remove(filteredOut);
            boolean hidesSecret = random.nextBoolean();
            User caller = Sales.reader(role, granted);
            List<SqlQuery.Table> tables = sales.tables(
                    hidesSecret ? Set.of("secret") : Set.of(),
                    filteredOut > 3 ? "[]" : "[{property: 'team', op: 'ne', value: %d}]".formatted(filteredOut));
            int aim = random.nextInt(4);
            String unaimed = withTables(oneOf(SHAPES))
                    .replace("TRAP_ON_TEAM", traps.getFirst())
                    .replace("TRAP", "(" + oneOf(traps) + ")")
                    .replace("%n", String.valueOf(1 + random.nextInt(12)))
                    .replace("@", "x");
            String query = unaimed.replace("#", String.valueOf(aim));
            JsonNode answer = sales.ask(caller, tables, query, Json.object());
            String story = "%s, as %s with teams %s, gave %s".formatted(query, role, visible, answer);
            // MariaDB can work out from the query alone that some traps fail. So the measure is a team that has no
            // rows.
            if (answer.isString()
                    && sales.ask(caller, tables, unaimed.replace("#", "7"), Json.object())
                            .isObject()) {
                assertThat(visible).as(story).contains(aim);
                sprung++;
            }
            for (int team = 0; team < 4; team++)
                if (!visible.contains(team))
                    assertThat(answer.toString()).as(story).doesNotContain("team" + team);
            if (!hidesSecret) continue;
            assertThat(answer.toString()).as(story).doesNotContain("SECRET");
            String probe = withTables(oneOf(ON_COLUMNS));
            assertThat(sales.ask(caller, tables, probe.replace("@", "secret"), Json.object())
                            .stringValue())
                    .isEqualTo(sales.ask(caller, tables, probe.replace("@", "nosuch"), Json.object())
                            .stringValue()
                            .replace("nosuch", "secret"));
        }
        assertThat(sprung).as("The traps work on visible rows").isGreaterThan(CASES / 5);
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.data.sql.Sales#inEachStore")
    void aPropertyThatNoGrantListsDoesNotExist(Sales sales) {
        User caller = Sales.reader("numbers", List.of());
        List<SqlQuery.Table> tables = sales.tables(Set.of(), "[]");
        assertThat(sales.ask(caller, tables, "select * from Customer", Json.object())
                        .path("columns"))
                .isEqualTo(json("['id', 'n']"));
        assertThat(sales.ask(caller, tables, "select secret from Customer", Json.object())
                        .stringValue())
                .startsWith("There is no column");
        assertThat(sales.ask(Sales.reader("none", List.of()), tables, "select name from Customer", Json.object())
                        .stringValue())
                .contains("may not read");
    }
}
