package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.linkButton;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.ItemLabelGenerator;
import com.vaadin.flow.component.combobox.ComboBox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.ui.kit.ZoneField;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The controls for what a file leaves open, such as the order of day and month. Each shows once a refusal calls for it. */
public final class ImportQuestions extends Div {
    private static final List<String> USUAL_ENCODINGS =
            List.of("windows-1252", "windows-1250", "windows-1251", "UTF-8");

    private final UnsavedDocument hints;
    private final Map<Problem.Code, Component> controls = new LinkedHashMap<>();
    private final Select<String> sheet;
    private final Select<Integer> footer;

    /** @param hints in the shape of {@link ImportHints} */
    public ImportQuestions(UnsavedDocument hints) {
        this.hints = hints;
        setClassName("stack");
        sheet = choice(Problem.Code.NEEDS_SHEET, "Sheet", "sheet", List.<String>of(), name -> name);
        ask(Problem.Code.NEEDS_ENCODING, encoding());
        choice(
                Problem.Code.NEEDS_DATE_ORDER,
                "Dates",
                "dates",
                List.of("dmy", "mdy"),
                order -> order.equals("dmy") ? "Day first, as in 31/12/2001" : "Month first, as in 12/31/2001");
        choice(
                Problem.Code.NEEDS_DECIMAL_MARK,
                "Numbers",
                "decimal",
                List.of("point", "comma"),
                mark -> mark.equals("point") ? "Decimal point, as in 1,234.5" : "Decimal comma, as in 1.234,5");
        var zone = new ZoneField(null, "Choose…").labelled("For times that name no zone.");
        zone.addValueChangeListener(change -> answer("timeZone", change.getValue()));
        ask(Problem.Code.NEEDS_TIME_ZONE, zone);
        footer = choice(
                Problem.Code.NEEDS_FOOTER,
                "Last rows",
                "footer",
                IntStream.rangeClosed(0, 10).boxed().toList(),
                rows -> switch (rows) {
                    case 0 -> "Keep every row";
                    case 1 -> "Leave out the last row";
                    default -> "Leave out the last %d rows".formatted(rows);
                });
        PressButton all = linkButton("More options", "chevron-down", () -> {});
        add(all.onPress(() -> {
            controls.values().forEach(control -> control.setVisible(true));
            sheet.setVisible(sheet.getListDataView().getItemCount() > 1);
            all.removeFromParent();
        }));
    }

    public void showFor(List<Problem> problems) {
        problems.stream()
                .flatMap(problem -> Stream.ofNullable(controls.get(problem.code())))
                .forEach(control -> control.setVisible(true));
    }

    /** A corrected copy writes dates and numbers as the last did, but may well have other sheets, or no total. */
    public void forgetFile() {
        hints.document().asObject().remove(List.of("sheet", "footer"));
        sheet.setItems(List.of());
        footer.clear();
        Stream.of(sheet, footer).forEach(control -> control.setVisible(false));
    }

    public void offerSheets(List<String> names) {
        if (sheet.getListDataView().getItemCount() == 0) sheet.setItems(names);
    }

    private <T> Select<T> choice(
            Problem.Code code, String label, String hint, List<T> options, ItemLabelGenerator<T> words) {
        Select<T> select = Components.select(label, options, null, chosen -> answer(hint, chosen));
        select.setLabel(label);
        select.setItemLabelGenerator(words);
        select.setPlaceholder("Choose…");
        select.setWidthFull();
        ask(code, select);
        return select;
    }

    private ComboBox<String> encoding() {
        var box = new ComboBox<String>(
                "Encoding",
                Stream.concat(USUAL_ENCODINGS.stream(), Charset.availableCharsets().keySet().stream())
                        .distinct()
                        .toList());
        box.setHelperText("Excel in Western Europe and the Americas writes windows-1252.");
        box.setPlaceholder("Choose…");
        box.setClearButtonVisible(true);
        box.setWidthFull();
        box.addValueChangeListener(change -> answer("encoding", change.getValue()));
        return box;
    }

    private void ask(Problem.Code code, Component control) {
        control.setVisible(false);
        controls.put(code, control);
        add(control);
    }

    private void answer(String hint, @Nullable Object value) {
        hints.put("/" + hint, value == null ? null : Json.of(value));
    }
}
