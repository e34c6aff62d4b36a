package dev.sluice.run.interpreter;

import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Write;
import dev.sluice.flow.Frame;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.live.LiveEffectContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * One verb's way to all that is outside its run. In a live run it notes what it asks and hears. In a replay it answers from
 * those notes, and none of the functions that take a {@link LiveEffectContext} is called.
 */
public interface EffectExecutor {
    Instant now();

    Duration activeTime();

    /** A replay that asks for something else has diverged. */
    <T> T ask(Exchange.Gate gate, JsonNode request, Class<T> type, Function<LiveEffectContext, T> live);

    /** For what is nearly always the usual, and is noted only where it isn't. */
    JsonNode consult(Exchange.Gate gate, JsonNode usual, Function<LiveEffectContext, JsonNode> live);

    /** For code that reads the clock or throws dice. A replay runs it only if it is new. */
    JsonNode roll(JsonNode request, Supplier<JsonNode> code);

    List<Change> save(List<Write> writes, Instant now);

    /** A file's bytes are in no journal, so a replay gets none, and takes the call's outcome as it was. */
    FileContent content(JsonNode file, Function<LiveEffectContext, FileContent> live);

    /** For the request that a call is about. A replay doesn't return from this, and takes the call's outcome as it was. */
    LiveEffectContext send(Exchange.Gate gate, JsonNode request);

    /** For what has no answer, and means nothing to a replay. */
    void ifLive(Consumer<LiveEffectContext> work);

    /** Under the run's lock: other branches may go on from here. */
    void pause();

    /** Under the run's lock: the work's changes and its journal entry are committed together. */
    <T> T write(Supplier<T> work);

    <T> T call(Class<T> type, Frame.Repeat repeat, Frame.Call<T> work);

    /** @param unrecorded what a replay gives for a wait that its run didn't have */
    <T> T await(Class<T> type, T unrecorded, Function<LiveEffectContext, T> live);

    /** Records the verb as done. */
    void finish(JournalWriter.Done done);
}
