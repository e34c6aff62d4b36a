package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.dom.DisabledUpdateMode;
import dev.sluice.flow.setting.Summarised;
import dev.sluice.ui.kit.DocumentField;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import dev.sluice.value.shape.VisibleWhen;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The settings of one record in a document, as fields in sections. */
public final class Form extends Div implements DocumentField {
    private final FormDocument edited;
    private final Supplier<List<Component>> content;
    /** Where each place's problem is shown. */
    private final Map<String, Span> problemLabels = new HashMap<>();

    private final List<Runnable> refreshers = new ArrayList<>();
    /** Which sections are open. It outlives a rebuild. */
    private final Map<String, Boolean> open = new HashMap<>();

    /** The places where someone has asked to type a binding in place of the usual control. */
    private final Set<String> typed = new HashSet<>();

    private Consumer<String> opened = _ -> {};

    /** @param content is asked again at every rebuild */
    public Form(FormDocument edited, Function<Form, List<Component>> content) {
        this.edited = edited;
        this.content = () -> content.apply(this);
    }

    FormDocument edited() {
        return edited;
    }

    @Override
    public JsonNode document() {
        return edited.document();
    }

    @Override
    public void setDocument(JsonNode document) {
        Stream.concat(document().propertyNames().stream(), document.propertyNames().stream())
                .toList()
                .forEach(key -> edited.put(Json.pointer("", key), document.get(key)));
        rebuild();
    }

    public void rebuild() {
        problemLabels.clear();
        refreshers.clear();
        removeAll();
        add(content.get());
        refresh();
    }

    /** Rebuilds, and puts the focus back where it was. */
    void rebuild(String focus) {
        rebuild();
        focusOn(focus);
    }

    public void focusOn(String place) {
        getElement().executeJs("""
                const field = [...this.querySelectorAll('[data-place]')].findLast(one => ($0 + '/').startsWith(one.dataset.place + '/'));
                const within = field ?? [...this.querySelectorAll('[data-head]')].find(one => one.dataset.head === $0)?.parentElement ?? this;
                const focus = () => this.closest('[aria-busy=true]') ? setTimeout(focus, 10)
                    : within.querySelector('input, textarea, vaadin-select, sluice-binding, button:not(.swap)')?.focus();
                setTimeout(focus)""", place);
    }

    void onRefresh(Runnable refresher) {
        refreshers.add(refresher);
    }

    /** Shows why something that was typed was not taken, until the next change. */
    void refuse(Problem problem) {
        show(problem, "danger");
    }

    /** Brings problems and summaries up to date, and leaves the controls as they are. */
    public void refresh() {
        problemLabels.values().forEach(label -> label.setText(""));
        edited.warnings().reversed().forEach(warning -> show(warning, "warning"));
        edited.problems().reversed().forEach(problem -> show(problem, "danger"));
        refreshers.forEach(Runnable::run);
    }

    private void show(Problem problem, String tone) {
        problemLabels.keySet().stream()
                .filter(problem::isAtOrUnder)
                .max(Comparator.comparingInt(String::length))
                .map(problemLabels::get)
                .ifPresent(label -> {
                    label.setText(edited.message(problem));
                    label.setClassName("trouble " + tone);
                });
    }

    /** Opens the rows and sections that lead to a place. Call it before a rebuild. */
    public void reveal(String place) {
        open.keySet().removeIf(key -> key.matches(".*/\\d+"));
        Json.outwards(place).forEach(at -> open.put(at, true));
    }

    public void scrollTo(String row) {
        getElement()
                .executeJs(
                        "[...this.querySelectorAll('[data-head]')].find(one => one.dataset.head === $0)?.parentElement.scrollIntoView({ block: 'nearest' })",
                        row);
    }

    /** The listener is given the place of each row that someone opens. */
    public void onOpen(Consumer<String> listener) {
        opened = listener;
    }

    /** The record's settings that pass the filter, in sections by their headings. */
    public List<Component> sections(Class<?> type, String place, Predicate<Setting> wanted) {
        List<List<Setting>> groups = new ArrayList<>();
        for (Setting setting : Shapes.settings(type)) {
            if (!wanted.test(setting)) continue;
            if (groups.isEmpty() || setting.heading().isPresent()) groups.add(new ArrayList<>());
            groups.getLast().add(setting);
        }
        return groups.stream()
                .<Component>map(settings -> settings.getFirst()
                        .heading()
                        .map(heading -> section(
                                heading,
                                settings,
                                place,
                                settings.getFirst().shape() instanceof Shape.Group group && !group.isInline()))
                        .orElseGet(() -> div("section plain", fields(settings, place))))
                .toList();
    }

    public Div section(String heading, List<Setting> settings, String place, boolean closedAtFirst) {
        List<String> places = settings.stream()
                .map(setting -> Json.pointer(place, setting.key()))
                .toList();
        Supplier<String> summary = () -> edited.partAt(places.getFirst(), Summarised.class)
                .map(Summarised::summary)
                .orElse("");
        boolean revealed = places.stream().anyMatch(at -> open.getOrDefault(at, false));
        return foldable(
                places,
                revealed || open.getOrDefault(places.getFirst(), !closedAtFirst),
                () -> heading,
                summary,
                () -> fields(settings, place));
    }

