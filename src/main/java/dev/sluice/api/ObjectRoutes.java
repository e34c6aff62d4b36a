package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.ValueType;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

@RestController
@RequestMapping("/api/v1/classes/{name}/objects")
class ObjectRoutes {
    private final DataGate data;
    private final Catalog catalog;

    ObjectRoutes(DataGate data, Catalog catalog) {
        this.data = data;
        this.catalog = catalog;
    }

    private DirectObjects objects(User caller, String name) {
        return data.directly(caller, catalog.library().schema(), name);
    }

    @GetMapping
    Page<JsonNode> list(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request) {
        Paging paging = Paging.of(request);
        return objects(caller, name)
                .list(inQuery("filter", request), inQuery("sort", request), paging.after(), paging.limit());
    }

    private static JsonNode inQuery(String name, HttpServletRequest request) {
        try {
            return Json.parse(requireNonNullElse(request.getParameter(name), "[]"));
        } catch (Failure notJson) {
            throw new Failure(Failure.MALFORMED, List.of(new Problem("/" + name, notJson.getMessage())));
        }
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    JsonNode create(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        return objects(caller, name).create(Bodies.json(request), ValueType.Spelling.EXACT);
    }

    @GetMapping("/{id}")
    JsonNode get(@AuthenticationPrincipal User caller, @PathVariable String name, @PathVariable String id) {
        return objects(caller, name).get(id);
    }

    @PatchMapping("/{id}")
    JsonNode update(
            @AuthenticationPrincipal User caller,
            @PathVariable String name,
            @PathVariable String id,
            HttpServletRequest request)
            throws IOException {
        return objects(caller, name).update(id, Bodies.json(request));
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@AuthenticationPrincipal User caller, @PathVariable String name, @PathVariable String id) {
        objects(caller, name).delete(id);
    }
}
