package dev.sluice.run.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Write;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Stop;
import dev.sluice.flow.effect.Effect;
import dev.sluice.run.interpreter.EffectExecutor;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.LiveStep;
import dev.sluice.run.interpreter.RecordedCallContext;
import dev.sluice.run.interpreter.RequestDescriptions;
import dev.sluice.run.interpreter.RunLock;
import dev.sluice.run.interpreter.StepResult;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Performs nothing. It waits for its step's turn, compares each request with the recording, and answers from that. */
final class ReplayExecutor implements EffectExecutor {
    /** Leaves a call's lambda once its request has been seen. */
    private static final class RequestCompared extends RuntimeException {
        private static final long serialVersionUID = 1L;

        RequestCompared() {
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
        unasked = new ArrayList<>(recorded.effects().all());
        // A part that ended in no entry lies between two that did.
        requireNonNullElse(recorded.effects().turns(), List.<Integer>of()).forEach(next -> turns.add(2 * next - 1));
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
        return exchange.gate().equals(Exchange.CHANGES) && exchange.request().isNull()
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
        return replay.clock(recorded.effects().now()).plus(readings++, ChronoUnit.MICROS);
    }

    @Override
    public Duration activeTime() {
        return Duration.ofMillis(requireNonNullElse(recorded.effects().activeMs(), 0L));
    }

    @Override
    public <T> T ask(String gate, JsonNode request, Class<T> type, Function<LiveStep, T> live) {
        // What is made from a file's content can't be made again without that.
        if (lacksContent && gate.equals(Exchange.FILE)) throw new RequestCompared();
        return answer(match(gate, request), type);
    }

    @Override
    public JsonNode lookUp(String gate, JsonNode usual, Function<LiveStep, JsonNode> live) {
        return take(gate, Json.NULL).map(Exchange::answer).orElse(usual);
    }

    @Override
    public JsonNode evaluate(JsonNode request, Supplier<JsonNode> code) {
        return take(Exchange.CODE, request)
                .map(exchange -> answer(exchange, JsonNode.class))
                .orElseGet(code);
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        List<Change> made = first(Exchange.CHANGES).map(ReplayExecutor::changes).orElse(List.of());
        return List.of(answer(match(Exchange.CHANGES, RequestDescriptions.writes(writes, made)), Change[].class));
    }

    @Override
    public FileContent content(JsonNode file, Function<LiveStep, FileContent> live) {
        // A resumed run loads again what a model has seen, so the recording may have it at another verb.
        if (seq == 0 || first(Exchange.CONTENT).isPresent()) match(Exchange.CONTENT, RequestDescriptions.file(file));
        lacksContent = true;
        return new FileContent(
                file.path("name").stringValue(), file.path("mimeType").stringValue(), new byte[0]);
    }

    @Override
    public <A> A perform(Effect<A> effect) {
        match(effect.name(), effect.describe());
        throw new RequestCompared();
    }

    @Override
    public <A> A performInWrite(Effect<A> effect, Class<A> type) {
        return answer(match(effect.name(), effect.describe()), type);
    }

    @Override
    public void ifLive(Consumer<LiveStep> work) {}

    @Override
    public void yieldToBranches() {
        if (turns.isEmpty()) return;
        replay.lock().callReleased(() -> {
            awaitTurn(turns.remove());
            return true;
        });
    }

    @Override
    public <T> T write(Supplier<T> work) {
        return work.get();
    }

    @Override
    public <T> T call(Class<T> type, Frame.Call<T> work) {
        try {
            T result = work.make(new RecordedCallContext(replay, position, this));
            if (!lacksContent) return result;
        } catch (RequestCompared _) {
            // the recording has what came of it
        } catch (InterruptedException _) {
            throw new Stop(Stop.CANCELLED);
        } catch (RuntimeException e) {
            if (!lacksContent || e instanceof RunLock.Closed) throw e;
        }
        replay.hadAll(seq);
        return recorded.outcome(type);
    }

    @Override
    public <T> T await(Class<T> type, T unrecorded, Function<LiveStep, T> live) {
        return seq == 0 ? unrecorded : recorded.outcome(type);
    }

    @Override
    public void finish(StepResult result) {
        if (result.value() instanceof Event event)
            ComparedEvents.of(event).ifPresent(told -> match(told.gate(), told.request()));
        replay.writer().append(position, result, null);
    }

    private Exchange match(String gate, JsonNode request) {
        Exchange same = take(gate, request)
                .orElseThrow(() -> replay.differs(
                        position,
                        upcoming(),
                        gate,
                        first(gate).map(ReplayExecutor::request).orElse(null),
                        request));
        if (same.mustBeReplayed()) replay.had(seq, same, upcoming());
        return same;
    }

    private Optional<Exchange> take(String gate, JsonNode request) {
        Optional<Exchange> same = unasked.stream()
                .filter(exchange -> exchange.gate().equals(gate) && Json.same(request(exchange), request))
                .findFirst()
                .or(() -> first(gate)
                        .filter(recorded -> replay.amends(recorded, request)
                                || (gate.equals(ComparedEvents.PROMPT)
                                        && ComparedEvents.isSamePrompt(recorded.request(), request))));
        same.ifPresent(unasked::remove);
        return same;
    }

    private Optional<Exchange> first(String gate) {
        return unasked.stream().filter(exchange -> exchange.gate().equals(gate)).findFirst();
    }

    private <T> T answer(Exchange exchange, Class<T> type) {
        exchange.throwIfRefused();
        return exchange.answer() == null ? recorded.outcome(type) : Json.MAPPER.treeToValue(exchange.answer(), type);
    }
}
