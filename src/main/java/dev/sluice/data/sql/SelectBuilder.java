package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.Distinct;
import net.sf.jsqlparser.statement.select.GroupByElement;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;

/** Rebuilds one plain SELECT, up to its ORDER BY. */
final class SelectBuilder {
    private static final int MAX_COLUMNS = 1_000;

    private final Rebuild rebuild;
    private final PlainSelect select;
    private final FromBuilder from;
    private final NameScope scope;
    private final List<SqlColumn> items = new ArrayList<>();

    /** What it groups by, with each position replaced by what it stands for. */
    private final List<Term> groupKeys = new ArrayList<>();

    private boolean hasGroupingSets;

    SelectBuilder(Rebuild rebuild, PlainSelect select, NameScope outer) {
        rebuild.only(
                select,
                QueryBuilder.SHARED + "distinct selectItems fromItem joins where groupBy having windowDefinitions");
        this.rebuild = rebuild;
        this.select = select;
        from = new FromBuilder(rebuild, outer, select.getFromItem(), Rebuild.listed(select.getJoins()));
        scope = outer.inner(from.relations(), from.columns(), Rebuild.listed(select.getWindowDefinitions()));
    }

    RebuiltSelect build() {
        select.getSelectItems().forEach(this::addItem);
        RebuiltSelect result = named(items, rebuild);
        var where = new WhereBuilder(rebuild, scope, select.getWhere());
        List<Term> groups = groups();
        boolean isGrouped = !groups.isEmpty() || select.getHaving() != null;
        Optional<Set<String>> grouped =
                Optional.of(Term.join("", groupKeys).uses()).filter(_ -> isGrouped);
        List<SqlColumn> aliases = inParentheses(items);
        // MySQL's HAVING sees the result's columns, and PostgreSQL's those of FROM.
        NameScope afterGroups = scope.withAliases(rebuild.isPostgres() ? aliases : result.columns(), grouped);
        Term having = Term.clause(
                "HAVING",
                "",
                new ExpressionBuilder(rebuild, afterGroups)
                        .all(Stream.ofNullable(select.getHaving()).toList()));
        var ordering = new ExpressionBuilder(rebuild, scope.withAliases(aliases, grouped));
        Term order = ordering.orderBy(select.getOrderByElements(), key -> sortKey(key, ordering));
        Term head = Term.format("SELECT {}{}", distinct(ordering), result.term());
        if (!hasGroupingSets)
            groups.addAll(fixedById(Term.join("", List.of(head, having, order)).ungrouped()));
        boolean rollsUp = select.getGroupBy() != null && select.getGroupBy().isMysqlWithRollup();
        Term tail = Term.format(
                rollsUp ? "{} WITH ROLLUP{}{}" : "{}{}{}", Term.clause("GROUP BY", ", ", groups), having, order);
        Term rows = where.rows(from, Term.format("{}{}", head, tail).uses());
        return new RebuiltSelect(Term.format("{}{}{}", head, rows, tail), result.columns());
    }

    /** A select list that gives each of these a generated name. */
    static RebuiltSelect named(List<SqlColumn> items, Rebuild rebuild) {
        if (items.size() > MAX_COLUMNS)
            throw Failure.limit("A SELECT can have at most %s.".formatted(Texts.count(MAX_COLUMNS, "column")));
        List<SqlColumn> columns = new ArrayList<>();
        List<Term> list = new ArrayList<>();
        for (SqlColumn item : items) {
            String name = rebuild.newColumn(item.label());
            columns.add(item.sentAs(name));
            list.add(Term.format("{} AS " + name, item.value()));
        }
        return new RebuiltSelect(Term.join(", ", list), columns);
    }

    private static List<SqlColumn> inParentheses(List<SqlColumn> columns) {
        return columns.stream()
                .map(column -> new SqlColumn(column.label(), Term.format("({})", column.value()), null))
                .toList();
    }

    private void addItem(SelectItem<?> item) {
        var expressions = new ExpressionBuilder(rebuild, scope);
        Expression value = item.getExpression();
        if (value instanceof AllColumns all) {
            rebuild.only(item, "expression");
            rebuild.only(all, "table");
            List<SqlColumn> columns = all instanceof AllTableColumns of
                    ? scope.relation(expressions.tableName(of.getTable())).columns()
                    : scope.columns();
            if (columns.isEmpty()) throw Failure.validation("SELECT * needs a FROM.");
            columns.forEach(column ->
                    items.add(new SqlColumn(column.label(), ExpressionBuilder.read(column), column.property())));
            return;
        }
        if (item.getAlias() == null
                && value instanceof IntervalExpression time
                && SpecialForms.isAlias(time)
                && time.getIntervalQualifier() != null) {
            addItem(new SelectItem<>(
                    time.getExpression(), new Alias(time.getIntervalQualifier().toString())));
            return;
        }
        Optional<SqlColumn> column = expressions.column(value);
        String label = column.map(SqlColumn::label).orElseGet(() -> label(value, expressions));
        Alias alias = item.getAlias();
        if (alias != null) {
            rebuild.only(alias, "name useAs");
            label = rebuild.text.meant(alias.getName());
        }
        items.add(new SqlColumn(
                label, expressions.of(value), column.map(SqlColumn::property).orElse(null)));
    }

