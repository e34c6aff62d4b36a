package dev.sluice.flow.trigger;

import dev.sluice.access.SecretRef;
import dev.sluice.value.shape.Kind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A type of trigger that asks another system for what is new. Declare one as a record marked {@link Kind}: its components
 * are its settings. Sluice adds {@code id}, {@code runAs}, {@code everySeconds}, {@code retries} and {@code allowHighRisk}.
 */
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

    interface Context {
        Instant now();

        /** What the last stored poll returned. For the first poll it is a missing node. */
        JsonNode state();

        /** Sends it through the network gate. A status of 400 or more fails the poll. */
        Response send(Request request) throws IOException, InterruptedException;
    }

    /**
     * @param events each is the params of one run
     * @param state for the next poll. It is stored together with the runs, or not at all
     */
    record Result(List<JsonNode> events, JsonNode state) {}

    /** @param body sent as JSON */
    record Request(
            String method,
            String url,
            List<Field> query,
            List<Field> headers,
            @Nullable JsonNode body) {
        /** @param secret one of the trigger's settings. The gate puts its value after the text */
        public record Field(
                String name, String text, @Nullable SecretRef secret) {}

        public static Request get(String url) {
            return new Request("GET", url, List.of(), List.of(), null);
        }

        public static Request post(String url, JsonNode body) {
            return new Request("POST", url, List.of(), List.of(), body);
        }

        public Request query(String name, String value) {
            return new Request(method, url, plus(query, new Field(name, value, null)), headers, body);
        }

        public Request query(String name, SecretRef secret) {
            return new Request(method, url, plus(query, new Field(name, "", secret)), headers, body);
        }

        public Request header(String name, String value) {
            return new Request(method, url, query, plus(headers, new Field(name, value, null)), body);
        }

        /** @param prefix such as {@code "Bearer "} */
        public Request header(String name, String prefix, SecretRef secret) {
            return new Request(method, url, query, plus(headers, new Field(name, prefix, secret)), body);
        }

        private static List<Field> plus(List<Field> fields, Field last) {
            return Stream.concat(fields.stream(), Stream.of(last)).toList();
        }
    }

    /**
     * @param headers by their names in lower case
     * @param body a value if it is JSON, and otherwise text. Secrets have been removed from it
     */
    record Response(int status, Map<String, String> headers, JsonNode body) {}
}
