package dev.sluice.trigger.form;

import static dev.sluice.trigger.form.FormPage.element;

import dev.sluice.data.FileContent;
import dev.sluice.flow.variable.Param;
import dev.sluice.trigger.hook.SentBody;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.words.VisitorWords;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes a form's fields. It works without its script, which only adds to it.
 *
 * @param typed what the fields hold, as a browser sends it
 * @param mistakes by the fields' names
 */
record FormHtml(FormVisit visit, Pickers pickers, JsonNode typed, Map<String, String> mistakes) {
    /** With the params' defaults, and with what the address gives, so that a link can fill fields in. */
    static FormHtml blank(FormVisit visit, Pickers pickers, JsonNode query) {
        ObjectNode typed = Json.object();
        for (FormField field : visit.fields()) {
            JsonNode value = field.declared().initialValue();
            if (query.has(field.name())) typed.set(field.name(), query.get(field.name()));
            else if (field.control() == FormField.Control.JSON && !value.isNull())
                typed.put(field.name(), Json.pretty(value));
            else if (!value.isNull())
                typed.set(
                        field.name(),
                        Json.of(Json.items(value).stream()
                                .map(one -> asTyped(field.declared().type(), one, visit))
                                .toList()));
        }
        return new FormHtml(visit, pickers, typed, Map.of());
    }

    private static String asTyped(Type type, JsonNode value, FormVisit visit) {
        if (type == Type.DATETIME)
            return LocalDateTime.ofInstant(Instant.parse(value.stringValue()), visit.zone())
                    .truncatedTo(ChronoUnit.SECONDS)
                    .toString();
        return type.isNumber()
                ? value.decimalValue().toPlainString().replace('.', visit.decimalSign())
                : Json.spliced(value);
    }

    Element form() {
        VisitorWords words = visit.words();
        Element form = new Element("form")
                .id("form")
                .attr("method", "post")
                .attr("action", visit.link(Map.of()))
                .attr("enctype", "multipart/form-data")
                .attr("data-sending", words.get("sending"))
                .attr("data-offline", words.get("errorOffline"));
        if (!words.get("introduction").isBlank()) form.appendChild(Prose.of(words.get("introduction")));
        Element summary =
                form.appendElement("div").id("mistakes").attr("role", "alert").attr("tabindex", "-1");
        if (!mistakes.isEmpty()) summary.appendChild(element("p", "", words.get("mistakes")));
        Element list = new Element("ul");
        List<FormField> fields = visit.fields();
        for (int i = 0; i < fields.size(); i++) {
            FormField field = fields.get(i);
            form.appendChild(field(field, "field-" + i));
            if (mistakes.containsKey(field.name()))
                list.appendElement("li")
                        .appendChild(element("a", "", visit.labelOf(field.name()) + ": " + mistakes.get(field.name()))
                                .attr("href", "#field-" + i));
        }
        if (!mistakes.isEmpty()) summary.appendChild(list);
        Map.of(
                        FormVisit.TOKEN,
                        visit.token(),
                        FormVisit.SUBMISSION,
                        visit.submission(),
                        FormVisit.ZONE,
                        visit.zone().getId())
                .forEach((name, value) -> form.appendElement("input")
                        .attr("type", "hidden")
                        .attr("name", name)
                        .val(value));
        return form.appendChild(element("button", "", words.get("send")));
    }

    private Element field(FormField field, String id) {
        List<String> texts = FormInput.textsOf(typed, field);
        Element control = control(field, texts).id(id);
        boolean isGroup = control.nameIs("fieldset");
        Element label = element(isGroup ? "legend" : "label", "", visit.labelOf(field.name()));
        if (field.isRequired())
            label.appendText(" ")
                    .appendChild(element("span", "needed", visit.words().get("requiredMark")));
        if (!isGroup) label.attr("for", id);
        if (!isGroup) control.attr("name", field.name()).attr("required", field.isRequired());
        Element help =
                element("p", "help", visit.words().get("help." + field.name())).id(id + "-help");
        if (field.control() == FormField.Control.LINES)
            help.appendText(" " + visit.words().get("onePerLine"));
        if (field.control() == FormField.Control.MOMENT)
            help.appendText(" ")
                    .appendChild(element(
                            "span",
                            "zone",
                            visit.words()
                                    .get("inZone", Map.of("zone", visit.zone().getId()))));
        String mistake = mistakes.getOrDefault(field.name(), "");
        Element error = element("p", "mistake", mistake).id(id + "-mistake");
        control.attr("aria-describedby", help.id() + " " + error.id());
        if (!mistake.isEmpty() && !isGroup) control.attr("aria-invalid", "true");
        if (isGroup) return control.addClass("field").prependChildren(List.of(label, help, error));
        return element("div", "field", "")
                .appendChildren(
                        field.control() == FormField.Control.CHECKBOX
                                ? List.of(
                                        element("div", "choice", "")
                                                .appendChild(control)
                                                .appendChild(label),
                                        help,
                                        error)
                                : List.of(label, help, error, control));
    }

