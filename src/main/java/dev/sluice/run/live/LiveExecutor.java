package dev.sluice.run.live;

import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Write;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.run.interpreter.EffectExecutor;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.JournalWriter;
import dev.sluice.run.interpreter.RecordedCallContext;
import dev.sluice.run.interpreter.RequestDescriptions;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.journal.ExchangeCodec;
import dev.sluice.run.journal.RecordedEffects;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.POJONode;

/** An errand that really goes out, and notes for the journal what a replay will need. */
final class LiveExecutor implements EffectExecutor {
    private final LiveRun run;
    private final FramePosition place;
    private final String step;
    private final LiveEffectContext reach;
    private final List<Integer> turns = new ArrayList<>();
    private final List<Exchange> exchanges = new ArrayList<>();
    private @Nullable Instant now;
    private int readings;
    private @Nullable Long activeMs;

    LiveExecutor(LiveRun run, FramePosition place, String step) {
        this.run = run;
        this.place = place;
        this.step = step;
        reach = new LiveEffectContext(run, place);
    }

    @Override
    public Instant now() {
        if (now == null) now = Ids.now();
        return Ids.taken(now.plus(readings++, ChronoUnit.MICROS));
    }

    @Override
    public Duration activeTime() {
        if (activeMs == null) activeMs = run.activeTime().toMillis();
        return Duration.ofMillis(activeMs);
    }

    @Override
    public <T> T ask(Exchange.Gate gate, JsonNode request, Class<T> type, Function<LiveEffectContext, T> live) {
        int position = exchanges.size();
        exchanges.add(new Exchange(gate, request));
        try {
            T answer = live.apply(reach);
            exchanges.set(
                    position,
                    new Exchange(gate, request, answer instanceof JsonNode json ? json : new POJONode(answer), null));
            return answer;
        } catch (Failure failure) {
            exchanges.set(position, ExchangeCodec.refused(gate, request, failure));
            throw failure;
        }
    }

    @Override
    public JsonNode consult(Exchange.Gate gate, JsonNode usual, Function<LiveEffectContext, JsonNode> live) {
        JsonNode answer = live.apply(reach);
        if (!answer.equals(usual)) exchanges.add(new Exchange(gate, Json.NULL, answer, null));
        return answer;
    }

    @Override
    public JsonNode roll(JsonNode request, Supplier<JsonNode> code) {
        return ask(Exchange.Gate.CODE, request, JsonNode.class, _ -> code.get());
    }

    @Override
    public List<Change> save(List<Write> writes, Instant time) {
        int position = exchanges.size();
        try {
            return List.of(ask(
                    Exchange.Gate.CHANGES,
                    Json.NULL,
                    Change[].class,
                    _ -> reach.data().save(writes, time).toArray(Change[]::new)));
        } catch (Failure failure) {
            // Changes that were made say themselves what was asked for.
            exchanges.set(
                    position,
                    ExchangeCodec.refused(Exchange.Gate.CHANGES, RequestDescriptions.of(writes, Map.of()), failure));
            throw failure;
        }
    }

    @Override
    public FileContent content(JsonNode file, Function<LiveEffectContext, FileContent> live) {
        exchanges.add(new Exchange(Exchange.Gate.CONTENT, RequestDescriptions.file(file)));
        return live.apply(reach);
    }

    @Override
    public LiveEffectContext send(Exchange.Gate gate, JsonNode request) {
        exchanges.add(new Exchange(gate, request));
        return reach;
    }

    @Override
    public void ifLive(Consumer<LiveEffectContext> work) {
        work.accept(reach);
    }

    @Override
    public void pause() {
        turns.add(run.writer().journal().nextSeq());
    }

    @Override
    public <T> T write(Supplier<T> work) {
        return reach.inTransaction(work);
    }

    @Override
    public <T> T call(Class<T> type, Frame.Repeat repeat, Frame.Call<T> work) {
        String mark = step + Entry.MARK;
        if (repeat == Frame.Repeat.NEVER && run.restored().take(place.path(), mark) != null)
            throw new Failure(
                    Failure.OUTCOME_UNKNOWN,
                    "The server stopped during this call, so it may or may not have taken effect.");
        run.checkpoint(place);

        if (repeat == Frame.Repeat.NEVER)
            run.writer()
                    .locked(() ->
                            run.writer().append(place, JournalWriter.Done.giving(mark, Entry.Verb.CALL, true), null));
        run.writer().commit();
        return reach.interruptibly(() -> work.make(RecordedCallContext.of(run, place, this)));
    }

    @Override
    public <T> T await(Class<T> type, T unrecorded, Function<LiveEffectContext, T> live) {
        return live.apply(reach);
    }

    @Override
    public void finish(JournalWriter.Done done) {
        reach.writeWithEntry()
                .filter(_ -> done.thrown() == null)
                .ifPresentOrElse(
                        write -> run.writer().commitWith(write.andThen(_ -> append(done)), _ -> {}),
                        () -> append(done));
    }

    private void append(JournalWriter.Done done) {
        int seq = run.writer().journal().nextSeq();
        var dealings = new RecordedEffects(
                now,
                activeMs,
                turns.stream().allMatch(turn -> turn == seq) ? null : turns,
                exchanges.isEmpty() ? null : ExchangeCodec.of(exchanges, done));
        run.writer().append(place, done, dealings.equals(RecordedEffects.NONE) ? null : dealings);
        if (run.start().origin().rehearsal() == null || done.thrown() != null) return;
        exchanges.stream()
                .filter(exchange ->
                        exchange.reachesOut() && exchange.gate() != Exchange.Gate.RUN && exchange.error() == null)
                .forEach(held ->
                        run.writer().note(place, new Event.CallHeld(held.gate().toString(), held.request())));
    }
}
