package dev.sluice.run.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Write;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Stop;
import dev.sluice.run.interpreter.EffectExecutor;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.JournalWriter;
import dev.sluice.run.interpreter.RecordedCallContext;
import dev.sluice.run.interpreter.RequestDescriptions;
import dev.sluice.run.interpreter.RunLostException;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.journal.ExchangeCodec;
import dev.sluice.run.live.LiveEffectContext;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** An errand that goes nowhere: it waits for its verb's turn, and holds each request against the recording. */
final class ReplayExecutor implements EffectExecutor {
    /** Leaves a call's lambda once its request has been seen. */
    private static final class Sent extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Sent() {
            super(null, null, false, false);
        }
    }

    private final Replay replay;
    private final FramePosition position;
    private final String key;
    private final int seq;
    private final Recording.Verb recorded;
    private final Deque<Integer> turns = new ArrayDeque<>();
    private final List<Exchange> unasked;
    private int turn;
    private int readings;
    private boolean lacksContent;

    /** @param seq 0 for a verb that the run didn't have, which goes ahead of all others */
    ReplayExecutor(Replay replay, FramePosition position, String key, int seq, Recording.Verb recorded) {
        this.replay = replay;
        this.position = position;
        this.key = key;
        this.seq = seq;
        this.recorded = recorded;
        unasked = new ArrayList<>(recorded.dealings().all());
        // A part that ended in no entry lies between two that did.
        requireNonNullElse(recorded.dealings().turns(), List.<Integer>of()).forEach(next -> turns.add(2 * next - 1));
        turns.add(2 * seq);
        boolean wasCutShort = recorded.stop() != null
                || (recorded.error() != null && recorded.error().code().equals(Failure.OUTCOME_UNKNOWN));
        awaitTurn(wasCutShort ? 2 * seq : turns.remove());
        if (!wasCutShort) return;
        replay.hadAll(seq);
        throw recorded.stop() != null ? new Stop(recorded.stop()) : new Failure(requireNonNull(recorded.error()));
    }

    private void awaitTurn(int next) {
        turn = next;
        replay.scheduler().pass(turn, key);
    }

    /** The first entry that the run had not yet made at this point. A refused save comes before its own entry, maybe by several. */
    private int upcoming() {
        return (turn + 1) / 2;
    }

    static JsonNode request(Exchange exchange) {
        return exchange.gate() == Exchange.Gate.CHANGES && exchange.request().isNull()
                ? RequestDescriptions.changes(changes(exchange))
                : exchange.request();
    }

    private static List<Change> changes(Exchange exchange) {
        return exchange.error() != null || exchange.answer() == null
                ? List.of()
                : List.of(Json.MAPPER.treeToValue(exchange.answer(), Change[].class));
    }

    @Override
    public Instant now() {
        return replay.clock(recorded.dealings().now()).plus(readings++, ChronoUnit.MICROS);
    }

    @Override
    public Duration activeTime() {
        return Duration.ofMillis(requireNonNullElse(recorded.dealings().activeMs(), 0L));
    }

    @Override
    public <T> T ask(Exchange.Gate gate, JsonNode request, Class<T> type, Function<LiveEffectContext, T> live) {
        // What is made from a file's content can't be made again without that.
        if (lacksContent && gate == Exchange.Gate.FILE) throw new Sent();
        return answer(match(gate, request), type);
    }

    @Override
    public JsonNode consult(Exchange.Gate gate, JsonNode usual, Function<LiveEffectContext, JsonNode> live) {
        return take(gate, Json.NULL).map(Exchange::answer).orElse(usual);
    }

    @Override
    public JsonNode roll(JsonNode request, Supplier<JsonNode> code) {
        return take(Exchange.Gate.CODE, request)
                .map(exchange -> answer(exchange, JsonNode.class))
                .orElseGet(code);
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        Map<String, JsonNode> stored = first(Exchange.Gate.CHANGES).stream()
                .flatMap(exchange -> changes(exchange).stream())
                .collect(Collectors.toMap(Change::id, Change::before));
        return List.of(answer(match(Exchange.Gate.CHANGES, RequestDescriptions.of(writes, stored)), Change[].class));
    }

    @Override
    public FileContent content(JsonNode file, Function<LiveEffectContext, FileContent> live) {
        // A resumed run loads again what a model has seen, so the recording may have it at another verb.
        if (seq == 0 || first(Exchange.Gate.CONTENT).isPresent())
            match(Exchange.Gate.CONTENT, RequestDescriptions.file(file));
        lacksContent = true;
        return new FileContent(
                file.path("name").stringValue(), file.path("mimeType").stringValue(), new byte[0]);
    }

    @Override
    public LiveEffectContext send(Exchange.Gate gate, JsonNode request) {
        match(gate, request);
        throw new Sent();
    }

    @Override
    public void ifLive(Consumer<LiveEffectContext> work) {}

    @Override
    public void pause() {
        if (turns.isEmpty()) return;
        replay.writer().unlocked(() -> {
            awaitTurn(turns.remove());
            return true;
        });
    }

    @Override
    public <T> T write(Supplier<T> work) {
        return work.get();
    }

    @Override
    public <T> T call(Class<T> type, Frame.Repeat repeat, Frame.Call<T> work) {
        try {
            T result = work.make(RecordedCallContext.of(replay, position, this));
            if (!lacksContent) return result;
        } catch (Sent _) {
            // the recording has what came of it
        } catch (InterruptedException _) {
            throw new Stop(Stop.CANCELLED);
        } catch (RuntimeException e) {
            if (!lacksContent || e instanceof RunLostException) throw e;
        }
        replay.hadAll(seq);
        return recorded.outcome(type);
    }

    @Override
    public <T> T await(Class<T> type, T unrecorded, Function<LiveEffectContext, T> live) {
        return seq == 0 ? unrecorded : recorded.outcome(type);
    }

    @Override
    public void finish(JournalWriter.Done done) {
        if (done.value() instanceof Event event)
            RequestDescriptions.in(event).ifPresent(told -> match(told.gate(), told.request()));
        replay.writer().append(position, done, null);
    }

    private Exchange match(Exchange.Gate gate, JsonNode request) {
        Exchange same = take(gate, request)
                .orElseThrow(() -> replay.differs(
                        position,
                        upcoming(),
                        gate,
                        first(gate).map(ReplayExecutor::request).orElse(null),
                        request));
        if (gate.isEffect()) replay.had(seq, same, upcoming());
        return same;
    }

    private Optional<Exchange> take(Exchange.Gate gate, JsonNode request) {
        Optional<Exchange> same = unasked.stream()
                .filter(exchange -> exchange.gate() == gate && Json.same(request(exchange), request))
                .findFirst()
                .or(() -> first(gate).filter(recorded -> replay.amends(recorded, request)));
        same.ifPresent(unasked::remove);
        return same;
    }

    private Optional<Exchange> first(Exchange.Gate gate) {
        return unasked.stream().filter(exchange -> exchange.gate() == gate).findFirst();
    }

    private <T> T answer(Exchange exchange, Class<T> type) {
        if (exchange.error() != null) throw ExchangeCodec.refusal(exchange.error(), exchange.answer());
        return exchange.answer() == null ? recorded.outcome(type) : Json.MAPPER.treeToValue(exchange.answer(), type);
    }
}