    private Element control(FormField field, List<String> texts) {
        String text = String.join("\n", texts);
        Param param = field.declared();
        return switch (field.control()) {
            case LINE -> param.type().isNumber() ? input("text", text).addClass("number") : input("text", text);
            case TEXT, LINES, JSON -> new Element("textarea").attr("rows", "4").text(text);
            case CHECKBOX -> input("checkbox", "true").attr("checked", FormInput.isTicked(texts));
            case DATE -> input("date", text);
            case MOMENT -> moment(param, text);
            case CHOICES -> choices(field, options(param), texts);
            case SELECT -> select(options(param), texts);
            case PICKER -> picker(field, texts);
            case FILES ->
                new Element("input")
                        .attr("type", "file")
                        .attr("multiple", true)
                        .attr("data-most-mb", FileContent.MAX_MB + " " + SentBody.MAX_MB_WITH_FILES)
                        .attr(
                                "data-too-large",
                                visit.words()
                                        .get(
                                                "errorTooLarge",
                                                Map.of("file", FileContent.MAX_MB, "all", SentBody.MAX_MB_WITH_FILES)));
        };
    }

    private static Element input(String type, String value) {
        return new Element("input").attr("type", type).val(value);
    }

    /** The script moves the form to the browser's time zone, and a default must stay the same moment. */
    private Element moment(Param param, String text) {
        Element input = input("datetime-local", text);
        JsonNode usual = param.initialValue();
        return !usual.isNull() && text.equals(asTyped(Type.DATETIME, usual, visit))
                ? input.attr("data-moment", usual.stringValue())
                : input;
    }

    private List<Pickers.Choice> options(Param param) {
        return param.values().stream()
                .map(value ->
                        new Pickers.Choice(value, visit.words().get("choice.%s.%s".formatted(param.name(), value))))
                .toList();
    }

    private Element choices(FormField field, List<Pickers.Choice> options, List<String> chosen) {
        boolean many = field.declared().list();
        Element group = new Element("fieldset").attr("tabindex", "-1");
        Element box = group.appendElement("div").addClass("choices");
        // A radio button can't be unticked.
        Stream<Pickers.Choice> none = Stream.of(
                        new Pickers.Choice("", visit.words().get("noChoice")))
                .filter(_ -> !many
                        && !field.declared().required()
                        && field.declared().defaultValue() == null);
        Stream.concat(options.stream(), none)
                .forEach(option -> box.appendElement("label")
                        .addClass("choice")
                        .appendChild(input(many ? "checkbox" : "radio", option.id())
                                .attr("name", field.name())
                                .attr("checked", chosen.contains(option.id())))
                        .appendText(option.label()));
        return group;
    }

    private Element select(List<Pickers.Choice> options, List<String> chosen) {
        Element select = new Element("select")
                .appendChild(element("option", "", visit.words().get("choose")).val(""));
        options.forEach(option -> select.appendChild(
                element("option", "", option.label()).val(option.id()).attr("selected", chosen.contains(option.id()))));
        return select;
    }

    private Element picker(FormField field, List<String> chosen) {
        String search = typed.path(FormVisit.SEARCH).stringValue("");
        List<Pickers.Choice> found = pickers.search(field.declared(), search);
        List<Pickers.Choice> options = Stream.concat(
                        pickers.among(field.declared(), chosen).stream(),
                        found.stream().limit(Pickers.OFFERED))
                .distinct()
                .toList();
        Element picker = field.declared().list() ? choices(field, options, chosen) : select(options, chosen);
        if (found.size() > Pickers.OFFERED)
            picker.attr("data-search", visit.words().get("search", Map.of("name", visit.labelOf(field.name()))));
        return picker.attr("data-picker", field.name())
                .attr(
                        "data-found",
                        found.size() > Pickers.OFFERED
                                ? visit.words().get("foundMore", Map.of("count", Pickers.OFFERED))
                                : visit.words().get("found", Map.of("count", found.size())));
    }

    /** One picker alone, with what matches a search. */
    Element picker(String name) {
        FormField field = visit.fields().stream()
                .filter(one -> one.name().equals(name) && one.control() == FormField.Control.PICKER)
                .findFirst()
                .orElseThrow(() -> Failure.notFound("picker", name));
        return picker(field, FormInput.textsOf(typed, field));
    }
}
