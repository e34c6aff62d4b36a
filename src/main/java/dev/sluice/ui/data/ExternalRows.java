package dev.sluice.ui.data;

import com.vaadin.flow.component.grid.Grid;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The rows of a grid on a connected database. A grid can't wait for its rows without freezing the screen, so they are read in the background,
 * and twice as many each time that the person scrolls to the end.
 */
final class ExternalRows {
    private static final int FIRST = 200;
    private static final int MOST = 3_200;

    private final Grid<JsonNode> grid;
    private final ClassAccess access;
    private final Supplier<DirectObjects> objects;
    private final ReferenceLabels labels;
    private final LoadingPanel status;
    private final Runnable retry;
    private Criteria criteria = Criteria.ALL;
    private List<JsonNode> rows = List.of();
    private int limit = FIRST;
    private boolean canGrow;
    private boolean isCut;

    ExternalRows(
            Grid<JsonNode> grid,
            ClassAccess access,
            Supplier<DirectObjects> objects,
            ReferenceLabels labels,
            LoadingPanel status,
            Runnable retry) {
        this.retry = retry;
        this.grid = grid;
        this.access = access;
        this.objects = objects;
        this.labels = labels;
        this.status = status;
        grid.setItems(query -> range(query.getOffset(), query.getLimit()), _ -> rows.size())
                .setIdentifierProvider(ObjectClass::idOf);
    }

    private Stream<JsonNode> range(int offset, int count) {
        if (offset + count >= rows.size()) {
            if (canGrow) {
                limit *= 2;
                load(criteria, grid.getEmptyStateText());
            } else if (isCut) {
                isCut = false;
                Components.toast("These are the first %,d rows. Filter or sort to see others.".formatted(MOST));
            }
        }
        return rows.stream().skip(offset).limit(count);
    }

    /** @param ifNone what the grid says if there are no rows */
    void load(Criteria wanted, String ifNone) {
        if (!wanted.equals(criteria)) limit = FIRST;
        criteria = wanted;
        canGrow = false;
        int asked = limit;
        DirectObjects mine = objects.get();
        status.load(
                "Reading the rows",
                () -> read(mine, wanted, asked),
                found -> {
                    canGrow = found.size() > asked && asked < MOST;
                    isCut = found.size() > MOST;
                    show(found.subList(0, Math.min(asked, found.size())), ifNone);
                },
                retry,
                () -> show(List.of(), "The rows could not be read."));
    }

    /** With one more, which tells whether there are others. */
    private List<JsonNode> read(DirectObjects mine, Criteria wanted, int count) {
        List<JsonNode> found = mine.range(wanted, 0, count + 1);
        labels.load(access.dataClass(), found);
        if (access.hasKey()) return found;
        // Equal rows must still be told apart.
        return IntStream.range(0, found.size())
                .<JsonNode>mapToObj(i -> Json.copy(found.get(i)).put("id", String.valueOf(i)))
                .toList();
    }

    private void show(List<JsonNode> found, String ifNone) {
        boolean isFirst = rows.isEmpty();
        rows = found;
        grid.setEmptyStateText(ifNone);
        grid.getDataProvider().refreshAll();
        if (isFirst) grid.recalculateColumnWidths();
    }
}
