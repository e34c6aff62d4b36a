package dev.sluice.ui.databases;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ExternalTable;
import dev.sluice.data.external.ColumnInfo;
import dev.sluice.data.external.TableInfo;
import dev.sluice.ui.data.DataView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.FoldedPart;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A database's tables and views, to search and to tick. */
final class TableList extends Div {
    private final TablesView.Services services;
    private final String database;
    private final List<TableInfo> tables;
    private final Consumer<TableList> review;
    /** By the table's full name, the classes on it that the reader knows of. */
    private final Map<String, List<DataClass>> classes;

    private final boolean hasOneSchema;
    private final Set<String> ticked = new HashSet<>();
    private final Map<String, Checkbox> ticks = new HashMap<>();
    private final Checkbox all = new Checkbox();
    private final Div list = div("list");
    private final Div foot = div("row verdict");
    private List<TableInfo> matching = List.of();

    TableList(TablesView.Services services, String database, List<TableInfo> tables, Consumer<TableList> review) {
        this.services = services;
        this.database = database;
        this.tables = tables;
        this.review = review;
        classes = classesByTable();
        hasOneSchema = tables.stream().map(TableInfo::schema).distinct().count() == 1;
        setClassName("screen");
        if (tables.isEmpty()) {
            add(Components.empty("table-2", "It has no tables", "Or none that its account may read."));
            return;
        }
        all.addValueChangeListener(change -> {
            if (change.isFromClient()) tick(matching, change.getValue());
        });
        add(
                div(
                        "scroll",
                        div(
                                "page",
                                Components.heading(
                                        "Choose tables",
                                        "Each becomes a class, which you review first. The tables stay as they are."),
                                div(
                                        "row wrap table-search",
                                        all,
                                        Components.search(
                                                "Search tables", "Search tables and columns", "", this::showMatches)),
                                list)),
                foot);
        showMatches("");
    }

    /** Their full names. */
    List<String> ticked() {
        return tables.stream().map(TableInfo::fullName).filter(ticked::contains).toList();
    }

    /** A class may leave out the schema, which the table's name then has to settle. */
    private Map<String, List<DataClass>> classesByTable() {
        User caller = services.caller();
        Map<String, List<TableInfo>> byName = tables.stream().collect(Collectors.groupingBy(TableInfo::name));
        Map<String, List<DataClass>> found = new HashMap<>();
        for (DataClass dataClass : services.catalog().snapshot().schema().classes()) {
            ExternalTable table = dataClass.definition().table();
            if (table == null || !table.database().equals(database) || !dataClass.isOpenTo(caller)) continue;
            List<TableInfo> candidates = byName.getOrDefault(table.name(), List.of()).stream()
                    .filter(one -> table.schema() == null
                            || one.schema() == null
                            || table.schema().equals(one.schema()))
                    .toList();
            if (candidates.size() == 1)
                found.computeIfAbsent(candidates.getFirst().fullName(), _ -> new ArrayList<>())
                        .add(dataClass);
        }
        return found;
    }

    private void showMatches(String text) {
        String wanted = Texts.fold(text);
        Predicate<String> has = name -> Texts.fold(name).contains(wanted);
        matching = tables.stream()
                .filter(table -> has.test(title(table))
                        || has.test(requireNonNullElse(table.comment(), ""))
                        || table.columns().stream().map(ColumnInfo::name).anyMatch(has))
                .sorted(Comparator.comparing(table -> !has.test(title(table))))
                .toList();
        all.setLabel(
                text.isEmpty()
                        ? "All " + Texts.count(tables.size(), "table")
                        : "All that match (%,d)".formatted(matching.size()));
        all.setEnabled(!matching.isEmpty());
        ticks.clear();
        list.removeAll();
        if (matching.isEmpty()) list.add(span("entry caption", "No table or column matches."));
        Components.addInParts(list, matching, this::entry);
        showTicked();
    }

    private String title(TableInfo table) {
        return hasOneSchema ? table.name() : table.fullName();
    }

    private Div entry(TableInfo table) {
        var tick = new Checkbox(title(table), ticked.contains(table.fullName()), change -> {
            if (change.isFromClient()) tick(List.of(table), change.getValue());
        });
        ticks.put(table.fullName(), tick);
        String about = Texts.count(table.columns().size(), "column")
                + (table.comment() == null ? "" : " · " + Texts.shorten(table.comment(), 200));
        Div marks = div("row wrap marks");
        table.whyReadOnly().ifPresent(why -> marks.add(chip("", "lock", "Read only: " + why)));
        classes.getOrDefault(table.fullName(), List.of())
                .forEach(dataClass -> marks.add(div("row", caption("Class"), DataView.link(dataClass.name()))));
        return FoldedPart.entry(
                "Columns of " + title(table),
                div("entry", div("words", tick, caption(about)), marks),
                () -> columns(table));
    }

    private static Component columns(TableInfo table) {
        Div rows = div("column-rows");
        for (ColumnInfo column : table.columns()) {
            Div marks = div("row wrap", span("caption", column.type() + (column.nullable() ? "" : ", not null")));
            if (table.key().contains(column.name())) marks.add(chip("accent", "key-round", "Key"));
            table.foreignKeys().stream()
                    .filter(foreign -> foreign.columns().contains(column.name()))
                    .forEach(foreign -> marks.add(caption("→ " + foreign.table())));
            Div words = div("words", span("code", column.name()));
            if (column.comment() != null) words.add(caption(Texts.shorten(column.comment(), 400)));
            rows.add(div("column-row", words, marks));
        }
        return rows;
    }

    private void tick(List<TableInfo> some, boolean isTicked) {
        for (TableInfo table : some) {
            if (isTicked) ticked.add(table.fullName());
            else ticked.remove(table.fullName());
        }
        ticks.forEach((name, tick) -> tick.setValue(ticked.contains(name)));
        showTicked();
    }

    private void showTicked() {
        all.setValue(!matching.isEmpty()
                && matching.stream().map(TableInfo::fullName).allMatch(ticked::contains));
        foot.removeAll();
        foot.add(span(
                "words strong",
                ticked.isEmpty() ? "Tick the tables that you need" : Texts.count(ticked.size(), "table") + " ticked"));
        User caller = services.caller();
        List<String> usable = ticked().stream()
                .flatMap(table -> classes.getOrDefault(table, List.of()).stream()
                        .filter(dataClass -> dataClass.isEditedBy(caller))
                        .limit(1))
                .map(DataClass::name)
                .toList();
        if (!usable.isEmpty() && usable.size() == ticked.size())
            foot.add(button(
                    "Chat with these tables",
                    "message-square",
                    () -> services.newAgent().openOn(database, usable)));
        PressButton next = primary("Review the classes", "", () -> review.accept(this));
        next.setEnabled(!ticked.isEmpty());
        foot.add(next);
    }
}
