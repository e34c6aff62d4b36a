package dev.sluice.data.sql;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.value.Json;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Each case is a query, and after => its rows or a part of its error. One that begins with P: is for PostgreSQL, and with M: for the others. */
@ParameterizedClass
@MethodSource("dev.sluice.data.sql.Sales#inEachStore")
record SqlQueriesTest(Sales sales) {
    private static final String PARAMS =
            "{n: 5, name: \"x' or '1'='1\\\\\", day: '2024-06-01', ns: [1, 2, 3], none: [], unset: null, object: {}}";

    private void check(String cases) {
        var softly = new SoftAssertions();
        for (String line : cases.lines().toList()) {
            if (line.startsWith(sales.dialect() == Dialect.POSTGRESQL ? "M:" : "P:")) continue;
            String[] parts = line.replaceFirst("^[PM]: ", "").split(" => ", 2);
            JsonNode answer = sales.ask(parts[0].replace("⏎", "\n"), PARAMS);
            if (parts[1].startsWith("["))
                softly.assertThat(Json.same(answer.path("rows"), json(parts[1])))
                        .as("%s gave %s", line, answer)
                        .isTrue();
            else
                softly.assertThat(answer.stringValue(""))
                        .as("%s gave %s", line, answer)
                        .contains(parts[1]);
        }
        softly.assertAll();
    }

    @Test
    void joinsGroupsAndSubqueries() {
        check("""
                select count(*) from Customer; -- all⏎⏎⏎ => [[6]]
                SELECT /* a */ C.N, "name", `team` FROM Customer c WHERE c.n = 5 => [[5, 'team1-c5', 1]]
                select c.n, sum(i.total) as total from Customer c join Invoice i on i.customer = c.id group by c.id having total > 30 order by total desc limit 1 => [[10, 40]]
                select team, count(distinct customer), round(avg(total), 1) from Invoice group by 1 having sum(total) > 0 order by team => [[1, 3, 10], [2, 3, 12]]
                select extract(month from day) as month, extract(year from day) year, count(*) from Invoice group by month, year order by year, month desc limit 1 => [[3, 2025, 4]]
                select n % 2 as odd, count(*) from Customer group by odd order by - count(*), odd => [[0, 3], [1, 3]]
                select n, c.name, i.name from Customer c join Invoice i using (n) order by n limit 1, 1 => [[2, 'team2-c2', 'team1-i2']]
                select c.n from Customer c left join Invoice i on i.customer = c.id and i.total * 2 > 8 where i.id is null and c.n < 6 order by 1 => [[1]]
                select count(*) from Customer a, (Customer b cross join Invoice i) where a.id = b.id and i.customer = b.id => [[12]]
                select distinct team from Customer order by team desc offset 1 rows fetch first 1 row only => [[1]]
                select n from Customer where n < 3 union all select n from Invoice where n = 3 except (select 2) order by n desc limit 5 => [[3], [1]]
                select n from Customer c where exists (select 1 from Invoice i where i.customer = c.id and i.total + 1 > 20) order by n => [[10]]
                select n, (select max(total) from Invoice i where i.customer = c.id) from Customer c where n between 2 and 4 => [[2, 4.5]]
                select n from Customer where id in (select customer from Invoice where n = 9) and not n in (1, 2) => [[5]]
                select n from Customer where n >= all (select n from Customer) or n = any (select 1) order by 1 => [[1], [10]]
                with a (k) as (select n from Customer), b as (select max(k) m from a) select count(*) from a, a a2, b where a.k = b.m => [[6]]
                with recursive r (k) as (select n from Customer where n = 1 union all select c.n from r join Customer c on c.n = r.k + 1) select sum(k) from r => [[3]]
                select x.* from (select n, rank() over (partition by team order by n desc) r from Customer) x where r = 1 order by n => [[9, 1], [10, 1]]
                select sum(n) over (order by n rows between 1 preceding and current row), lag(n, 1) over w, count(*) over () from Customer window w as (order by n) order by n limit 2 => [[1, null, 6], [3, 1, 6]]
                select b from (values (1, 'a'), (2, 'b')) v (a, b) where a = 2 => [['b']]
                select c.order, "order", 1 as final from Customer c where "order" = 1 order by final => [[1, 1, 1]]
                P: select distinct on (team) team, n from Customer order by team, n desc nulls last => [[1, 9], [2, 10]]
                P: select team, count(*) from Customer group by rollup (team) order by 1 => [[1, 3], [2, 3], [null, 6]]
                P: select team, vip from Customer group by grouping sets ((team), (vip), ()) order by 1, 2 limit 1 => [[1, null]]
                P: select count(distinct (team, vip)) from Customer => [[2]]
                P: select count(n) from Customer full join Invoice using (n) => [[14]]
                P: select l.n from Customer c cross join lateral (select n from Invoice where customer = c.id order by n desc limit 1) l where c.n = 1 => [[2]]
                P: select g, count(c.id) from generate_series(2, 3) g left join Customer c on c.n = g group by g order by g => [[2, 1], [3, 0]]
                M: select c.n from Customer c left join Invoice i on i.customer = c.id and i.total * 2 > 8 where i.n <=> null => [[1]]
                M: select team, count(*) from Customer group by team with rollup => [[1, 3], [2, 3], [null, 6]]
                """);
    }

