package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.external.DatabaseSettings;
import dev.sluice.data.external.ExternalDatabases;
import dev.sluice.data.external.TableInfo;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.ShapeWriter;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A team's own databases. */
@RestController
@RequestMapping("/api/v1/databases")
record DatabaseRoutes(ExternalDatabases databases, Catalog catalog) {
    record ChosenTables(
            @Help("Their names, with the schema and a dot in front where several have the same.")
            List<String> tables) {}

    @Doc("The connected databases that you may make classes on")
    @GetMapping
    Page<ExternalDatabases.Listed> list(User caller, Paging paging) {
        return paging.slice(databases.list(caller));
    }

    @Doc("One connected database, without its password")
    @GetMapping("/{name}")
    ExternalDatabases.Listed get(User caller, @PathVariable String name) {
        return databases.get(caller, name);
    }

    @Doc("Connects a database, or changes the one of that name. Settings that it refuses are not saved")
    @PutMapping("/{name}")
    ExternalDatabases.Status put(User caller, @PathVariable String name, @Body DatabaseSettings settings) {
        return databases.put(caller, name, settings);
    }

    @Doc("Tries these settings, and saves nothing")
    @PostMapping("/{name}/test")
    ExternalDatabases.Status test(User caller, @PathVariable String name, @Body DatabaseSettings settings) {
        return databases.test(caller, name, settings);
    }

    @Doc("Disconnects a database. Nothing in it changes, and its classes stay")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String name) {
        databases.delete(caller, name);
    }

    @Doc("A database's tables and views, with their columns, keys and comments")
    @GetMapping("/{name}/tables")
    Page<TableInfo> tables(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(databases.tables(caller, name));
    }

    @Doc("A bundle with a class for each of these tables, to review and apply. It saves nothing")
    @PostMapping("/{name}/classes")
    JsonNode classes(User caller, @PathVariable String name, @Body ChosenTables chosen) {
        ObjectNode bundle = Json.object().put("format", Bundle.FORMAT);
        databases
                .classes(caller, name, chosen.tables(), catalog.snapshot().schema())
                .forEach(objectClass -> bundle.withArrayProperty("classes").add(ShapeWriter.write(objectClass)));
        return bundle;
    }
}
