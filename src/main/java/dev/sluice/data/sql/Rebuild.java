package dev.sluice.data.sql;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What all parts of one query share while it is rebuilt. */
final class Rebuild {
    private static final int MAX_DEPTH = 300;
    private static final Pattern GENERATED = Pattern.compile("\\b(?:t\\d+\\.)?([vw]\\d+)\\b");

    /** The parser knows many databases' clauses, and has a field for each. */
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Stream.<Class<?>>iterate(type, owner -> owner.getName().startsWith("net.sf."), Class::getSuperclass)
                    .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
                    .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                    .toList();
        }
    };

    /** Where the rows of a table come from. */
    @FunctionalInterface
    interface TableRows {
        SqlSource.Rows of(SqlQuery.Table table, List<Property> used);
    }

    final Dialect dialect;
    final QueryText text;
    final List<SqlQuery.Table> tables;
    final TableRows rows;
    final JsonNode params;

    /** The tables that have been met so far. */
    final List<SqlQuery.Table> named = new ArrayList<>();

    private final Map<String, String> labels = new HashMap<>();
    private int names;
    private int depth;

    Rebuild(SqlQuery query, Dialect dialect, TableRows rows) {
        this.dialect = dialect;
        this.rows = rows;
        text = new QueryText(query.text(), dialect);
        tables = query.tables();
        params = query.params();
    }

    RebuiltSelect query() {
        return new QueryBuilder(this).select(text.parse(), NameScope.top());
    }

    boolean isPostgres() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** No two columns in a statement have the same name, so one needs no table in front, wherever a fence puts it. */
    String newColumn(String label) {
        String name = "v" + ++names;
        labels.put(name, label);
        return name;
    }

    Term newTable() {
        return Term.of("t" + ++names);
    }

    String newWith(String label) {
        String name = "w" + ++names;
        labels.put(name, label);
        return name;
    }

    /** A database's message, with the query's own names in place of the generated ones. */
    String relabel(String message) {
        return GENERATED
                .matcher(message)
                .replaceAll(found -> Matcher.quoteReplacement(labels.getOrDefault(found.group(1), found.group())));
    }

    <T> T deeper(Supplier<T> part) {
        if (++depth > MAX_DEPTH)
            throw Failure.limit(
                    "An expression can be at most %d operators deep. Use IN for a long list.".formatted(MAX_DEPTH));
        T built = part.get();
        depth--;
        return built;
    }

    /** Refuses a parsed node that has anything besides these fields, which its caller rebuilds. So nothing is dropped unnoticed. */
    void only(Object node, String fields) {
        List<String> known = List.of(fields.split(" ", -1));
        for (Field field : FIELDS.get(node.getClass())) {
            if (!known.contains(field.getName()) && isSet(field, node))
                throw Failure.validation("This has a clause or modifier that is not supported (%s): %s"
                        .formatted(Texts.fold(Texts.label(field.getName())), text.quote(node)));
        }
    }

    private static boolean isSet(Field field, Object node) {
        try {
            field.setAccessible(true);
            return switch (field.get(node)) {
                case null -> false;
                case Boolean flag -> flag;
                case Integer number -> number != 0;
                case Collection<?> items -> !items.isEmpty();
                case Enum<?> option -> !option.name().equals("NONE");
                default -> true;
            };
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    Failure unsupported(Object node) {
        return Failure.validation("This is not supported, so write it another way: " + text.quote(node));
    }

    void requirePostgres(String feature, String instead) {
        if (!isPostgres()) throw lacks(feature, instead);
    }

    void requireMySql(String feature, String instead) {
        if (isPostgres()) throw lacks(feature, instead);
    }

    Failure lacks(String feature, String instead) {
        return Failure.validation("%s has no %s. Use %s.".formatted(dialect, feature, instead));
    }

    /** The parser gives null for a list that a query leaves out. */
    static <T> List<T> listed(@Nullable List<T> items) {
        return items == null ? List.of() : items;
    }
}
