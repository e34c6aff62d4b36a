package dev.sluice.run.journal;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.flow.local.Delta;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.run.interpreter.JournalWriter;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.POJONode;

/**
 * How an entry's exchanges are stored without what the entry has anyway: an object that was read is its position among those that
 * the entry holds, and a save is the number of its changes.
 */
public final class ExchangeCodec {
    private ExchangeCodec() {}

    public static List<Exchange> of(List<Exchange> exchanges, JournalWriter.Done done) {
        var positions = new IdentityHashMap<JsonNode, Integer>();
        List<JsonNode> held = held(done.deltas());
        for (int i = 0; i < held.size(); i++) positions.put(held.get(i), i);
        return exchanges.stream()
                .map(exchange -> switch (exchange.answer() instanceof POJONode given ? given.getPojo() : null) {
                    case JsonNode[] found ->
                        answered(
                                exchange,
                                Json.array()
                                        .addAll(Stream.of(found)
                                                .map(object -> positions.containsKey(object)
                                                        ? IntNode.valueOf(positions.get(object))
                                                        : object)
                                                .toList()));
                    case Change[] made
                    when !done.changes().isEmpty() -> answered(exchange, IntNode.valueOf(made.length));
                    case null, default -> exchange;
                })
                .toList();
    }

    public static List<Exchange> inFull(Entry entry) {
        List<JsonNode> held = held(requireNonNullElse(entry.deltas(), List.of()));
        Iterator<Change> changes = entry.allChanges().iterator();
        List<Exchange> whole = new ArrayList<>();
        for (Exchange exchange : entry.exchanges()) {
            JsonNode answer = Json.of(exchange.answer());
            if (exchange.gate() == Exchange.Gate.QUERY && answer.isArray())
                whole.add(answered(
                        exchange,
                        Json.array()
                                .addAll(answer.valueStream()
                                        .map(object -> object.isInt() ? held.get(object.intValue()) : object)
                                        .toList())));
            else if (exchange.gate() == Exchange.Gate.CHANGES && answer.isInt())
                whole.add(answered(
                        exchange,
                        Json.of(Stream.generate(changes::next)
                                .limit(answer.intValue())
                                .map(Change::withoutBytes)
                                .toList())));
            else whole.add(exchange);
        }
        return whole;
    }

    /** Its problems go in the answer's place, as a tool words its error by them. */
    public static Exchange refused(Exchange.Gate gate, JsonNode request, Failure failure) {
        return new Exchange(
                gate,
                request,
                failure.problems().isEmpty() ? null : Json.object().set("problems", Json.of(failure.problems())),
                failure.info());
    }

    public static Failure refusal(Failure.Info error, @Nullable JsonNode answer) {
        return answer == null
                ? new Failure(error)
                : new Failure(error.code(), List.of(Json.MAPPER.treeToValue(answer.path("problems"), Problem[].class)));
    }

    private static List<JsonNode> held(List<Entry.Staged> deltas) {
        return deltas.stream()
                .flatMap(staged -> staged.delta() instanceof Delta.Hold hold
                        ? hold.objects().stream()
                        : Stream.<TrackedObject>empty())
                .map(TrackedObject::object)
                .toList();
    }

    private static Exchange answered(Exchange exchange, JsonNode answer) {
        return new Exchange(exchange.gate(), exchange.request(), answer, null);
    }
}
