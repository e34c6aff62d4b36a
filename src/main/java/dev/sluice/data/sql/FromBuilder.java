package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.TableFunction;
import net.sf.jsqlparser.statement.select.Values;
import org.jspecify.annotations.Nullable;

/** Rebuilds a FROM clause. Its names are known at once, and its text once it is known which columns the query reads. */
final class FromBuilder {
    /** @param strict conditions that a table may apply to itself, if they read no other */
    private record Needs(Set<String> used, List<Term> strict) {}

    /** @param columns in the order of {@code *}, where a column of USING comes once */
    private record Source(
            List<NameScope.Relation> relations,
            List<SqlColumn> columns,
            java.util.function.Function<Needs, Term> text) {
        static final Source NONE = new Source(List.of(), List.of(), _ -> Term.EMPTY);

        Source beside(Source other, String template, Term condition) {
            return new Source(
                    Stream.concat(relations.stream(), other.relations.stream()).toList(),
                    Stream.concat(columns.stream(), other.columns.stream()).toList(),
                    needs -> Term.format(template, text.apply(needs), other.text.apply(needs), condition));
        }
    }

    private static final int MAX_TABLES = 30;

    private final Rebuild rebuild;
    private final NameScope outer;
    private final List<List<SqlColumn>> classes = new ArrayList<>();
    private final Set<String> usedInside = new HashSet<>();
    private final Source whole;
    private boolean recurs;

    FromBuilder(Rebuild rebuild, NameScope outer, @Nullable FromItem first, List<Join> joins) {
        this.rebuild = rebuild;
        this.outer = outer;
        whole = first == null ? Source.NONE : joined(first, joins);
        Set<String> taken = new HashSet<>();
        for (NameScope.Relation relation : whole.relations())
            if (!relation.label().isEmpty() && !taken.add(Texts.fold(relation.label())))
                throw Failure.validation(
                        "FROM has %s twice. Give each its own alias.".formatted(Json.quoted(relation.label())));
    }

    List<NameScope.Relation> relations() {
        return whole.relations();
    }

    List<SqlColumn> columns() {
        return whole.columns();
    }

    /** The columns of each class in it, with id first. */
    List<List<SqlColumn>> classes() {
        return classes;
    }

    /** A recursive query can't name itself in a subquery. */
    boolean fitsInSubquery() {
        return !recurs;
    }

    Term tables(Set<String> used, List<Term> strict) {
        Set<String> all = new HashSet<>(used);
        all.addAll(usedInside);
        return whole.text().apply(new Needs(all, strict));
    }

    private Source joined(FromItem first, List<Join> joins) {
        Source left = item(first, Source.NONE);
        for (Join join : joins) {
            left = join(left, join);
            if (left.relations().size() > MAX_TABLES)
                throw Failure.limit("A FROM can have at most %d tables.".formatted(MAX_TABLES));
        }
        return left;
    }

    private NameScope scopeOf(Source source) {
        return outer.inner(source.relations(), source.columns(), List.of());
    }

    private Source join(Source left, Join join) {
        if (join.isNatural()) throw Failure.validation("NATURAL JOIN would match on id. Use ON or USING.");
        rebuild.only(join, "fromItem onExpressions usingColumns simple cross inner left right full outer");
        if (join.isFull()) rebuild.requirePostgres("FULL JOIN", "a UNION of two LEFT JOINs");
        Source right = item(join.getFromItem(), left);
        String kind = join.isLeft() ? "LEFT" : join.isRight() ? "RIGHT" : join.isFull() ? "FULL" : "INNER";
        int conditions = join.getOnExpressions().size()
                + Math.min(1, join.getUsingColumns().size());
        if (conditions == 0 && kind.equals("INNER") && !join.isOuter())
            return left.beside(right, join.isSimple() ? "{}, {}{}" : "{} CROSS JOIN {}{}", Term.EMPTY);
        if (conditions != 1 || (join.isOuter() && kind.equals("INNER")))
            throw Failure.validation(
                    "A JOIN needs one ON or USING, right after its table: " + rebuild.text.quote(join));
        String template = "{} " + kind + " JOIN {} ON {}";
        if (!join.getUsingColumns().isEmpty()) return using(left, right, join, template);
        NameScope both = scopeOf(left.beside(right, template, Term.EMPTY));
        return left.beside(
                right,
                template,
                noting(new ExpressionBuilder(rebuild, both)
                        .of(join.getOnExpressions().iterator().next())));
    }

