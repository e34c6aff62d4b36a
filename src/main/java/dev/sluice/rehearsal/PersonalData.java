package dev.sluice.rehearsal;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.replay.Recording;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds the properties marked gdpr that a recording has values of. */
final class PersonalData {
    private PersonalData() {}

    /** Each as Class.property. */
    static List<String> in(Recording recording, FlowContext context) {
        Set<String> found = new TreeSet<>();
        BiConsumer<String, JsonNode> look = (objectClass, object) -> context.catalog()
                .schema()
                .find(objectClass)
                .ifPresent(dataClass -> dataClass.definition().properties().stream()
                        .filter(property -> property.gdpr() != null && object.hasNonNull(property.name()))
                        .forEach(property -> found.add(dataClass.name() + "." + property.name())));
        recording
                .params()
                .objects()
                .forEach((source, objects) -> context.classOf(source)
                        .ifPresent(dataClass ->
                                objects.forEach(tracked -> look.accept(dataClass.name(), tracked.object()))));
        recording
                .exchanges()
                .forEach(exchange -> Json.of(exchange.answer()).forEach(item -> {
                    if (exchange.gate().equals(Exchange.QUERY))
                        look.accept(exchange.request().path("class").stringValue(""), item);
                    if (exchange.gate().equals(Exchange.CHANGES))
                        Stream.of("before", "after")
                                .forEach(side -> look.accept(item.path("class").stringValue(""), item.path(side)));
                }));
        // Which column of a query's result came from which property is not recorded, so all that it could read count.
        recording
                .exchanges()
                .flatMap(exchange -> exchange.request()
                        .path("tables")
                        .valueStream()
                        .filter(_ -> exchange.gate().equals(Exchange.QUERY)))
                .forEach(table -> {
                    ObjectNode readable = Json.object();
                    table.path("properties").forEach(name -> readable.put(name.stringValue(), true));
                    look.accept(table.path("class").stringValue(""), readable);
                });
        // A data change's trigger hands over a whole object.
        Trigger.watchedBy(context.action())
                .forEach(watched ->
                        recording.params().values().values().forEach(value -> look.accept(watched.name(), value)));
        return List.copyOf(found);
    }
}
