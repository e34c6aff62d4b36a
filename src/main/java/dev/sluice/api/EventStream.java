package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.run.Follower;
import dev.sluice.value.Json;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.springframework.http.MediaType;
import tools.jackson.databind.JsonNode;

/** Sends a run's events as server-sent events, until it ends or the reader leaves. */
final class EventStream {
    /** Proxies close a connection that is silent for a minute, and a write is how we learn that the reader has left. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

    private EventStream() {}

    static boolean isWanted(HttpServletRequest request) {
        return requireNonNullElse(request.getHeader("Accept"), "").contains(MediaType.TEXT_EVENT_STREAM_VALUE);
    }

    static void send(Follower follower, HttpServletResponse response) throws IOException, InterruptedException {
        try (follower) {
            response.setContentType(MediaType.TEXT_EVENT_STREAM_VALUE);
            // Without this, nginx holds the stream back until its buffer is full.
            response.setHeader("X-Accel-Buffering", "no");
            response.flushBuffer();
            for (long lastWrite = System.nanoTime(); !follower.hasEnded(); ) {
                var text = new StringBuilder();
                for (JsonNode event : follower.next()) {
                    if (event.has("seq"))
                        text.append("id: ").append(event.get("seq")).append('\n');
                    text.append("data: ").append(Json.text(event)).append("\n\n");
                }
                if (text.isEmpty() && System.nanoTime() - lastWrite < KEEP_ALIVE.toNanos()) continue;
                response.getOutputStream().write((text.isEmpty() ? ":\n\n" : text.toString()).getBytes(UTF_8));
                response.flushBuffer();
                lastWrite = System.nanoTime();
            }
        }
    }
}
