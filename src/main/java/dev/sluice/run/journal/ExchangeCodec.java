package dev.sluice.run.journal;

import dev.sluice.data.Change;
import dev.sluice.flow.variable.Delta;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.POJONode;

/**
 * How an entry's exchanges are stored without what the entry has anyway: an object that was read is its position among those that
 * the entry holds, and a save is the number of its changes.
 */
public final class ExchangeCodec {
    private ExchangeCodec() {}

    public static List<Exchange> encode(List<Exchange> exchanges, List<Entry.Staged> deltas, List<Change> changes) {
        var positions = new IdentityHashMap<JsonNode, Integer>();
        List<JsonNode> held = held(deltas);
        for (int i = 0; i < held.size(); i++) positions.put(held.get(i), i);
        return exchanges.stream()
                .map(exchange -> switch (exchange.answer() instanceof POJONode given ? given.getPojo() : null) {
                    case JsonNode[] found ->
                        exchange.answered(Json.array()
                                .addAll(Stream.of(found)
                                        .map(object -> positions.containsKey(object)
                                                ? IntNode.valueOf(positions.get(object))
                                                : object)
                                        .toList()));
                    case Change[] made when !changes.isEmpty() -> exchange.answered(IntNode.valueOf(made.length));
                    case Change[] made ->
                        exchange.answered(
                                Json.of(Stream.of(made).map(Change::shown).toList()));
                    case null, default -> exchange;
                })
                .toList();
    }

    public static List<Exchange> decode(Entry entry) {
        List<JsonNode> held = held(entry.allDeltas());
        Iterator<Change> changes = entry.allChanges().iterator();
        List<Exchange> whole = new ArrayList<>();
        for (Exchange exchange : entry.exchanges()) {
            JsonNode answer = Json.of(exchange.answer());
            if (exchange.gate().equals(Exchange.QUERY) && answer.isArray())
                whole.add(exchange.answered(Json.array()
                        .addAll(answer.valueStream()
                                .map(object -> object.isInt() ? held.get(object.intValue()) : object)
                                .toList())));
            else if (exchange.gate().equals(Exchange.CHANGES) && answer.isInt())
                whole.add(exchange.answered(Json.of(Stream.generate(changes::next)
                        .limit(answer.intValue())
                        .map(change -> change.shown().withoutBytes())
                        .toList())));
            else whole.add(exchange);
        }
        return whole;
    }

    private static List<JsonNode> held(List<Entry.Staged> deltas) {
        return deltas.stream()
                .flatMap(staged -> staged.delta() instanceof Delta.Hold hold
                        ? hold.objects().stream()
                        : Stream.<TrackedObject>empty())
                .map(TrackedObject::object)
                .toList();
    }
}
