package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** What can be told of a query without its database. A team's database may be of any kind, so there a query need only be right in one dialect. */
public final class SqlCheck {
    private static final Pattern PARAMETER = Pattern.compile(":(\\w+)");

    private final Set<SqlQuery.Table> named = new LinkedHashSet<>();
    private final Map<String, List<Dialect>> refusals = new LinkedHashMap<>();

    /** @param params the names of its parameters, if they are known */
    public SqlCheck(String text, List<SqlQuery.Table> tables, Optional<Collection<String>> params) {
        ObjectNode examples = Json.object();
        params.orElseGet(() -> PARAMETER
                        .matcher(text)
                        .results()
                        .map(found -> found.group(1))
                        .toList())
                .forEach(name -> examples.put(name, 1));
        var query = new SqlQuery(text, tables, examples, 0);
        boolean passes = passes(query, Dialect.POSTGRESQL);
        if (!areOwn(named.isEmpty() ? tables : named)) {
            for (Dialect other : List.of(Dialect.MYSQL, Dialect.MARIADB))
                passes |= passes(query, other) && !areOwn(named);
        }
        if (passes) refusals.clear();
    }

    private static boolean areOwn(Collection<SqlQuery.Table> tables) {
        return tables.stream().allMatch(table -> table.dataClass().database().isEmpty());
    }

    private boolean passes(SqlQuery query, Dialect dialect) {
        Rebuild rebuild = null;
        try {
            rebuild = new Rebuild(query, dialect, (_, _) -> new SqlSource.Rows(Sql.EMPTY, false));
            var _ = rebuild.query();
            return true;
        } catch (Failure refused) {
            refusals.computeIfAbsent(String.valueOf(refused.getMessage()), _ -> new ArrayList<>())
                    .add(dialect);
            return false;
        } finally {
            if (rebuild != null) named.addAll(rebuild.named);
        }
    }

    /** The tables that it reads. If it has a mistake, those before that. */
    public List<SqlQuery.Table> tables() {
        return List.copyOf(named);
    }

    public Optional<String> mistake() {
        if (refusals.size() <= 1) return refusals.keySet().stream().findFirst();
        return Optional.of(refusals.entrySet().stream()
                .map(refusal -> "As %s: %s"
                        .formatted(
                                refusal.getValue().stream()
                                        .map(Dialect::toString)
                                        .collect(Collectors.joining(" or ")),
                                refusal.getKey()))
                .collect(Collectors.joining(" ")));
    }
}
