package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Conflicts;
import dev.sluice.data.Criteria;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.FileContent;
import dev.sluice.data.classes.Grant;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Range;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ETag;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartHttpServletRequest;
import org.springframework.web.util.WebUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reading and changing the objects of a class. */
@RestController
@RequestMapping("/api/v1/classes/{name}")
record ObjectRoutes(DataGate data, Catalog catalog) {
    private DirectObjects objects(User caller, String name) {
        return data.directly(caller, catalog.snapshot().schema(), name);
    }

    @Doc(
            value = "A class's objects, as far as your direct grants go",
            query = {
                "filter: A filter, as JSON",
                "sort: A sort, as JSON",
                "fullText: Words, or their starts, that searchable properties must have"
            })
    @GetMapping("/objects")
    Page<JsonNode> list(User caller, @PathVariable String name, Paging paging, HttpServletRequest request) {
        return objects(caller, name).list(criteria(request), paging.after(), paging.limit());
    }

    static Criteria criteria(HttpServletRequest request) {
        return new Criteria(
                inQuery("filter", "[]", request),
                inQuery("sort", "[]", request),
                requireNonNullElse(request.getParameter("fullText"), ""));
    }

    static JsonNode inQuery(String name, String fallback, HttpServletRequest request) {
        try {
            return Json.parse(requireNonNullElse(request.getParameter(name), fallback));
        } catch (Failure notJson) {
            throw new Failure(Failure.MALFORMED, List.of(new Problem("/" + name, notJson.getMessage())));
        }
    }

    @Doc(
            value = "Adds an object, or a file",
            takes = JsonNode.class,
            body = "multipart/form-data",
            query = "upsertBy: For a file, name: it replaces the stored file of that name, if there is one")
    @PostMapping("/objects")
    @ResponseStatus(HttpStatus.CREATED)
    JsonNode create(User caller, @PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        return tagged(created(objects(caller, name), request), response);
    }

    private static JsonNode created(DirectObjects objects, HttpServletRequest request) throws IOException {
        var form = WebUtils.getNativeRequest(request, MultipartHttpServletRequest.class);
        JsonNode upsertBy = JsonBodies.query(request).path("upsertBy");
        boolean replaces = !upsertBy.isMissingNode();
        if (replaces && (form == null || !upsertBy.equals(Json.of("name"))))
            throw Failure.validation(
                    "Here upsertBy can only be name, with a file. To update objects by a unique property, import them.");
        if (form == null) return objects.create(JsonBodies.json(request), ValueType.Spelling.EXACT);
        if (!replaces || !objects.may(Grant.Operation.UPDATE)) objects.requireMayCreate();
        MultipartFile file = file(form);
        ObjectNode values = Json.object();
        form.getParameterMap().forEach((key, texts) -> {
            if (!replaces || !key.equals("upsertBy"))
                values.set(
                        key, objects.dataClass().writable(key).fromText(Json.of(texts.length == 1 ? texts[0] : texts)));
        });
        var content = FileContent.uploaded(
                requireNonNullElse(file.getOriginalFilename(), ""),
                file.getContentType(),
                Bytes.of(file.getSize(), file::getInputStream));
        return replaces
                ? objects.files().addOrReplace(content, values).after()
                : objects.files().add(content, values);
    }

    static MultipartFile file(MultipartHttpServletRequest form) {
        List<MultipartFile> files =
                form.getMultiFileMap().values().stream().flatMap(List::stream).toList();
        if (files.size() != 1) throw Failure.validation("Send exactly one file, as the part called file.");
        return files.getFirst();
    }

    @Doc("One object, with its ETag")
    @GetMapping("/objects/{id}")
    JsonNode get(User caller, @PathVariable String name, @PathVariable String id, HttpServletResponse response) {
        return tagged(objects(caller, name).get(id), response);
    }

    @Doc(value = "A file's bytes", answer = "application/octet-stream")
    @GetMapping("/objects/{id}/content")
    void content(User caller, @PathVariable String name, @PathVariable String id, HttpServletResponse response)
            throws IOException {
        JsonBodies.sendFile(objects(caller, name).content(id), response);
    }

    @Doc(
            value = "Changes the properties that are given. With If-Match, only if it still has that ETag",
            takes = JsonNode.class)
    @PatchMapping("/objects/{id}")
    JsonNode update(
            User caller,
            @PathVariable String name,
            @PathVariable String id,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        DirectObjects objects = objects(caller, name);
        JsonNode values = JsonBodies.json(request);
        return tagged(ifMatching(objects, id, request, read -> objects.update(id, values, read)), response);
    }

    @Doc("Deletes an object. With If-Match, only if it still has that ETag")
    @DeleteMapping("/objects/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String name, @PathVariable String id, HttpServletRequest request) {
        DirectObjects objects = objects(caller, name);
        var _ = ifMatching(objects, id, request, read -> objects.delete(id, read));
    }

    /**
     * Which objects to delete. At least one of the first three must be given, and an object must match all that are.
     *
     * @param expected if another number of objects match, none is deleted
     */
    record Deletion(
            @Nullable List<String> ids,
            @Nullable JsonNode filter,
            @Nullable String fullText,
            @Range @Nullable Integer expected) {}

    @Doc("Deletes the objects that have these ids, or that match a filter or a search: all of them or none")
    @PostMapping("/objects/delete")
    Map<String, Long> deleteAll(User caller, @PathVariable String name, @Body Deletion wanted) {
        DirectObjects objects = objects(caller, name);
        String words = requireNonNullElse(wanted.fullText(), "");
        JsonNode filter = Json.of(wanted.filter());
        if (wanted.ids() == null && filter.isNull() && words.isBlank())
            throw Failure.validation(
                    "Say which objects with ids, filter or fullText. To delete them all, use an empty list as the filter.");
        var criteria = new Criteria(filter, Json.array(), words);
        return Map.of(
                "deleted",
                objects.deleteAll(
                        wanted.ids() == null ? criteria : criteria.among(wanted.ids()),
                        wanted.expected() == null ? null : wanted.expected().longValue()));
    }

    /** Sets the ETag (RFC 9110, section 8.8.3). A caller who may not read the object gets only its id, and no tag. */
    private static JsonNode tagged(JsonNode object, HttpServletResponse response) {
        if (object.size() > 1)
            response.setHeader(HttpHeaders.ETAG, tagOf(object).formattedTag());
        return object;
    }

    private static ETag tagOf(JsonNode object) {
        var digest =
                new java.security.DigestOutputStream(OutputStream.nullOutputStream(), DigestUtils.getSha256Digest());
        org.apache.commons.io.function.Uncheck.run(() -> Json.write(object, digest));
        return new ETag(HexFormat.of().formatHex(digest.getMessageDigest().digest(), 0, 16), false);
    }

    /** @param write is given the values that the object must still have once it is locked, if the request has If-Match */
    private static <T> T ifMatching(
            DirectObjects objects, String id, HttpServletRequest request, Function<JsonNode, T> write) {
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