    @Test
    void expressions() {
        check("""
                select case when n > 1 then 'big' else 'it''s ? {} :n' end, case n when 1 then -1 end, 2 + 3 * -(-4) from Customer where n = 1 => [["it's ? {} :n", -1, 14]]
                select upper(substring(name from 1 for 4)), position('c' in name), trim(both 't' from name), lpad('7', 3, '0'), replace(name, '-', ' - ') from Customer where n = 1 => [['TEAM', 7, 'eam1-c1', '007', 'team1 - c1']]
                select n, extract(year from joined), cast(n as decimal(5, 1)) from Customer where joined > '2024-09-30' and joined < date '2025-01-01' and name like 'team%' => [[10, 2024, 10]]
                select count(*), max(day) from Invoice where day < current_date - interval '1' day and day is not null => [[12, '2025-03-01']]
                select vip, joined, seen, info from Customer where n = 2 and vip is true => [[true, '2024-02-15', '2024-03-01T10:02:00Z', {size: 2}]]
                P: select date_trunc('month', day)::date, count(*) filter (where total > 10) from Invoice group by date_trunc('month', day) order by 1 limit 1 => [['2025-01-01', 2]]
                P: select percentile_cont(0.5) within group (order by n), string_agg(n::text, ',' order by n desc), array_agg(distinct team) from Customer => [[5.5, '10,9,6,5,2,1', [1, 2]]]
                P: select n from Customer where n = 1 and info->>'size' = '7' or (info->>'size')::int = 2 and info ? 'size' and info @> '{}' => [[2]]
                P: select 'a\\' || E'\\'' || to_char(joined + interval '1 month', 'YYYY-MM'), (array[n, 7])[2], seen - seen from Customer where name ilike 'TEAM1-C1' and name ~* 'C' and n = any (array[1]) => [["a\\\\'2024-02", 7, '00:00:00']]
                P: select 'NaN'::float, 'infinity'::timestamp, seen at time zone 'UTC', 2 ^ 3 from Customer where n is not distinct from 1 => [['NaN', 'infinity', '2024-03-01T10:01:00Z', 8]]
                M: select date_format(day, '%Y-%m'), group_concat(n order by n separator '|') from Invoice where n < 5 group by date_format(day, '%Y-%m') order by 1 limit 1, 1 => [['2025-02', '1|4']]
                M: select 'a\\\\\\'b', if(vip, 1, 0), n div 2, timestampdiff(month, joined, date_add(joined, interval (n + 1) month)), joined + interval n day from Customer where n <=> 2 and name regexp 'c2' # two => [["a\\\\'b", 1, 1, 3, '2024-02-17']]
                """);
    }

