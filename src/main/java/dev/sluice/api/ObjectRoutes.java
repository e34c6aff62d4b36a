package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Conflicts;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.FileContent;
import dev.sluice.data.sheet.CsvExport;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.data.sheet.SheetImport;
import dev.sluice.data.sheet.Upload;
import dev.sluice.server.BufferedDownload;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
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

/** Objects of a class: reading, changing, importing and exporting them. */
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
                "fullText: Words that searchable properties must have"
            })
    @GetMapping("/objects")
    Page<JsonNode> list(User caller, @PathVariable String name, Paging paging, HttpServletRequest request) {
        var wanted = new DirectObjects.Criteria(
                inQuery("filter", request),
                inQuery("sort", request),
                requireNonNullElse(request.getParameter("fullText"), ""));
        return objects(caller, name).list(wanted, paging.after(), paging.limit());
    }

    private static JsonNode inQuery(String name, HttpServletRequest request) {
        try {
            return Json.parse(requireNonNullElse(request.getParameter(name), "[]"));
        } catch (Failure notJson) {
            throw new Failure(Failure.MALFORMED, List.of(new Problem("/" + name, notJson.getMessage())));
        }
    }

    @Doc(value = "Adds an object, or a file", takes = JsonNode.class, body = "multipart/form-data")
    @PostMapping("/objects")
    @ResponseStatus(HttpStatus.CREATED)
    JsonNode create(User caller, @PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        return tagged(created(objects(caller, name), request), response);
    }

    private static JsonNode created(DirectObjects objects, HttpServletRequest request) throws IOException {
        var form = WebUtils.getNativeRequest(request, MultipartHttpServletRequest.class);
        if (form == null) return objects.create(JsonBodies.json(request), ValueType.Spelling.EXACT);
        objects.requireMayCreate();
        MultipartFile file = file(form);
        ObjectNode values = Json.object();
        form.getParameterMap()
                .forEach((key, texts) -> values.set(
                        key,
                        objects.dataClass().writable(key).fromText(Json.of(texts.length == 1 ? texts[0] : texts))));
        return objects.upload(
                FileContent.uploaded(
                        requireNonNullElse(file.getOriginalFilename(), ""),
                        file.getContentType(),
                        Bytes.of(file.getSize(), file::getInputStream)),
                values);
    }

    private static MultipartFile file(MultipartHttpServletRequest form) {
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

    @Doc(
            value = "Imports a CSV or xlsx file, all rows or none",
            body = {"text/csv", "application/octet-stream", "multipart/form-data"},
            queried = ImportHints.class)
    @PostMapping("/import")
    Map<String, Long> importRows(User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        DirectObjects objects = objects(caller, name);
        ImportHints hints = hints(request);
        try (Upload file = upload(objects, request)) {
            return Map.of("imported", SheetImport.from(file, objects, hints, (_, _) -> {}));
        }
    }

    @Doc(
            value = "Says how a file would be read, and imports nothing",
            body = {"text/csv", "application/octet-stream", "multipart/form-data"},
            queried = ImportHints.class)
    @PostMapping("/import/preview")
    ImportPreview preview(User caller, @PathVariable String name, HttpServletRequest request) throws IOException {
        DirectObjects objects = objects(caller, name);
        ImportHints hints = hints(request);
        try (Upload file = upload(objects, request)) {
            return SheetImport.preview(file, objects, hints);
        }
    }

    private static ImportHints hints(HttpServletRequest request) {
        ObjectNode hints = JsonBodies.query(request);
        JsonBodies.encoding(request).ifPresent(encoding -> hints.put("encoding", encoding));
        if (hints.path("footer").stringValue("").matches("\\d{1,9}"))
            hints.put("footer", hints.get("footer").asInt());
        if (hints.path("ignore").isString()) hints.set("ignore", Json.array().add(hints.get("ignore")));
        if (hints.path("columns").isString())
            hints.set("columns", Json.parse(hints.get("columns").stringValue()));
        return Shapes.read(ImportHints.class, hints);
    }

    private static Upload upload(DirectObjects objects, HttpServletRequest request) throws IOException {
        SheetImport.requirePossible(objects);
        if (request.getContentLengthLong() > (long) Upload.MAX_MB << 20) throw Upload.tooLarge();
        var form = WebUtils.getNativeRequest(request, MultipartHttpServletRequest.class);
        try (InputStream content =
                form == null ? request.getInputStream() : file(form).getInputStream()) {
            return new Upload(content);
        }
    }

    @Doc(value = "A class's objects as CSV, which imports again unchanged", answer = "text/csv")
    @GetMapping("/export")
    void export(User caller, @PathVariable String name, HttpServletResponse response) throws IOException {
        DirectObjects objects = objects(caller, name);
        Bytes csv = BufferedDownload.of(out -> CsvExport.to(out, objects));
        JsonBodies.asDownload(name + ".csv", response);
        JsonBodies.send(200, "text/csv;charset=UTF-8", csv, response);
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
