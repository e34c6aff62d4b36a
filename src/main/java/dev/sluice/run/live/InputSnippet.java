package dev.sluice.run.live;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The start of a run's params, on one line, to tell it from others in a list. A list is read at a glance and over shoulders,
 * so it leaves out what is named like a credential or like a property that is marked as personal data.
 */
final class InputSnippet {
    private static final int MAX_LENGTH = 120;
    private static final int MAX_VALUES = 6;
    private static final int MAX_LOOKED_AT = 50;
    private static final Pattern SPACES = Pattern.compile("[\\s\\p{Cntrl}]+");
    private static final Pattern CREDENTIAL = Pattern.compile(
            "(?i)passw|passphrase|secret|token|credential|authorization|cookie|(api|access|private)[_-]?key");

    /** Every object has these, and they say nothing of it. */
    private static final Set<String> STAMPS = Set.of("id", "createdAt", "createdBy", "updatedAt", "updatedBy");

    private record Value(String name, String text) {}

    private final Set<String> marked;
    private final List<Value> values = new ArrayList<>();
    private int lookedAt;

    private InputSnippet(Set<String> marked) {
        this.marked = marked;
    }

    static Optional<String> of(RunInput input) {
        Action action = input.context().action();
        var snippet = new InputSnippet(markedIn(input.context()));
        action.params()
                .forEach(param ->
                        snippet.add(param.name(), input.params().values().getOrDefault(param.name(), Json.NULL)));
        action.dataSources().stream()
                .filter(source -> source.input() && !source.objectClass().name().equals(MessageClass.NAME))
                .forEach(source -> input.params().objects().getOrDefault(source.name(), List.of()).stream()
                        .limit(MAX_VALUES)
                        .forEach(tracked -> snippet.add(source.name(), tracked.object())));
        return snippet.text();
    }

    private static Set<String> markedIn(FlowContext context) {
        return Stream.concat(
                        Trigger.watchedBy(context.action()),
                        context.action().dataSources().stream().map(DataSource::objectClass))
                .flatMap(used -> context.catalog().schema().find(used.name()).stream())
                .flatMap(dataClass -> dataClass.definition().properties().stream())
                .filter(property -> property.gdpr() != null)
                .map(Property::name)
                .collect(Collectors.toSet());
    }

    private void add(String name, JsonNode value) {
        if (values.size() == MAX_VALUES
                || ++lookedAt > MAX_LOOKED_AT
                || marked.contains(name)
                || CREDENTIAL.matcher(name).find()) return;
        if (value.isObject())
            value.propertyStream()
                    .limit(MAX_LOOKED_AT)
                    .filter(inner -> !STAMPS.contains(inner.getKey()))
                    .forEach(inner -> add(inner.getKey(), inner.getValue()));
        else if (value.isArray()) value.valueStream().limit(MAX_VALUES).forEach(item -> add(name, item));
        else if (!Json.isAbsent(value)) {
            String text = oneLine(Json.spliced(value));
            if (!text.isEmpty()) values.add(new Value(oneLine(name), text));
        }
    }

    private static String oneLine(String text) {
        return SPACES.matcher(Texts.head(text, 4 * MAX_LENGTH)).replaceAll(" ").strip();
    }

    /** A single value, such as a chat's message, needs no name. */
    private Optional<String> text() {
        if (values.isEmpty()) return Optional.empty();
        String text = values.size() == 1
                ? values.getFirst().text()
                : values.stream()
                        .collect(Collectors.groupingBy(
                                Value::name, LinkedHashMap::new, Collectors.mapping(Value::text, joining(", "))))
                        .entrySet()
                        .stream()
                        .map(named -> named.getKey() + ": " + named.getValue())
                        .collect(joining(" · "));
        return Optional.of(Texts.storable(Texts.shorten(text, MAX_LENGTH)));
    }
}