    @Test
    void parametersAreBound() {
        check("""
                select n, :name from Customer where n = :n or name = :name => [[5, "x' or '1'='1\\\\"]]
                select n from Customer where joined > :day and (:unset is null or n = :unset) and :day is not null order by n limit :n offset 2 => [[10]]
                select n from Customer where n in (:ns) and n not in (:none) order by n => [[1], [2]]
                select n from Customer where n in (:none) => []
                select concat(team, :day), count(*) from Customer group by concat(team, :day) order by 1 limit 1 => [['12024-06-01', 3]]
                select :ns from Customer => fits only in IN (:ns)
                select :object from Customer => must be a text
                select :other from Customer => There is no parameter :other
                """);
    }

    @Test
    void whatIsNotKnownIsRefused() {
        check("""
                delete from Customer => must be one SELECT
                with d as (delete from Customer returning *) select * from d => WITH takes only a SELECT
                select 1; select 2 => one statement
                select * from public.Customer => There is no table public.
                select * from pg_roles => Use one of
                select secret from Customer => There is no column "secret" here. Use one of: id, n, team, name, vip
                select c.ctid from Customer c => c has no column "ctid"
                select c from Customer c => There is no column "c"
                select count(c.*) from Customer c => not supported
                select n from Customer, Invoice => More than one column is called "n"
                select current_user => There is no column
                select @@version => not supported
                select pg_sleep(1) => The function pg_sleep is not available
                select public.lower('a') => is not available
                select cast('a' as regclass) => There is no type regclass
                select n from Customer for update => not supported
                select n into other from Customer => not supported
                select n from Customer tablesample system (1) => not supported
                select sum(n ignore nulls) over () from Customer => not supported
                select n from Customer natural join Invoice => Use ON or USING
                select n from Customer where => can't be read at
                select 1 + n day from Customer => Write AS before an alias
                select 'a => A closing ' is missing
                select lpad(name, 1000000000, 'x') from Customer => at most 1000
                select replace(name, 'a', name) from Customer => must be written out
                with recursive r (s) as (select 'a' union all select concat(s, s) from r) select * from r => very large value
                P: select name from Customer c group by team => column "c.name" must appear in the GROUP BY
                P: select 1 / (n - 1) from Customer => division by zero. Divide by nullif(x, 0)
                P: select string_agg(lpad('', 1000, 'x'), '') from generate_series(1, 10000000) => can gather at most 10 MB
                P: select string_agg(lpad('', 1000, 'x'), '') from generate_series(1, 2000) => more than 1,000,000 characters
                P: select (select string_agg(lpad('', 1000, 'x'), '') from generate_series(1, 500)) from generate_series(1, 40) => larger than 16 MB
                M: select name || 'a' from Customer => Use concat(a, b)
                M: select exp(n * 1000) from Customer => value is out of range.
                """);
    }

    @Test
    void aResultIsCutAndCounted() {
        JsonNode result = sales.ask(
                "select a.n as \"First n\", b.n, count(*) over () from Invoice a, Invoice b, Customer c order by a.n desc, b.n",
                "{}");
        assertThat(result.path("columns")).isEqualTo(json("['First n', 'n', 'count']"));
        assertThat(result.path("rows")).hasSize(200).first().hasToString("[20,1,864]");
        assertThat(result.path("total").longValue()).isEqualTo(864);
    }

    @Test
    void aQueryHasLimits() {
        String doubling = IntStream.range(0, 30)
                .mapToObj(i -> ", w%d as (select n + n as n from w%d)".formatted(i + 1, i))
                .collect(Collectors.joining("", "with w0 as (select n from Customer)", " select n from w30"));
        check(String.join(
                "\n",
                "select 1" + " ".repeat(20_000) + " => at most 20,000 characters",
                "select " + "(".repeat(31) + "1" + ")".repeat(31) + " => at most 30 deep",
                "select 1" + "+1".repeat(5_000) + " => operators deep",
                "select " + "case when ".repeat(900) + " => The query ",
                doubling + " => too complex"));
    }
}
