package dev.sluice.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.server.Settings;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.value.Failure;
import dev.sluice.value.StrictText;
import dev.sluice.value.memory.Bytes;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.web.util.UriUtils;

/** Reads the head of a request to an endpoint, a form or a callback. */
final class HookRequests {
    private HookRequests() {}

    static HookRequest head(HttpServletRequest request, Settings settings) {
        Map<String, String> headers = new LinkedHashMap<>();
        for (String name : Collections.list(request.getHeaderNames())) {
            headers.put(
                    name.toLowerCase(Locale.ROOT), text(String.join(", ", Collections.list(request.getHeaders(name)))));
        }
        // The caller chooses the Host header, and could pass on a request that was signed for another server.
        String url = settings.publicUrl() == null
                ? request.getRequestURL().toString()
                : settings.publicUrl() + request.getRequestURI();
        return new HookRequest(
                request.getMethod(),
                request.getQueryString() == null ? url : url + "?" + request.getQueryString(),
                path(request),
                headers,
                request.getRemoteAddr());
    }

    /** Tomcat reads a header as Latin-1, but most senders write UTF-8. */
    private static String text(String header) {
        if (header.chars().allMatch(letter -> letter < 0x80)) return header;
        return Failure.attempt(() -> StrictText.decode(Bytes.of(header.getBytes(ISO_8859_1)), null, "A header"))
                .orElse(header);
    }

    /** Split before decoding, so that an encoded slash stays inside its segment. */
    static List<String> path(HttpServletRequest request) {
        return Stream.of(request.getRequestURI().split("/", -1))
                .skip(2)
                .map(segment -> UriUtils.decode(segment, UTF_8))
                .toList();
    }
}
