package dev.sluice.data.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A part of a statement.
 *
 * @param params one for each question mark, each of a type that {@code PreparedStatement.setObject} takes
 */
public record Sql(String text, List<@Nullable Object> params) {
    public static final Sql EMPTY = of("");

    /** @param text has nothing that a user wrote */
    public static Sql of(String text) {
        return new Sql(text, List.of());
    }

    public static Sql param(@Nullable Object value) {
        return new Sql("?", Collections.singletonList(value));
    }

    /** The template, with each {@code {}} replaced by the next part. */
    public static Sql format(String template, Sql... parts) {
        var text = new StringBuilder();
        List<@Nullable Object> params = new ArrayList<>();
        int from = 0;
        for (Sql part : parts) {
            int gap = template.indexOf("{}", from);
            text.append(template, from, gap).append(part.text);
            params.addAll(part.params);
            from = gap + 2;
        }
        return new Sql(text.append(template, from, template.length()).toString(), params);
    }

    public static Sql join(String between, List<Sql> parts) {
        var text = new StringJoiner(between);
        List<@Nullable Object> params = new ArrayList<>();
        for (Sql part : parts) {
            text.add(part.text);
            params.addAll(part.params);
        }
        return new Sql(text.toString(), params);
    }
}
