package dev.sluice.flow.trigger;

import dev.sluice.flow.effect.WebClient;
import dev.sluice.value.PluginApi;
import dev.sluice.value.shape.Kind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A type of trigger that asks another system for what is new. Declare one as a record marked {@link Kind}: its components
 * are its settings. Sluice adds {@code id}, {@code runAs}, {@code everySeconds}, {@code retries} and {@code allowHighRisk}.
 */
@PluginApi
public interface PollingTrigger {
    /**
     * Finds what has happened since {@link Context#state}. A result can be discarded, as after a crash, and the poll is then
     * made again with the same state. So it must change nothing in the other system.
     */
    Result poll(Context context) throws IOException, InterruptedException;

    /** The pause between polls, unless the flow sets {@code everySeconds}. It is kept between 5 seconds and a day. */
    default Duration interval() {
        return Duration.ofMinutes(1);
    }

    /** A few words that tell it from others of its type, on the canvas and the Automations screen. */
    default String summary() {
        return "";
    }

    /** The setting, or list of settings, that says what it watches. When this changes, its state is dropped. By default it is all of them. */
    default Object source() {
        return this;
    }

    /** What a poll may use. */
    @PluginApi
    interface Context extends WebClient {
        /** The server's time. */
        Instant now();

        /** What the last stored poll returned. For the first poll it is a missing node. */
        JsonNode state();
    }

    /**
     * What a poll has found.
     *
     * @param events each is the params of one run
     * @param state for the next poll. It is stored together with the runs, or not at all
     */
    @PluginApi
    record Result(List<JsonNode> events, JsonNode state) {}
}
