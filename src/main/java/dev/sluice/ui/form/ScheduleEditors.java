package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Focusable;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import dev.sluice.flow.trigger.Cron;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.ZoneField;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A schedule's times: presets, cron or one time only, in a zone, with the next few as the scheduler will take them. */
final class ScheduleEditors {
    private static final String CUSTOM = "Custom";
    private static final String ONCE = "One time only";
    private static final DateTimeFormatter SHOWN =
            DateTimeFormatter.ofPattern("EEE d MMM yyyy, HH:mm:ss (O)", Locale.ENGLISH);

    private ScheduleEditors() {}

    /** @param context any of the schedule's settings */
    private static boolean isOnce(FieldContext context) {
        return schedule(context).isPresent() && !context.sibling("at").isMissingNode();
    }

    private static ZoneId usualZone(FieldContext context) {
        return context.resources().zones().whenUnnamed(context.sibling("runAs").stringValue(""));
    }

    static Component cron(FieldContext context) {
        Component text = TextEditors.plain(context, TextConversion.TEXT);
        text.setVisible(!isOnce(context));
        Supplier<String> chosen = () -> isOnce(context)
                ? ONCE
                : Optional.of(context.given().stringValue("").strip())
                        .filter(Cron.PRESETS::containsKey)
                        .orElse(CUSTOM);
        // Another record's cron has no setting for one time only beside it.
        boolean offersOnce = schedule(context).isPresent();
        Select<String> presets = Components.select(
                "How often",
                Stream.concat(Cron.PRESETS.keySet().stream(), offersOnce ? Stream.of(CUSTOM, ONCE) : Stream.of(CUSTOM))
                        .toList(),
                chosen.get(),
                choice -> {
                    if (choice.equals(CUSTOM) && !isOnce(context)) {
                        ((Focusable<?>) text).focus();
                        return;
                    }
                    if (offersOnce)
                        context.edited()
                                .put(
                                        Json.pointer(Json.parent(context.place()), "at"),
                                        choice.equals(ONCE)
                                                ? Json.of(LocalDate.now(context.resources()
                                                                        .zones()
                                                                        .ofAuthor())
                                                                .plusDays(1)
                                                        + " 09:00")
                                                : null);
                    context.restructure(
                            choice.equals(ONCE) ? null : Json.of(choice.equals(CUSTOM) ? "0 9 1 * *" : choice));
                });
        presets.setItemLabelGenerator(choice -> Cron.PRESETS.getOrDefault(choice, choice));
        context.form().onRefresh(() -> presets.setValue(chosen.get()));
        return div("field", presets, text);
    }

    static Component zone(FieldContext context) {
        var zones = new ZoneField(
                context.value().stringValue(null), usualZone(context).getId());
        zones.setAriaLabel(context.label());
        zones.addValueChangeListener(
                change -> context.set(change.getValue() == null ? null : Json.of(change.getValue())));
        Div times = div("times");
        context.form().onRefresh(() -> {
            times.removeAll();
            try {
                schedule(context)
                        .map(schedule -> schedule.timing(usualZone(context))
                                .after(Instant.now())
                                .limit(5)
                                .toList())
                        .ifPresent(next -> {
                            times.add(caption(
                                    next.isEmpty()
                                            ? "That time has passed, so it won't run."
                                            : next.size() == 1 ? "It runs" : "Its next times"));
                            next.forEach(time ->
                                    times.add(new Span(SHOWN.format(time).replace(":00 (", " ("))));
                        });
            } catch (Failure _) {
                // the setting that is at fault says why
            }
        });
        return div("field", zones, times);
    }

    private static Optional<Schedule> schedule(FieldContext context) {
        return context.edited().partAt(Json.parent(context.place()), Schedule.class);
    }
}
