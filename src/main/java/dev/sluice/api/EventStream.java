package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.springframework.http.MediaType;
import tools.jackson.databind.JsonNode;

/** A response of server-sent events. */
public final class EventStream {
    /** Proxies close a connection that is silent for a minute, and only a write reveals that the client has gone. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

    private final HttpServletResponse response;
    private final BooleanSupplier mayRead;
    private long lastWrite = System.nanoTime();

    /** @param mayRead once it is false, the stream breaks off */
    public EventStream(HttpServletResponse response, BooleanSupplier mayRead) throws IOException {
        this.mayRead = mayRead;
        this.response = response;
        response.setContentType(MediaType.TEXT_EVENT_STREAM_VALUE);
        // Without this, nginx holds the stream back until its buffer is full.
        response.setHeader("X-Accel-Buffering", "no");
        response.flushBuffer();
        Memory.account().waitFromNowOn();
    }

    public static boolean isWanted(HttpServletRequest request) {
        return requireNonNullElse(request.getHeader("Accept"), "").contains(MediaType.TEXT_EVENT_STREAM_VALUE);
    }

    /** Sends each event as JSON, with its {@code seq} as the event id. Call it every few seconds, even with no events, for the keep-alive. */
    public void send(List<?> events) throws IOException {
        if (!mayRead.getAsBoolean()) throw new IOException("The sign-in or the key of its reader has ended.");
        OutputStream out = response.getOutputStream();
        for (Object event : events) {
            String id = event instanceof JsonNode json && json.has("seq") ? "id: " + json.get("seq") + "\n" : "";
            out.write((id + "data: ").getBytes(UTF_8));
            Json.write(event, out);
            out.write("\n\n".getBytes(UTF_8));
        }
        if (!events.isEmpty() || System.nanoTime() - lastWrite > KEEP_ALIVE.toNanos())
            write(events.isEmpty() ? ":\n\n" : "");
    }

    /** @param line data that is not JSON */
    public void sendLine(String line) throws IOException {
        write("data: " + line + "\n\n");
    }

    private void write(String text) throws IOException {
        response.getOutputStream().write(text.getBytes(UTF_8));
        response.flushBuffer();
        lastWrite = System.nanoTime();
    }
}