    private Source using(Source left, Source right, Join join, String template) {
        List<Term> equal = new ArrayList<>();
        List<SqlColumn> shared = new ArrayList<>();
        List<SqlColumn> rest =
                new ArrayList<>(left.beside(right, template, Term.EMPTY).columns());
        for (Column named : join.getUsingColumns()) {
            String name =
                    new ExpressionBuilder(rebuild, outer).bareName(named).orElseThrow(() -> rebuild.unsupported(named));
            SqlColumn a =
                    NameScope.top().inner(List.of(), left.columns(), List.of()).column(name);
            SqlColumn b =
                    NameScope.top().inner(List.of(), right.columns(), List.of()).column(name);
            Term test = Term.format("{} = {}", a.value(), b.value());
            equal.add(SafeComparisons.areSafe(a, b) ? test : test.mayFail());
            shared.add(
                    join.isFull()
                            ? new SqlColumn(
                                    a.label(),
                                    Term.format("COALESCE({}, {})", a.value(), b.value())
                                            .mayFail(),
                                    null)
                            : join.isRight() ? b : a);
            rest.removeAll(List.of(a, b));
        }
        Source both = left.beside(right, template, noting(Term.join(" AND ", equal)));
        return new Source(
                both.relations(), Stream.concat(shared.stream(), rest.stream()).toList(), both.text());
    }

    private Term noting(Term term) {
        usedInside.addAll(term.uses());
        return term;
    }

    /** @param before what a lateral item may read */
    private Source item(FromItem item, Source before) {
        var queries = new QueryBuilder(rebuild);
        return switch (item) {
            case Table table -> table(table);
            case LateralSubSelect lateral -> {
                rebuild.only(lateral, "prefix alias select");
                if (rebuild.dialect == Dialect.MARIADB)
                    throw rebuild.lacks("LATERAL", "a subquery in the select list, or row_number()");
                yield derived("LATERAL ", queries.select(lateral.getSelect(), scopeOf(before)), item, "");
            }
            case ParenthesedSelect inner -> {
                rebuild.only(inner, "alias select");
                yield derived("", queries.select(inner.getSelect(), outer), item, "");
            }
            case ParenthesedFromItem inner
            when inner.getFromItem() instanceof Values values -> {
                rebuild.only(inner, "alias fromItem");
                yield derived("", queries.select(values, outer), item, "");
            }
            case ParenthesedFromItem inner -> {
                rebuild.only(inner, "fromItem joins");
                Source nested = joined(inner.getFromItem(), Rebuild.listed(inner.getJoins()));
                String template = nested.relations().size() > 1 ? "({})" : "{}";
                yield new Source(
                        nested.relations(),
                        nested.columns(),
                        needs -> Term.format(template, nested.text().apply(needs)));
            }
            case TableFunction function -> function(function, before);
            default -> throw rebuild.unsupported(item);
        };
    }

    /** In a select list its rows come one by one, where in FROM they would all be stored first. */
    private Source function(TableFunction function, Source before) {
        rebuild.only(function, "prefix alias function");
        String name = Texts.fold(function.getFunction().getName());
        if (!rebuild.isPostgres() || !SqlFunctions.GIVING_ROWS.contains(name))
            throw Failure.validation("The function %s can't be used in FROM. %s"
                    .formatted(
                            rebuild.text.quote(name),
                            Texts.choices(rebuild.isPostgres() ? SqlFunctions.GIVING_ROWS : List.of())));
        String label = function.getAlias() == null
                ? name
                : rebuild.text.meant(function.getAlias().getName());
        Term call = new ExpressionBuilder(rebuild, scopeOf(before)).of(function.getFunction());
        RebuiltSelect list = SelectBuilder.named(List.of(new SqlColumn(label, call, null)), rebuild);
        return derived(
                "LATERAL ", new RebuiltSelect(Term.format("SELECT {}", list.term()), list.columns()), function, name);
    }

