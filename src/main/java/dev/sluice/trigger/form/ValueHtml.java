package dev.sluice.trigger.form;

import static dev.sluice.trigger.form.FormPage.element;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.words.VisitorWords;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;
import tools.jackson.databind.JsonNode;

/** Writes what an action returns for a person to read: text as prose, objects as tables, and numbers and dates as they write them. */
record ValueHtml(FormVisit visit, Pickers pickers) {
    private static final int MAX_ITEMS = 500;
    private static final int MAX_COLUMNS = 50;
    private static final Pattern MARKDOWN = Pattern.compile("\n|\\*\\*|]\\(");

    Element of(Typed declared, JsonNode value) {
        if (declared.type() == Type.JSON) return any(value);
        UnaryOperator<String> labels = labels(declared, Stream.of(value));
        if (value.isArray()) return list(value, item -> element("span", "", text(declared, item, labels)));
        return declared.type() == Type.STRING ? any(value) : element("p", "", text(declared, value, labels));
    }

    /** Without their ids and stamps. */
    Element objects(DataClass dataClass, JsonNode objects) {
        List<JsonNode> rows = objects.valueStream().limit(MAX_ITEMS).toList();
        List<Column> columns = dataClass.definition().properties().stream()
                .filter(property -> rows.stream().anyMatch(row -> row.hasNonNull(property.name())))
                .map(property -> {
                    UnaryOperator<String> labels =
                            labels(property, rows.stream().map(row -> row.path(property.name())));
                    return new Column(
                            requireNonNullElse(property.label(), Texts.label(property.name())),
                            row -> property.type() == Type.JSON
                                    ? any(row.path(property.name()))
                                    : element(
                                            "span",
                                            "",
                                            Json.items(row.path(property.name())).stream()
                                                    .map(item -> text(property, item, labels))
                                                    .collect(joining(", "))));
                })
                .toList();
        return table(columns, rows, objects.size());
    }

    private record Column(String heading, Function<JsonNode, Element> cell) {}

    private Element table(List<Column> columns, List<JsonNode> rows, int total) {
        if (rows.isEmpty()) return element("p", "", visit.words().get("nothing"));
        Element table = new Element("table").attr("tabindex", "0");
        Element head = table.appendElement("thead").appendElement("tr");
        columns.forEach(
                column -> head.appendChild(element("th", "", column.heading()).attr("scope", "col")));
        Element body = table.appendElement("tbody");
        for (JsonNode row : rows) {
            Element line = body.appendElement("tr");
            columns.forEach(
                    column -> line.appendElement("td").appendChild(column.cell().apply(row)));
        }
        return withRest(table, total);
    }

    private Element withRest(Element shown, int total) {
        VisitorWords words = visit.words();
        Element whole = new Element("div").appendChild(shown);
        return total <= MAX_ITEMS
                ? whole
                : whole.appendChild(
                        element("p", "help", words.get("firstOf", Map.of("shown", MAX_ITEMS, "count", total))));
    }

    private Element list(JsonNode items, Function<JsonNode, Element> item) {
        if (items.isEmpty()) return element("p", "", visit.words().get("nothing"));
        Element list = new Element("ul");
        items.valueStream()
                .limit(MAX_ITEMS)
                .forEach(one -> list.appendElement("li").appendChild(item.apply(one)));
        return withRest(list, items.size());
    }

    /** A value of no declared type. */
    Element any(JsonNode value) {
        if (value.isArray()) {
            List<JsonNode> rows = value.valueStream().limit(MAX_ITEMS).toList();
            List<String> keys = rows.stream()
                    .flatMap(row -> row.propertyNames().stream())
                    .distinct()
                    .toList();
            return keys.isEmpty() || keys.size() > MAX_COLUMNS || !rows.stream().allMatch(JsonNode::isObject)
                    ? list(value, this::any)
                    : table(
                            keys.stream()
                                    .map(key -> new Column(Texts.label(key), row -> any(row.path(key))))
                                    .toList(),
                            rows,
                            value.size());
        }
        if (value.isObject()) {
            Element list = new Element("dl");
            value.propertyStream()
                    .limit(MAX_ITEMS)
                    .forEach(one -> list.appendChild(element("dt", "", Texts.label(one.getKey())))
                            .appendElement("dd")
                            .appendChild(any(one.getValue())));
            return withRest(list, value.size());
        }
        // A short text is more often a name or a code, in which * and _ mean nothing.
        return value.isString() && MARKDOWN.matcher(value.stringValue()).find()
                ? Prose.of(value.stringValue())
                : element("div", "plain", plain(value));
    }

    private String plain(JsonNode value) {
        if (Json.isAbsent(value)) return "";
        if (value.isBoolean()) return visit.words().get(value.booleanValue() ? "yes" : "no");
        // Not grouped, as it may be a year or an order's number.
        return value.isNumber()
                ? value.decimalValue().toPlainString().replace('.', visit.decimalSign())
                : Json.spliced(value);
    }

    private String text(Typed declared, JsonNode value, UnaryOperator<String> labels) {
        String text = plain(value);
        // The flow may have been changed since the run, and then the value is not of this type.
        if (text.isEmpty()
                || Failure.attempt(() -> declared.valueType().single().accept(value, ValueType.Spelling.EXACT))
                        .isEmpty()) return text;
        Locale locale = Locale.forLanguageTag(visit.words().language());
        Locale regional = visit.locale().getLanguage().equals(locale.getLanguage()) ? visit.locale() : locale;
        return switch (declared.type()) {
            case DATE ->
                DateTimeFormatter.ofLocalizedDate(FormatStyle.LONG)
                        .withLocale(regional)
                        .format(LocalDate.parse(text));
            case DATETIME ->
                DateTimeFormatter.ofLocalizedDateTime(FormatStyle.LONG, FormatStyle.SHORT)
                                .withLocale(regional)
                                .format(Instant.parse(text).atZone(visit.zone()))
                        + " (" + visit.zone().getId() + ")";
            case ENUM -> visit.words().texts().getOrDefault("choice.%s.%s".formatted(declared.name(), text), text);
            case REFERENCE -> labels.apply(text);
            case STRING, INTEGER, DECIMAL, BOOLEAN, JSON -> text;
        };
    }

    private UnaryOperator<String> labels(Typed declared, Stream<JsonNode> values) {
        if (declared.type() != Type.REFERENCE) return UnaryOperator.identity();
        List<String> ids = values.flatMap(value -> Json.items(value).stream())
                .map(Json::spliced)
                .limit(MAX_ITEMS)
                .toList();
        Map<String, String> labels = pickers.among(declared, ids).stream()
                .collect(Collectors.toMap(Pickers.Choice::id, Pickers.Choice::label));
        return id -> labels.getOrDefault(id, id);
    }
}
