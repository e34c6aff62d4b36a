package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.EnvValues;
import dev.sluice.value.Page;
import dev.sluice.value.shape.Help;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** The installation's own values, which flows and models read as {@code $env.NAME}. */
@RestController
@RequestMapping("/api/v1/env")
record EnvRoutes(EnvValues values) {
    record NewEnvValue(
            @Help("Text, a number, true or false, a list or an object. It is no secret: every builder can read it.")
            JsonNode value) {}

    @Doc("The installation's own values")
    @GetMapping
    Page<EnvValues.Listed> list(User caller, Paging paging) {
        return paging.slice(values.list(caller));
    }

    @Doc("One of the installation's own values")
    @GetMapping("/{name}")
    EnvValues.Listed get(User caller, @PathVariable String name) {
        return values.get(caller, name);
    }

    @Doc("Sets a value for the runs that start from now on")
    @PutMapping("/{name}")
    EnvValues.Listed put(User caller, @PathVariable String name, @Body NewEnvValue given) {
        return values.put(caller, name, given.value());
    }

    @Doc("Deletes a value that no published flow or model reads")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String name) {
        values.delete(caller, name);
    }
}