    private Source derived(String prefix, RebuiltSelect select, FromItem item, String name) {
        Term text = noting(Term.format(prefix + "({}) {}", select.term().nested(), rebuild.newTable()));
        return source(item, name, select.columns(), _ -> text);
    }

    private Source source(
            FromItem item, String name, List<SqlColumn> own, java.util.function.Function<Needs, Term> text) {
        Alias alias = item.getAlias();
        if (alias == null) return new Source(List.of(new NameScope.Relation(name, own)), own, text);
        List<String> labels = new ArrayList<>();
        for (Alias.AliasColumn column : Rebuild.listed(alias.getAliasColumns())) {
            rebuild.only(column, "name");
            labels.add(rebuild.text.meant(column.name));
        }
        List<SqlColumn> columns = SqlColumn.relabel(own, labels);
        return new Source(List.of(new NameScope.Relation(rebuild.text.meant(alias.getName()), columns)), columns, text);
    }

    private Source table(Table table) {
        rebuild.only(table, "partItems partDelimiters alias");
        String name = rebuild.text.meant(table.getFullyQualifiedName());
        List<NameScope.With> withs = outer.withs().stream()
                .filter(with -> with.label().equalsIgnoreCase(name))
                .toList();
        if (!withs.isEmpty()) return with(withs.getFirst(), table);
        SqlQuery.Table found = NameScope.named(
                        rebuild.tables, one -> one.dataClass().name(), name)
                .stream()
                .findFirst()
                .orElseThrow(() -> Failure.validation("There is no table %s. %s%s"
                        .formatted(
                                rebuild.text.quote(table.getFullyQualifiedName()),
                                classOn(name),
                                Texts.choices(Stream.concat(
                                                outer.withs().stream().map(NameScope.With::label),
                                                rebuild.tables.stream()
                                                        .map(one ->
                                                                one.dataClass().name()))
                                        .toList()))));
        var scan = ClassScan.of(
                found,
                table.getAlias() == null
                        ? name
                        : rebuild.text.meant(table.getAlias().getName()),
                rebuild);
        classes.add(scan.columns());
        return source(table, name, scan.columns(), needs -> scan.rows(needs.used(), needs.strict()));
    }

    private Source with(NameScope.With with, Table table) {
        RebuiltSelect select = with.select()
                .get()
                .orElseThrow(() -> Failure.validation(
                        "%s can name itself only after a UNION, whose first part gives its first rows."
                                .formatted(Json.quoted(with.label()))));
        if (!with.isBeingDefined()) {
            RebuiltSelect list = SelectBuilder.named(select.columns(), rebuild);
            // The planner may put the whole WITH query here.
            Term rows = Term.format("SELECT {} FROM " + with.sent(), list.term())
                    .sized(select.term().size())
                    .at(select.term().risk());
            return derived("", new RebuiltSelect(rows, list.columns()), table, with.label());
        }
        recurs = true;
        String alias = rebuild.newTable().open().text();
        // A value from the round before can be used once in a new one. Twice, it would double in each round.
        List<SqlColumn> columns = select.columns().stream()
                .map(column -> new SqlColumn(
                        column.label(), Term.column(alias + "." + column.sent(), Term.MAX_COPIES / 2 + 1, 1), null))
                .toList();
        return source(
                table,
                with.label(),
                columns,
                _ -> Term.of(with.sent() + " " + alias).at(Term.Risk.ANY_ROW));
    }

    /** Someone who knows a database writes its own names first. */
    private String classOn(String table) {
        return rebuild.tables.stream()
                .map(SqlQuery.Table::dataClass)
                .filter(dataClass -> dataClass.name().equalsIgnoreCase(table.replace("_", "")))
                .findFirst()
                .map(dataClass -> "Did you mean %s? ".formatted(dataClass.name()))
                .orElse("");
    }
}