    private String label(Expression value, ExpressionBuilder expressions) {
        return switch (value) {
            case Function call -> Texts.fold(call.getName());
            case AnalyticExpression call -> Texts.fold(call.getName());
            case CastExpression cast ->
                expressions
                        .column(cast.getLeftExpression())
                        .map(SqlColumn::label)
                        .orElse("column" + (items.size() + 1));
            default -> "column" + (items.size() + 1);
        };
    }

    private Term distinct(ExpressionBuilder ordering) {
        Distinct distinct = select.getDistinct();
        if (distinct == null) return Term.EMPTY;
        rebuild.only(distinct, "onSelectItems");
        if (distinct.getOnSelectItems() == null) return Term.of("DISTINCT ");
        rebuild.requirePostgres("DISTINCT ON", "row_number()");
        List<Term> keys = new ArrayList<>();
        for (SelectItem<?> key : distinct.getOnSelectItems()) {
            rebuild.only(key, "expression");
            keys.add(sortKey(key.getExpression(), ordering));
        }
        return Term.format("DISTINCT ON ({}) ", Term.join(", ", keys));
    }

    /** A name by itself is first that of a column of the result. */
    private Term sortKey(Expression key, ExpressionBuilder expressions) {
        return positioned(expressions.bareName(key).flatMap(this::item).orElseGet(() -> key(key, expressions)));
    }

    private Optional<Term> item(String label) {
        List<Term> found = NameScope.named(items, SqlColumn::label, label).stream()
                .map(SqlColumn::value)
                .distinct()
                .toList();
        if (found.size() > 1)
            throw Failure.validation(
                    "The result has more than one column called %s. Give each an alias.".formatted(Json.quoted(label)));
        return found.stream().findFirst();
    }

    private Term key(Expression key, ExpressionBuilder expressions) {
        if (!(key instanceof LongValue number)) return expressions.of(key);
        String position = number.getStringValue();
        if (!position.matches("[1-9]\\d{0,3}") || Integer.parseInt(position) > items.size())
            throw Failure.validation(
                    "The result has no column at position %s.".formatted(rebuild.text.quote(position)));
        return items.get(Integer.parseInt(position) - 1).value();
    }

    /** By its position if the result has it. A database can't tell that two parameters are the same. */
    private Term positioned(Term key) {
        for (int i = 0; i < items.size(); i++)
            if (items.get(i).value().open().equals(key.open())) return Term.of(String.valueOf(i + 1));
        return key;
    }

    private List<Term> groups() {
        List<Term> groups = new ArrayList<>();
        GroupByElement by = select.getGroupBy();
        if (by == null) return groups;
        rebuild.only(by, "groupByExpressions groupingSets mysqlWithRollup");
        hasGroupingSets = by.isMysqlWithRollup();
        if (hasGroupingSets) rebuild.requireMySql("WITH ROLLUP", "GROUP BY ROLLUP (a, b)");
        List<?> keys = Rebuild.listed((List<?>) by.getGroupByExpressionList());
        for (Object key : keys) groups.add(group((Expression) key));
        List<Term> sets = Rebuild.listed(by.getGroupingSets()).stream()
                .map(set -> groupingSet("", set))
                .toList();
        if (!sets.isEmpty()) groups.add(Term.format("GROUPING SETS ({})", Term.join(", ", sets)));
        return groups;
    }

    private Term group(Expression key) {
        if (key instanceof Function call && call.getName().matches("(?i)rollup|cube")) {
            rebuild.only(call, "nameparts parameters");
            return groupingSet(call.getName().toUpperCase(Locale.ROOT), CallBuilder.argumentsOf(call));
        }
        var expressions = new ExpressionBuilder(rebuild, scope.withAliases(inParentheses(items), Optional.empty()));
        // Here a name by itself is first that of a column of FROM.
        Term value = expressions
                .bareName(key)
                .filter(name ->
                        NameScope.named(scope.columns(), SqlColumn::label, name).size() != 1)
                .flatMap(this::item)
                .orElseGet(() -> key(key, expressions));
        groupKeys.add(value);
        return positioned(value);
    }

    private Term groupingSet(String kind, List<? extends Expression> keys) {
        rebuild.requirePostgres("ROLLUP (…), CUBE or GROUPING SETS", "GROUP BY a, b WITH ROLLUP");
        hasGroupingSets = true;
        return Term.format(
                kind + "({})", Term.join(", ", keys.stream().map(this::group).toList()));
    }

    /** Grouping by a table's id fixes its other columns, which a database can't see through a subquery. */
    private List<Term> fixedById(Set<String> ungrouped) {
        Set<String> keys = groupKeys.stream().map(key -> key.open().text()).collect(Collectors.toSet());
        return from.classes().stream()
                .filter(columns -> keys.contains(columns.getFirst().sent()))
                .flatMap(List::stream)
                .filter(column -> ungrouped.contains(column.sent()) && !keys.contains(column.sent()))
                .map(SqlColumn::value)
                .toList();
    }
}
