package dev.sluice.trigger.form;

import dev.sluice.flow.variable.Param;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.words.VisitorWords;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads what a person has typed into a form.
 *
 * @param mistakes by the name of each field that is wrong, what the person is told
 */
record FormInput(ObjectNode values, Map<String, String> mistakes) {
    private static final Pattern NUMBER = Pattern.compile("([+-]?)(\\d*)(?:([.,])(\\d+))?");
    private static final Pattern GROUPED =
            Pattern.compile("[+-]?[1-9]\\d{0,2}([.,])\\d{3}((?:\\1\\d{3}){0,100})((?!\\1)[.,]\\d+)?");
    private static final Pattern SPACE = Pattern.compile("[\\s\\p{Z}'’]");

    static FormInput read(JsonNode sent, FormVisit visit, Pickers pickers) {
        var input = new FormInput(Json.object(), new LinkedHashMap<>());
        for (FormField field : visit.fields()) {
            if (field.control() == FormField.Control.FILES) continue;
            try {
                JsonNode value = value(field, textsOf(sent, field), visit, pickers);
                if (value.isNull() && field.isRequired()) throw mistake(visit, "required");
                if (!value.isNull()) input.values.set(field.name(), value);
            } catch (Failure wrong) {
                input.mistakes.put(field.name(), wrong.getMessage());
            }
        }
        return input;
    }

    /** A browser sends each line break as two characters. */
    static List<String> textsOf(JsonNode sent, FormField field) {
        return Json.items(sent.path(field.name())).stream()
                .filter(item -> !Json.isAbsent(item))
                .map(item -> Json.spliced(item).replace("\r\n", "\n"))
                .filter(text -> !text.isBlank())
                .toList();
    }

    static boolean isTicked(List<String> texts) {
        return texts.stream().anyMatch(text -> text.matches("(?i)on|true"));
    }

    private static JsonNode value(FormField field, List<String> texts, FormVisit visit, Pickers pickers) {
        Param param = field.declared();
        if (field.control() == FormField.Control.CHECKBOX) return Json.of(isTicked(texts));
        // Someone who unticks all that the default has means none.
        if (texts.isEmpty()) return param.list() && !param.initialValue().isNull() ? Json.array() : Json.NULL;
        if (!param.list() && texts.size() > 1) throw mistake(visit, "notAllowed");
        if (field.control() == FormField.Control.PICKER
                && pickers.among(param, texts).size() < Set.copyOf(texts).size()) throw mistake(visit, "notAChoice");
        if (field.control() == FormField.Control.JSON)
            return accepted(param, Json.tryParse(texts.getFirst()).orElseThrow(() -> mistake(visit, "notJson")), visit);
        Stream<String> items = field.control() == FormField.Control.LINES
                ? texts.stream().flatMap(String::lines).filter(line -> !line.isBlank())
                : texts.stream();
        List<JsonNode> values =
                items.map(text -> one(param.type(), text.strip(), visit)).toList();

        return accepted(param, param.list() ? Json.array().addAll(values) : values.getFirst(), visit);
    }

    private static JsonNode one(Type type, String text, FormVisit visit) {
        return switch (type) {
            case INTEGER, DECIMAL -> Json.of(number(text, type, visit));
            case DATETIME -> Json.of(moment(text, visit.zone()));
            case STRING, BOOLEAN, DATE, ENUM, REFERENCE, JSON -> Json.of(text);
        };
    }

    /** Either decimal sign is taken, except where it may as well mark thousands. */
    private static String number(String typed, Type type, FormVisit visit) {
        String text = SPACE.matcher(typed).replaceAll("").replace('−', '-');
        Matcher grouped = GROUPED.matcher(text);
        if (grouped.matches()) {
            boolean hasOneSign = grouped.group(2).isEmpty() && grouped.group(3) == null;
            if (!hasOneSign) text = text.replace(grouped.group(1), "");
            else if (type == Type.INTEGER || grouped.group(1).charAt(0) != visit.decimalSign())
                throw mistake(visit, "noThousands");
        }
        Matcher number = NUMBER.matcher(text);
        if (!number.matches() || (number.group(2).isEmpty() && number.group(4) == null)) throw mistakeOf(type, visit);
        return number.group(1) + "0" + number.group(2) + (number.group(4) == null ? "" : "." + number.group(4));
    }

    /** A browser gives a time without its zone. */
    private static String moment(String text, ZoneId zone) {
        try {
            return LocalDateTime.parse(text.replace(' ', 'T'))
                    .atZone(zone)
                    .toInstant()
                    .toString();
        } catch (DateTimeException _) {
            return text;
        }
    }

    private static JsonNode accepted(Param param, JsonNode value, FormVisit visit) {
        return Failure.attempt(() -> visit.schema().accept(param, value, ValueType.Spelling.TEXT_TOO))
                .orElseThrow(() -> mistakeOf(param.type(), visit));
    }

    private static Failure mistakeOf(Type type, FormVisit visit) {
        return mistake(
                visit,
                switch (type) {
                    case INTEGER -> "notAWholeNumber";
                    case DECIMAL -> "notANumber";
                    case DATE -> "notADate";
                    case DATETIME -> "notAMoment";
                    case ENUM, REFERENCE -> "notAChoice";
                    case STRING, BOOLEAN, JSON -> "notAllowed";
                });
    }

    private static Failure mistake(FormVisit visit, String key) {
        VisitorWords words = visit.words();
        return Failure.validation(words.get(key));
    }
}
