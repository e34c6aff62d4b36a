package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.Examples;
import dev.sluice.catalog.publish.NewAgent;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.model.AvailableModels;
import dev.sluice.model.Model;
import dev.sluice.model.Models;
import dev.sluice.model.Reply;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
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

/** What is published: bundles, and the models and classes in them. */
@RestController
@RequestMapping("/api/v1")
record BundleRoutes(
        Publisher publisher,
        Exports exports,
        Models models,
        AvailableModels available,
        Examples examples,
        Catalog catalog) {
    static final String DRY_RUN = "dryRun: true changes nothing, and gives the plan. A refusal has that too, as plan";
    static final String PLAN =
            "plan: The planId of an earlier answer. Unless the plan is still that one, this is refused with 409";

    @Doc(
            value = "Publishes a bundle, all or nothing",
            takes = Bundle.class,
            query = {
                "publish: false saves its flows as drafts whatever their problems, and changes nothing that is live",
                "keepLive: true, with publish=false, leaves out its changes to live models and classes instead of refusing them",
                "keepModels: true replaces no model that is there, unless the bundle's project brought it",
                "drop: true lets stored values go, and the tests that a flow's list lacks",
                FlowRoutes.FORCE,
                "createAccounts: true makes the service accounts that its triggers run as, if they are missing",
                DRY_RUN,
                PLAN
            })
    @PostMapping("/apply")
    ApplyResult apply(User caller, HttpServletRequest request) throws IOException {
        Bytes body = JsonBodies.body(request, Bundle.MAX_MB);
        // Publishing takes about this much more, which is best known before the bundle is read.
        Memory.take(2 * body.size());
        JsonNode bundle = JsonBodies.parse(body, request);
        Memory.give(2 * body.size());
        var options = new Publisher.Options(
                JsonBodies.flag("publish", true, request),
                Publisher.Drop.allIf(JsonBodies.flag("drop", false, request)),
                JsonBodies.flag("force", false, request),
                JsonBodies.flag("keepLive", false, request),
                JsonBodies.flag("createAccounts", false, request),
                JsonBodies.flag("dryRun", false, request),
                request.getParameter("plan"));
        return RefusedPlan.unlessRefused(
                JsonBodies.flag("keepModels", false, request)
                        ? publisher.tryToApplyKeepingModels(caller, bundle, options)
                        : publisher.tryToApply(caller, bundle, options));
    }

    @Doc("Publishes a flow with one Agent node and a chat trigger, ready to talk to")
    @PostMapping("/agents")
    @ResponseStatus(HttpStatus.CREATED)
    ApplyResult addAgent(User caller, @Body NewAgent agent) {
        return publisher.addAgent(caller, agent);
    }

    @Doc(
            value =
                    "The published bundle, as far as you may open it. The header Sluice-Unpublished-Flows counts the flows that it lacks",
            gives = Bundle.class,
            query = {
                "drafts: true gives every flow as its draft, also those that have never been published",
                "project: Only this project's flows, with the models and classes that they use"
            })
    @GetMapping("/export")
    void export(User caller, HttpServletRequest request, HttpServletResponse response) throws IOException {
        boolean drafts = JsonBodies.flag("drafts", false, request);
        String project = request.getParameter("project");
        JsonNode bundle = exports.of(caller, project, drafts);
        if (!drafts)
            response.setIntHeader(
                    "Sluice-Unpublished-Flows",
                    exports.unpublished(caller, project).size());
        JsonBodies.sendReadable(bundle, response);
    }

    @Doc("The examples")
    @GetMapping("/examples")
    Page<Examples.Example> examples(Paging paging) {
        return paging.slice(examples.list());
    }

    @Doc("Adds an example, with its objects")
    @PostMapping("/examples/{name}")
    @ResponseStatus(HttpStatus.CREATED)
    void addExample(User caller, @PathVariable String name) {
        examples.add(caller, name);
    }

    private Model withValues(User caller, Model written) {
        caller.requireAdmin("try a model");
        return written.in(catalog.snapshot().env());
    }

    @Doc("Asks a model for a greeting")
    @PostMapping("/models/test")
    JsonNode testModel(User caller, @Body Model model) throws InterruptedException {
        Reply reply = models.test(caller, withValues(caller, model), Optional.empty());
        return Json.object()
                .put("text", reply.text())
                .put("contextWindow", reply.window())
                .set("usage", Json.of(reply.usage()))
                .removeNulls();
    }

    @Doc("Lists the models that a provider has")
    @PostMapping("/models/available")
    Page<AvailableModels.AvailableModel> availableModels(User caller, @Body Model at) throws InterruptedException {
        return new Page<>(available.list(caller, withValues(caller, at), Optional.empty()), null);
    }

    @Doc("The models, also those that belong to the installation and so are in no export")
    @GetMapping("/models")
    Page<JsonNode> listModels(User caller, Paging paging) {
        if (!caller.builds()) throw Failure.permission("Only a builder may list the models.");
        return paging.slice(catalog.snapshot().models().values().stream()
                .map(ShapeWriter::write)
                .toList());
    }

    @Doc(
            value =
                    "Connects or changes a model. It belongs to the installation unless its ownedByInstallation is false",
            takes = Model.class,
            query = FlowRoutes.FORCE)
    @PutMapping("/models/{name}")
    ApplyResult putModel(User caller, @PathVariable String name, HttpServletRequest request) throws IOException {
        JsonNode given = JsonBodies.json(request);
        if (given instanceof ObjectNode settings) {
            settings.putIfAbsent("name", Json.of(name));
            settings.putIfAbsent("ownedByInstallation", Json.of(true));
        }
        Model model = Shapes.read(Model.class, given);
        if (!model.name().equals(name)) throw Failure.validationAt("/name", "This must be the name in the address.");
        return publisher
                .saveModel(caller, model, JsonBodies.flag("force", false, request), _ -> true)
                .withApiAdvice();
    }

    @Doc("Deletes a model")
    @DeleteMapping("/models/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteModel(User caller, @PathVariable String name) {
        publisher.deleteModel(caller, name);
    }

    @Doc(value = "Deletes a class", query = "drop: true, if it has objects")
    @DeleteMapping("/classes/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteClass(User caller, @PathVariable String name, HttpServletRequest request) {
        publisher.deleteClass(caller, name, JsonBodies.flag("drop", false, request));
    }
}
