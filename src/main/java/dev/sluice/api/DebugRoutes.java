package dev.sluice.api;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.debug.Continuations;
import dev.sluice.debug.StepData;
import dev.sluice.debug.StepPins;
import dev.sluice.debug.StepRuns;
import dev.sluice.debug.Steps;
import dev.sluice.flow.StepPin;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Shapes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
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

/** The data of a run's steps, pins, and going on from a step. */
@RestController
@RequestMapping("/api/v1")
record DebugRoutes(Steps steps, StepPins pins, StepRuns stepRuns, Continuations continuations) {
    private static final String PIN = "/flows/{flow}/pins/{action}/{node}";

    record NewPin(
            @Help("By variable or data source, what it holds after the step. With any, the step isn't run.")
            Map<String, JsonNode> values,

            @Help("In place of values: the id of a run in which the step gave them.") @Nullable
            String fromRun,

            @Help("With fromRun, which of several times that the step ran.") @Nullable
            String path,

            @Help("What a call that is held back is answered with, by its kind, such as http, or by its MCP tool.")
            Map<String, JsonNode> answers) {}

    @Doc(
            value = "What one step was given, what it changed, and its requests with their answers",
            queried = Steps.Wanted.class)
    @GetMapping("/runs/{run}/step")
    StepData step(User caller, @PathVariable UUID run, HttpServletRequest request) {
        Steps.Wanted wanted = Shapes.read(Steps.Wanted.class, JsonBodies.query(request));
        return steps.find(caller, run, wanted)
                .orElseThrow(() -> Failure.notFound(
                        "finished step", requireNonNull(wanted.path() == null ? wanted.node() : wanted.path())));
    }

    @Doc(
            value = "Rehearses the draft from one step, with the earlier steps of this run and your pins",
            gives = Run.class,
            headers = RunRoutes.ASYNC)
    @PostMapping("/runs/{run}/from-step")
    void fromStep(
            User caller,
            @PathVariable UUID run,
            @Body StepRuns.Wanted wanted,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        RunRoutes.answer(stepRuns.start(caller, run, wanted), request, response);
    }

    @Doc(
            value = "Continues a failed run from its failed step, once, as a new run",
            gives = Run.class,
            query =
                    "force: true goes on although the failed call may have taken effect, or what it read under its key may have changed",
            headers = RunRoutes.ASYNC)
    @PostMapping("/runs/{run}/continue")
    void continueRun(User caller, @PathVariable UUID run, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        RunRoutes.answer(continuations.start(caller, run, JsonBodies.flag("force", false, request)), request, response);
    }

    @Doc("Your pins on a flow's draft")
    @GetMapping("/flows/{flow}/pins")
    Page<StepPins.Listed> pins(User caller, @PathVariable String flow, Paging paging) {
        return paging.slice(pins.list(caller, flow));
    }

    @Doc("Pins a step's result, or the answers to its held-back calls, for your own runs from a step")
    @PutMapping(PIN)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void pin(
            User caller,
            @PathVariable String flow,
            @PathVariable String action,
            @PathVariable String node,
            @Body NewPin pin) {
        String from = pin.fromRun();
        if (from == null) pins.put(caller, flow, action, node, new StepPin(pin.values(), pin.answers()), null);
        else if (!pin.values().isEmpty()) throw Failure.validation("Give either values or fromRun.");
        else
            steps.pin(
                    caller,
                    ValueType.id(from).orElseThrow(() -> Failure.notFound("run", from)),
                    flow,
                    action,
                    node,
                    pin.path(),
                    pin.answers());
    }

    @Doc("Removes a pin")
    @DeleteMapping(PIN)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void unpin(User caller, @PathVariable String flow, @PathVariable String action, @PathVariable String node) {
        pins.delete(caller, flow, action, node);
    }
}
