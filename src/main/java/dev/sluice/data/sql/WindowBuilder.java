package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.WindowElement;
import net.sf.jsqlparser.expression.WindowOffset;
import net.sf.jsqlparser.expression.WindowRange;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;

/** Rebuilds what is inside OVER (…). A named window is written out wherever it is used. */
record WindowBuilder(ExpressionBuilder expressions) {
    private Rebuild rebuild() {
        return expressions.rebuild();
    }

    Term of(AnalyticExpression function) {
        if (function.getWindowName() == null) return of(function.getWindowDefinition());
        String name = rebuild().text.meant(function.getWindowName());
        WindowDefinition window =
                NameScope.named(
                                expressions.scope().windows(),
                                one -> rebuild().text.meant(one.getWindowName()),
                                name)
                        .stream()
                        .findFirst()
                        .orElseThrow(() -> Failure.validation(
                                "There is no window %s. Define it with WINDOW.".formatted(Json.quoted(name))));
        return of(window);
    }

    private Term of(WindowDefinition window) {
        WindowElement frame = window.getWindowElement();
        return Term.format(
                "{}{}{}",
                partition(window),
                expressions.orderBy(window.getOrderByElements(), expressions::of),
                frame == null ? Term.EMPTY : frame(frame));
    }

    Term partition(WindowDefinition window) {
        rebuild().only(window, "orderBy partitionBy windowElement windowName");
        ExpressionList<?> keys = window.getPartitionBy();
        return Term.clause("PARTITION BY", ", ", expressions.all(keys));
    }

    private Term frame(WindowElement frame) {
        rebuild().only(frame, "type offset range exclusion");
        WindowRange range = frame.getRange();
        Term extent = range == null
                ? edge(frame.getOffset())
                : Term.format("BETWEEN {} AND {}", edge(range.getStart()), edge(range.getEnd()));
        return Term.format(
                " " + frame.getType().name() + " {}"
                        + (frame.getExclusion() == null ? "" : " EXCLUDE " + frame.getExclusion()),
                extent);
    }

    private Term edge(WindowOffset edge) {
        return switch (edge.getType()) {
            case CURRENT -> Term.of("CURRENT ROW");
            case PRECEDING, FOLLOWING ->
                Term.format(
                        "{} " + edge.getType().name(),
                        edge.getExpression() == null ? Term.of("UNBOUNDED") : expressions.of(edge.getExpression()));
            case EXPR -> throw rebuild().unsupported(edge);
        };
    }
}
