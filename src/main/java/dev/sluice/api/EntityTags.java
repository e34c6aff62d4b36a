package dev.sluice.api;

import dev.sluice.data.Conflicts;
import dev.sluice.data.DirectObjects;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.springframework.http.ETag;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.JsonNode;

/** Entity tags of objects, and the requests that are conditional on them (RFC 9110, sections 8.8.3 and 13.1.1). */
final class EntityTags {
    private EntityTags() {}

    /** An answer with only an id is for a caller who may not read the object, and has no tag. */
    static JsonNode tagged(JsonNode object, HttpServletResponse response) {
        if (object.size() > 1)
            response.setHeader(HttpHeaders.ETAG, tagOf(object).formattedTag());
        return object;
    }

    private static ETag tagOf(JsonNode object) {
        return new ETag(DigestUtils.sha256Hex(Json.bytes(object)).substring(0, 32), false);
    }

    /** @param write is given the values that must still be stored when it has the object's lock */
    static <T> T ifMatching(DirectObjects objects, String id, HttpServletRequest request, Function<JsonNode, T> write) {
        List<String> headers = Collections.list(request.getHeaders(HttpHeaders.IF_MATCH));
        if (headers.isEmpty()) return write.apply(Json.object());
        JsonNode object = objects.get(id);
        List<ETag> tags = ETag.parse(String.join(",", headers));
        if (tags.stream().anyMatch(ETag::isWildcard)) return write.apply(Json.object());
        if (tags.stream().noneMatch(tag -> tag.compare(tagOf(object), true))) throw stale(objects);
        try {
            return write.apply(object);
        } catch (Failure failure) {
            throw Conflicts.in(failure).isEmpty() ? failure : stale(objects);
        }
    }

    private static Failure stale(DirectObjects objects) {
        return new Failure(
                Failure.PRECONDITION_FAILED,
                "This %s no longer has the ETag in If-Match, so nothing was changed. Read it again, and send the tag with its quotes."
                        .formatted(objects.dataClass().name()));
    }
}
