package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.notification.Notification;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.Autocomplete;
import com.vaadin.flow.component.textfield.PasswordField;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.data.value.ValueChangeMode;
import com.vaadin.flow.dom.Element;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.Location;
import com.vaadin.flow.router.QueryParameters;
import dev.sluice.server.BufferedDownload;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Factories for small components. Text is never treated as HTML. The CSS classes are defined in themes/. */
public final class Components {

    private static final int ROWS_AT_A_TIME = 50;

    private Components() {}

    public static Div div(String classes, Component... children) {
        var div = new Div(children);
        if (!classes.isEmpty()) div.setClassName(classes);
        return div;
    }

    public static Span span(String classes, String text) {
        var span = new Span(text);
        if (!classes.isEmpty()) span.setClassName(classes);
        return span;
    }

    public static Span caption(String text) {
        return span("caption", text);
    }

    public static Div heading(String title, String caption) {
        return div("words", new H2(title), caption(caption));
    }

    public static Span code(String text) {
        return span("code clip", text);
    }

    /** @param icon empty for none, as for the buttons below */
    public static Span chip(String tone, String icon, String text) {
        Span chip = span(("chip " + tone).strip(), "");
        if (!icon.isEmpty()) chip.add(new Icon(icon));
        chip.add(text);
        return chip;
    }

    public static PressButton pressable(String classes, Runnable press, Component... children) {
        var button = new PressButton(classes, press);
        button.add(children);
        return button;
    }

    private static PressButton labelled(String classes, String label, String icon, Runnable press) {
        return icon.isEmpty()
                ? pressable(classes, press, new Span(label))
                : pressable(classes, press, new Icon(icon), new Span(label));
    }

    public static PressButton button(String label, String icon, Runnable press) {
        return labelled("button", label, icon, press);
    }

    public static PressButton primary(String label, String icon, Runnable press) {
        return labelled("button primary", label, icon, press);
    }

    public static PressButton linkButton(String label, String icon, Runnable press) {
        return labelled("link-button", label, icon, press);
    }

    public static PressButton iconButton(String name, String icon, Runnable press) {
        PressButton button = pressable("icon-button", press, new Icon(icon));
        button.setAriaLabel(name);
        button.setTitle(name);
        return button;
    }

    /** Always as plain bytes, so that no file ever opens as a page of ours. */
    public static Anchor download(
            String label, String fileName, org.apache.commons.io.function.IOConsumer<OutputStream> content) {
        var link = new Anchor(
                event -> {
                    Memory.account().waitFromNowOn();
                    Bytes whole = BufferedDownload.of(content);
                    event.setFileName(fileName);
                    event.setContentType("application/octet-stream");
                    event.setContentLength(whole.size());
                    whole.sendTo(event.getOutputStream());
                },
                "");
        link.setClassName("button");
        link.add(new Icon("download"), new Span(label));
        return link;
    }

    /** Adds the first rows of a long list, and a button for the next. */
    public static <T> void addInParts(Div list, List<T> items, Function<T, Component> row) {
        int end = Math.min(items.size(), ROWS_AT_A_TIME);
        items.subList(0, end).forEach(item -> list.add(row.apply(item)));
        List<T> rest = items.subList(end, items.size());
        if (!rest.isEmpty()) list.add(more(rest.size(), () -> addInParts(list, rest, row)));
    }

    /** A "Show more" button for a long list. It removes itself when it is pressed. */
    public static PressButton more(int left, Runnable show) {
        PressButton more = button("Show more (%,d left)".formatted(left), "", show);
        return more.onPress(() -> {
            show.run();
            more.removeFromParent();
        });
    }

    public static ContextMenu menu(Component opener) {
        var menu = new ContextMenu(opener);
        menu.setOpenOnClick(true);
        return menu;
    }

    public static <C extends Component> C markCurrent(C component, boolean isCurrent) {
        component.getElement().setAttribute("aria-current", String.valueOf(isCurrent));
        return component;
    }

    public static Div tile(String icon, boolean solid) {
        return div(solid ? "tile solid" : "tile", new Icon(icon));
    }

    /** A title over a caption. */
    public static Div titled(String title, String caption) {
        return div("words", span("strong clip", title), span("caption clip", caption));
    }

    public static Div notice(String tone, String icon, String text) {
        Div notice = div(("notice " + tone).strip(), new Icon(icon), new Span(text));
        notice.getElement().setAttribute("role", tone.equals("danger") ? "alert" : "status");
        return notice;
    }

    public static void toast(String text) {
        Notification.show(text, 4_000, Notification.Position.BOTTOM_CENTER);
    }

