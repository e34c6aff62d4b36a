package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.data.sheet.ImportResult;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.data.sheet.SheetImport;
import dev.sluice.data.sheet.Upload;
import dev.sluice.server.BufferedDownload;
import dev.sluice.value.Json;
import dev.sluice.value.SchemaName;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartHttpServletRequest;
import org.springframework.web.util.WebUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Imports and exports of a class's objects. */
@RestController
@SchemaName("ObjectRoutes")
@RequestMapping("/api/v1/classes/{name}")
record SheetRoutes(DataGate data, Catalog catalog) {
    record ExportOptions(@Default("csv") SheetExport.Format format) {}

    private DirectObjects objects(User caller, String name) {
        return data.directly(caller, catalog.snapshot().schema(), name);
    }

    @Doc(
            value = "Imports a CSV or xlsx file, all rows or none",
            body = {"text/csv", "application/octet-stream", "multipart/form-data"},
            queried = ImportHints.class)
    @PostMapping("/import")
    ImportResult importRows(User caller, @PathVariable String name, HttpServletRequest request) throws IOException {
        DirectObjects objects = objects(caller, name);
        ImportHints hints = hints(request);
        try (Upload file = upload(objects, hints, request)) {
            return SheetImport.from(file, objects, hints, (_, _) -> {});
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
        try (Upload file = upload(objects, hints, request)) {
            return SheetImport.preview(file, objects, hints).withApiAdvice();
        }
    }

    private static ImportHints hints(HttpServletRequest request) {
        return hints(JsonBodies.query(request), request);
    }

    static ImportHints hints(ObjectNode hints, HttpServletRequest request) {
        JsonBodies.encoding(request).ifPresent(encoding -> hints.put("encoding", encoding));
        if (hints.path("footer").stringValue("").matches("\\d{1,9}"))
            hints.put("footer", hints.get("footer").asInt());
        if (hints.path("ignore").isString()) hints.set("ignore", Json.array().add(hints.get("ignore")));
        for (String name : List.of("columns", "matchBy"))
            if (hints.path(name).isString())
                hints.set(name, Json.parse(hints.get(name).stringValue()));
        return Shapes.read(ImportHints.class, hints);
    }

    private static Upload upload(DirectObjects objects, ImportHints hints, HttpServletRequest request)
            throws IOException {
        SheetImport.requirePossible(objects, hints);
        return upload(request);
    }

    static Upload upload(HttpServletRequest request) throws IOException {
        if (request.getContentLengthLong() > (long) Upload.MAX_MB << 20) throw Upload.tooLarge();
        var form = WebUtils.getNativeRequest(request, MultipartHttpServletRequest.class);
        try (InputStream content = form == null
                ? request.getInputStream()
                : ObjectRoutes.file(form).getInputStream()) {
            return new Upload(content);
        }
    }

    @Doc(
            value = "A class's objects as CSV, which imports again unchanged, or as a workbook",
            answer = "text/csv",
            query = {
                "format: csv, which is the default, or xlsx",
                "filter: A filter, as JSON",
                "sort: A sort, as JSON",
                "fullText: Words, or their starts, that searchable properties must have",
                "matchBy: For a reference, the unique property to name its object by, or id, as JSON"
            })
    @GetMapping("/export")
    void export(User caller, @PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        DirectObjects objects = objects(caller, name);
        JsonNode matchBy = ObjectRoutes.inQuery("matchBy", "{}", request);
        ImportHints hints = Shapes.read(ImportHints.class, Json.object().set("matchBy", matchBy));
        SheetExport.Format format = Shapes.read(
                        ExportOptions.class, JsonBodies.query(request).retain("format"))
                .format();
        Bytes file = BufferedDownload.of(
                out -> SheetExport.to(out, format, objects, ObjectRoutes.criteria(request), hints.matchBy()));
        JsonBodies.asDownload(name + "." + format, response);
        JsonBodies.send(200, format.mediaType, file, response);
    }
}
