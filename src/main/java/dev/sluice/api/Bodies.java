package dev.sluice.api;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.MediaType;
import tools.jackson.databind.JsonNode;

/** Reads requests' bodies and writes answers'. */
final class Bodies {
    static final int MAX_MB = 16;

    private Bodies() {}

    static byte[] bytes(HttpServletRequest request) throws IOException {
        int most = MAX_MB << 20;
        byte[] body = request.getContentLengthLong() > most
                ? null
                : request.getInputStream().readNBytes(most + 1);
        if (body == null || body.length > most)
            throw new Failure(Failure.TOO_LARGE, "A request's body can be at most %d MB.".formatted(MAX_MB));
        return body;
    }

    static JsonNode json(HttpServletRequest request) throws IOException {
        return Json.parse(bytes(request));
    }

    /** No body at all is like an empty object. */
    static <T> T as(Class<T> type, HttpServletRequest request) throws IOException {
        byte[] body = bytes(request);
        return Shapes.read(type, body.length == 0 ? Json.object() : Json.parse(body));
    }

    static void send(int status, Object value, HttpServletResponse response) throws IOException {
        send(status, MediaType.APPLICATION_JSON_VALUE, Json.bytes(value), response);
    }

    static void send(int status, String type, byte[] body, HttpServletResponse response) throws IOException {
        response.setStatus(status);
        response.setContentType(type);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