    /** One row of a list. */
    Div row(String place, Supplier<String> title, Supplier<String> summary, Supplier<Div> body) {
        return foldable(List.of(place), open.getOrDefault(place, false), title, summary, body);
    }

    private Div foldable(
            List<String> places, boolean isOpen, Supplier<String> title, Supplier<String> summary, Supplier<Div> body) {
        String key = places.getFirst();
        Span heading = span("strong", "");
        Span caption = span("caption clip", "");
        var alert = new Icon("circle-exclamation-point", "danger");
        refreshers.add(() -> {
            heading.setText(title.get());
            caption.setText(summary.get());
            alert.setVisible(!isOpen && places.stream().anyMatch(edited::hasProblemAt));
        });
        // A div, since a read-only form disables its buttons, and its sections must still open.
        Div head = div("section-head", new Icon(isOpen ? "chevron-down" : "chevron-right"), heading, caption, alert);
        head.getElement()
                .setAttribute("role", "button")
                .setAttribute("tabindex", "0")
                .setAttribute("aria-expanded", String.valueOf(isOpen))
                .setAttribute("data-head", key);
        Runnable toggle = () -> {
            boolean isRow = key.matches(".*/\\d+");
            if (isRow && !isOpen) reveal(key);
            places.forEach(at -> open.put(at, !isOpen));
            rebuild();
            getElement()
                    .executeJs(
                            "[...this.querySelectorAll('[data-head]')].find(one => one.dataset.head === $0)?.focus()",
                            key);
            if (isRow && !isOpen) opened.accept(key);
        };
        head.getElement().addEventListener("click", _ -> toggle.run()).setDisabledUpdateMode(DisabledUpdateMode.ALWAYS);
        head.getElement()
                .addEventListener("keydown", _ -> toggle.run())
                .setFilter("event.key === 'Enter' || event.key === ' '")
                .setDisabledUpdateMode(DisabledUpdateMode.ALWAYS);
        return isOpen ? div("section", head, body.get()) : div("section", head);
    }

    Div fields(List<Setting> settings, String place) {
        Div fields = div("fields");
        for (Setting setting : settings) {
            var context = new FieldContext(this, Json.pointer(place, setting.key()), setting);
            if (!Editors.hasField(context)) continue;
            Div field = field(context, settings.size() == 1);
            VisibleWhen when = setting.component().getAnnotation(VisibleWhen.class);
            if (when != null) showWhileApplies(field, context, when);
            fields.add(field);
        }
        return fields;
    }

    /** Only a change of another setting hides a field, so none disappears while someone clears it to type again. */
    private void showWhileApplies(Div field, FieldContext context, VisibleWhen when) {
        Runnable update = () -> field.setVisible(
                context.applies() || !context.given().isMissingNode() || edited.hasProblemAt(context.place()));
        update.run();
        if (when.setting().equals(context.setting().key())) return;
        var applied = new AtomicBoolean(context.applies());
        onRefresh(() -> {
            if (applied.getAndSet(context.applies()) != applied.get() || !field.isVisible()) update.run();
        });
    }

    private Div field(FieldContext context, boolean isAlone) {
        boolean swappable = Editors.hasBindingSwitch(context);
        boolean isTyped = swappable && (typed.contains(context.place()) || Binding.isBound(context.value()));
        Component control = isTyped
                ? TextEditors.bound(context, TextConversion.ANY, "{{ an expression }}")
                : Editors.of(context.setting().shape(), context);
        Div field = div(Editors.isHalfWidth(context.setting().shape()) ? "field half" : "field");
        field.getElement().setAttribute("data-place", context.place());
        Div label = div("field-label", control instanceof Checkbox ? control : new Span(context.label()));
        if (!context.setting().help().isEmpty()) {
            var help = new Icon("info", "help");
            help.getElement().setAttribute("title", context.setting().help());
            control.getElement()
                    .setAttribute("aria-description", context.setting().help());
            label.add(help);
        }
        if (swappable) label.add(swap(context, isTyped));
        // A section that is one list or one group needs no second label.
        boolean namedByHeading = (context.setting().heading().isPresent() || isAlone)
                && (context.setting().shape() instanceof Shape.ListOf || control.hasClassName("fields"));
        if (!namedByHeading) field.add(label);
        if (!(control instanceof Checkbox)) field.add(control);
        field.add(problemLabel(context.place()));
        return field;
    }

    private NativeButton swap(FieldContext context, boolean isTyped) {
        NativeButton swap =
                iconButton("Type a binding for " + context.label().toLowerCase(Locale.ROOT), "braces", () -> {
                    if (isTyped) typed.remove(context.place());
                    else typed.add(context.place());
                    // The usual control can't show a binding. Undo brings it back.
                    if (isTyped && Binding.isBound(context.value())) edited.put(context.place(), null);
                    rebuild(context.place());
                });
        swap.addClassName("swap");
        swap.getElement().setAttribute("aria-pressed", String.valueOf(isTyped));
        return swap;
    }

    Span problemLabel(String place) {
        Span label = span("trouble", "");
        label.getElement().setAttribute("aria-live", "polite");
        problemLabels.put(place, label);
        return label;
    }
}
