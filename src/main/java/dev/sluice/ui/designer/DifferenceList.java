package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.HtmlContainer;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.flow.edit.Difference;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A list of the differences between two versions. */
final class DifferenceList {
    private static final int MOST = 200;
    private static final int CONTEXT = 30;

    /** Whoever publishes must be able to read all that is new in a prompt, which an agent may have written. */
    private static final int SHOWN = 20_000;

    private DifferenceList() {}

    /** @param choose null if they only have to be read */
    static Div of(List<Difference> differences, @Nullable Consumer<Difference> choose) {
        Div list = div("list changes");
        for (Difference one : differences.subList(0, Math.min(MOST, differences.size()))) {
            String where = one.action().isEmpty() || one.sort().equals("action") ? "" : " in " + one.action();
            Div heading = div(
                    "row wrap",
                    span("strong wrap", one.title()),
                    span("caption wrap grow", Texts.label(one.sort()) + where),
                    mark(one.how()));
            if (one.how() == Difference.How.RENAMED && one.settings().size() > 1)
                heading.add(mark(Difference.How.CHANGED));
            Div words = div("words", heading);
            one.settings().forEach(setting -> words.add(line(setting)));
            list.add(
                    choose == null
                            ? div("entry", words)
                            : Components.pressable("entry", () -> choose.accept(one), words));
        }
        if (differences.size() > MOST)
            list.add(div("entry caption", new Span("And %,d more.".formatted(differences.size() - MOST))));
        return list;
    }

    private static Span mark(Difference.How how) {
        return switch (how) {
            case ADDED -> chip("success", "plus", "Added");
            case REMOVED -> chip("danger", "minus", "Removed");
            case CHANGED -> chip("warning", "pencil", "Changed");
            case RENAMED -> chip("accent", "text-cursor-input", "Renamed");
            case MOVED -> chip("accent", "move-vertical", "Moved");
        };
    }

    /** In a long prompt, what both sides begin and end with is left out, or the change might not show at all. */
    private static Div line(Difference.Setting setting) {
        String before = setting.before().isNull() ? "not set" : Json.spliced(setting.before());
        String after = setting.after().isNull() ? "not set" : Json.spliced(setting.after());
        int shorter = Math.min(before.length(), after.length());
        int head = 0;
        while (head < shorter && before.charAt(head) == after.charAt(head)) head++;
        int tail = 0;
        while (head + tail < shorter
                && before.charAt(before.length() - 1 - tail) == after.charAt(after.length() - 1 - tail)) tail++;
        int start = head < 2 * CONTEXT ? 0 : head - CONTEXT;
        int end = tail < 2 * CONTEXT ? 0 : tail - CONTEXT;
        BiFunction<String, String, Component> side = (tag, text) -> {
            // A cut may fall inside a character.
            String middle = text.substring(start, text.length() - end).replaceAll("\\p{Cs}", "");
            var shown = new HtmlContainer(tag);
            shown.setText((start > 0 ? "…" : "") + Texts.shorten(middle + (end > 0 ? "…" : ""), SHOWN));
            return shown;
        };
        return div(
                "change",
                caption(setting.label()),
                side.apply("del", before),
                new Icon("arrow-right"),
                side.apply("ins", after));
    }
}
