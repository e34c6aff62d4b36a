package dev.sluice.data.external;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of a database's answer about itself. */
record TextRow(List<@Nullable String> cells) {
    static final int MAX_ROWS = 200_000;

    static List<TextRow> all(ResultSet rows) throws SQLException {
        List<TextRow> all = new ArrayList<>();
        int width = rows.getMetaData().getColumnCount();
        while (rows.next()) {
            if (all.size() == MAX_ROWS)
                throw Failure.limit(
                        "Sluice can list at most %,d columns of a database. Connect with an account that may read fewer tables."
                                .formatted(MAX_ROWS));
            List<@Nullable String> cells = new ArrayList<>(width);
            for (int i = 1; i <= width; i++) cells.add(rows.getString(i));
            all.add(Memory.kept(new TextRow(cells)));
        }
        return all;
    }

    @Nullable
    String get(int index) {
        return cells.get(index);
    }

    String text(int index) {
        return requireNonNullElse(get(index), "");
    }

    boolean is(int index) {
        return text(index).equals("1");
    }
}
