package dev.sluice.flow.effect;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sluice.value.Json;
import dev.sluice.value.PluginApi;
import java.io.IOException;
import tools.jackson.databind.JsonNode;

/**
 * One request to something outside Sluice, such as an email to send. Declare it as a record, and run it with
 * {@code frame.call}. Sluice then journals it, holds it back in a rehearsal and compares it in a replay.
 *
 * @param <A> the answer. It is journaled as JSON, so use text, numbers, lists, records or {@link JsonNode}
 */
@PluginApi
public interface Effect<A> {
    /** An effect that changes nothing outside its run. A rehearsal really performs it. */
    @PluginApi
    interface ReadOnly<A> extends Effect<A> {
        @Override
        default boolean isReadOnly() {
            return true;
        }

        @Override
        default A standIn() {
            throw new UnsupportedOperationException("A read-only effect is never held back.");
        }
    }

    /** What such a request is called, such as {@code email}. Journals and kept tests store it, so never change it. */
    String name();

    /** The request as people read it and a replay compares it. By default, the record's components. Leave out credentials. */
    default JsonNode describe() {
        return Json.of(this);
    }

    /** Whether it changes nothing outside its run. A rehearsal holds back every effect that doesn't say so. */
    @JsonIgnore
    default boolean isReadOnly() {
        return false;
    }

    /** Whether performing it twice does no harm. If not, a crash in the middle of it gives {@code outcome_unknown}. */
    @JsonIgnore
    default boolean isRepeatable() {
        return isReadOnly();
    }

    /** The answer that a rehearsal gets when it holds this back. */
    A standIn();

    /**
     * Really does it. The thread is interrupted when time is up or the run is cancelled.
     *
     * @throws IOException which the flow sees as an {@code http} error
     */
    A perform(EffectContext context) throws IOException, InterruptedException;
}