    /** Says what belongs in a list that has nothing in it, and offers the first step. */
    public static Div empty(String icon, String title, String text, Component... steps) {
        return div("empty", tile(icon, false), new H2(title), new Paragraph(text), div("row", steps));
    }

    public static Div value(String title, String remark, JsonNode value) {
        return value(title, remark, new ValueView(value));
    }

    public static Div value(String title, String remark, String text) {
        return value(title, remark, Json.of(text));
    }

    /** A value under its title. Copy takes all of it, however much is shown. */
    public static Div value(String title, String remark, ValueView value) {
        Div head = div("row", new H3(title), span("caption grow", remark));
        head.getElement()
                .appendChild(new Element("sluice-copy")
                        .appendChild(iconButton("Copy " + title.toLowerCase(Locale.ROOT), "copy", () -> {})
                                .getElement()));
        return div("labelled", head, value);
    }

    /** A segmented control: a few choices, all in view. */
    public static <T> Div segments(
            String name, List<T> items, @Nullable T chosen, Function<T, String> label, Consumer<T> choose) {
        Div group = div("segments");
        group.getElement().setAttribute("role", "group").setAttribute("aria-label", name);
        for (T item : items) {
            PressButton segment = pressable("clip", () -> choose.accept(item), new Span(label.apply(item)));
            segment.getElement().setAttribute("aria-pressed", String.valueOf(item.equals(chosen)));
            group.add(segment);
        }
        return group;
    }

    /** The first column names each row, and the rest are aligned as numbers. */
    public static Div table(String title, List<String> headers, List<List<String>> rows) {
        BiFunction<String, List<String>, Element> row = (tag, texts) -> new Element("tr")
                .appendChild(texts.stream()
                        .map(text -> new Element(tag).setText(text))
                        .toList());
        var table = new Element("table").appendChild(new Element("caption").setText(title), row.apply("th", headers));
        rows.forEach(texts -> table.appendChild(row.apply("td", texts)));
        Div frame = div("table");
        frame.getElement().setAttribute("tabindex", "0").appendChild(table);
        return frame;
    }

    public static TextField search(String name, String placeholder, String text, Consumer<String> changed) {
        var search = new TextField(null, text, placeholder);
        search.setAriaLabel(name);
        search.setPrefixComponent(new Icon("search"));
        search.setValueChangeMode(ValueChangeMode.LAZY);
        search.setValueChangeTimeout(200);
        search.addValueChangeListener(change -> changed.accept(change.getValue().strip()));
        return search;
    }

    public static <T> Select<T> select(String name, Collection<T> items, @Nullable T chosen, Consumer<T> choose) {
        var select = new Select<T>();
        select.setAriaLabel(name);
        select.setItems(items);
        select.setValue(chosen);
        select.addValueChangeListener(change -> {
            if (change.isFromClient() && change.getValue() != null) choose.accept(change.getValue());
        });
        return select;
    }

    public static TextField textField(String label, String value, String help) {
        var field = new TextField(label, value, "");
        field.setHelperText(help.isEmpty() ? null : help);
        field.setValueChangeMode(ValueChangeMode.EAGER);
        field.setWidthFull();
        return field;
    }

    public static TextArea textArea(String label, String value, String help, int rows) {
        var area = new TextArea(label, value, "");
        area.setHelperText(help.isEmpty() ? null : help);
        area.setValueChangeMode(ValueChangeMode.EAGER);
        area.setMinRows(rows);
        area.setMaxRows(20);
        area.setWidthFull();
        return area;
    }

    public static PasswordField passwordField(String label, String help) {
        var field = new PasswordField(label);
        field.setHelperText(help.isEmpty() ? null : help);
        field.setAutocomplete(Autocomplete.NEW_PASSWORD);
        field.setValueChangeMode(ValueChangeMode.EAGER);
        field.setWidthFull();
        return field;
    }

    /** Puts what is selected into the address, so that it can be shared and survives a reload. */
    public static void rememberInUrl(String path, Map<String, String> query) {
        Map<String, String> set = new TreeMap<>(query);
        set.values().removeIf(String::isEmpty);
        // Not through Vaadin's History, which queues a navigation that then overrides a link clicked meanwhile.
        UI.getCurrent()
                .getPage()
                .executeJs(
                        "history.replaceState(history.state, '', $0)",
                        new Location(path, QueryParameters.simple(set)).getPathWithQueryParameters());
    }

    public static String queryParameter(BeforeEnterEvent event, String name) {
        return event.getLocation().getQueryParameters().getSingleParameter(name).orElse("");
    }
}
