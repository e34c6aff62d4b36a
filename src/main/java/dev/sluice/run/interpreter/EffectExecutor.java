package dev.sluice.run.interpreter;

import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Write;
import dev.sluice.flow.Frame;
import dev.sluice.flow.effect.Effect;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Runs whatever one step needs from outside its run. There are three: the live one goes out and journals each request, a
 * rehearsal's holds back what is not read-only, and a replay's answers from a recording.
 */
public interface EffectExecutor {
    /** Inside a call, whose result is journaled in place of the effect's answer. */
    <A> A perform(Effect<A> effect) throws InterruptedException;

    /** Inside a write. The answer is journaled. */
    <A> A performInWrite(Effect<A> effect, Class<A> type);

    /** Asks Sluice's own state, which the run's mode decides on. A replay that asks for something else has diverged. */
    <T> T ask(String gate, JsonNode request, Class<T> type, Function<LiveStep, T> live);

    /** Like {@link #ask} for what nearly always has the usual answer. Only another one is journaled. */
    JsonNode lookUp(String gate, JsonNode usual, Function<LiveStep, JsonNode> live);

    /** For JavaScript that reads the clock or makes random numbers. A replay runs it only if it is new. */
    JsonNode evaluate(JsonNode request, Supplier<JsonNode> code);

    List<Change> save(List<Write> writes, Instant now);

    /** A file's bytes are in no journal, so a replay gets none, and gives the call its recorded result. */
    FileContent content(JsonNode file, Function<LiveStep, FileContent> live);

    /** For work that has no answer, which a replay skips. */
    void ifLive(Consumer<LiveStep> work);

    Instant now();

    Duration activeTime();

    /** Notes that other branches may go on from here, so that a replay interleaves them alike. Needs the run's lock. */
    void yieldToBranches();

    /** Commits the work's changes and its journal entry together. Needs the run's lock. */
    <T> T write(Supplier<T> work);

    /** For changes in a connected database, which are committed when the work has {@link #finish finished}. Needs the run's lock. */
    default <T> T writeTo(String database, Supplier<T> work) {
        return work.get();
    }

    <T> T call(Class<T> type, Frame.Call<T> work);

    /** @param unrecorded what a replay gives for a wait that its run didn't have */
    <T> T await(Class<T> type, T unrecorded, Function<LiveStep, T> live);

    /** Journals the step as done. Needs the run's lock. */
    void finish(StepResult result);
}
