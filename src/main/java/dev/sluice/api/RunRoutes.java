package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.BrowserTokens;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.debug.Steps;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.Overview;
import dev.sluice.run.log.RunFilter;
import dev.sluice.run.log.RunFollower;
import dev.sluice.run.log.RunUpdate;
import dev.sluice.run.log.Runs;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.ShapeWriter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

@RestController
@RequestMapping("/api/v1")
record RunRoutes(
        Runner runner, RunnableActions actions, Runs runs, Steps steps, TimeZones zones, BrowserTokens browserTokens) {
    static final String ASYNC = "Prefer: respond-async answers 202 at once";

    record NewRun(
            @Default("{}") JsonNode params, @Default("{}") ApprovalRange approvals) {}

    @Doc(
            value = "Runs an action. 200 has the ended run, whatever its outcome, and 202 one that goes on",
            takes = NewRun.class,
            gives = Run.class,
            streams = true,
            query = {
                "version: draft, for its editors",
                "rehearse: true stages its writes and holds back what it would send"
            },
            headers = {
                ASYNC,
                "Idempotency-Key: The same key from the same caller gives the same run, and is refused with another request"
            })
    @PostMapping("/flows/{flow}/actions/{action}/runs")
    void start(
            User caller,
            @PathVariable String flow,
            @PathVariable String action,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        boolean isDraft = isDraft(request);
        boolean isRehearsal = JsonBodies.flag("rehearse", false, request);

        FlowContext context = isRehearsal
                ? actions.toRehearse(caller, flow, action, isDraft)
                : isDraft ? actions.draft(caller, flow, action) : actions.published(caller, flow, action);
        NewRun wanted = JsonBodies.as(NewRun.class, request);
        JsonNode given = wanted.params();
        if (!given.isObject())
            throw Failure.validationAt("/params", "This must be an object, not %s.".formatted(Json.quoted(given)));
        var start = new RunInput(
                caller,
                context,
                actions.arguments(caller, context).read(given, ValueType.Spelling.EXACT, "/params"),
                actions.withApprovals(
                        RunOrigin.of("API").as(isRehearsal ? Rehearsal.by(caller) : null),
                        wanted.approvals(),
                        caller,
                        context));
        IdempotencyKey key = IdempotencyKey.forRequest(
                () -> List.of(context.version().flowId(), action, isDraft, ShapeWriter.write(wanted)),
                requireNonNullElse(request.getHeader("Idempotency-Key"), ""),
                caller.id(),
                isRehearsal);

        if (EventStream.isWanted(request)) {
            RunFollower follower = runs.startAndFollow(start, key, _ -> {});
            response.setHeader(JsonBodies.RUN_ID, follower.runId().toString());
            stream(follower, request, response);
        } else {
            answer(
                    isAsync(request) ? runner.startStored(start, key, _ -> {}) : runner.start(start, key),
                    request,
                    response);
        }
    }

    private void stream(RunFollower follower, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        try (follower) {
            var stream = new EventStream(response, browserTokens.validityCheck(request.getHeader("Authorization")));
            while (!follower.hasEnded())
                stream.send(follower.next().stream().map(RunUpdateJson::of).toList());
        }
    }

    private static boolean isAsync(HttpServletRequest request) {
        return requireNonNullElse(request.getHeader("Prefer"), "").contains("respond-async");
    }

    static void answer(RunHandle handle, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        Run run = isAsync(request) ? handle.run() : handle.result();
        response.setHeader(JsonBodies.RUN_ID, run.id().toString());
        if (!run.status().hasEnded()) response.setHeader("Location", "/api/v1/runs/" + run.id());
        JsonBodies.send(run.status().hasEnded() ? 200 : 202, run, response);
    }

    @Doc(value = "The runs that you may see, the newest first", queried = RunFilter.class)
    @GetMapping("/runs")
    Page<Run> list(User caller, Paging paging, HttpServletRequest request) {
        return runs.list(caller, RunFilter.of(request::getParameter), paging.after(), paging.limit());
    }

    @Doc(
            value = "Runs, termination reasons and usage over a period",
            queried = RunFilter.class,
            query = "timeZone: Where days begin. Left out, it is yours")
    @GetMapping("/overview")
    Overview overview(User caller, HttpServletRequest request) {
        return runs.overview(
                caller,
                RunFilter.of(request::getParameter),
                Optional.ofNullable(request.getParameter("timeZone"))
                        .map(Texts::zone)
                        .orElseGet(() -> zones.of(caller)));
    }

    @Doc("What an action's names last held in a run")
    @GetMapping("/runs/{run}/values")
    Map<String, JsonNode> values(User caller, @PathVariable UUID run) {
        return runs.values(caller, run);
    }

    @Doc("One run")
    @GetMapping("/runs/{run}")
    Run get(User caller, @PathVariable UUID run) {
        return runs.get(caller, run);
    }

    @Doc(
            value = "A run's events, as a list or as a stream that ends with the run",
            gives = Page.class,
            streams = true,
            headers = "Last-Event-ID: The seq of the last event that you have")
    @GetMapping("/runs/{run}/events")
    void events(
            User caller,
            @PathVariable UUID run,
            Paging paging,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {

        int limit = paging.limit();
        int after = Page.position(Optional.ofNullable(request.getHeader("Last-Event-ID"))
                .filter(id -> !id.isEmpty())
                .orElse(paging.after()));
        if (EventStream.isWanted(request)) stream(runs.follow(caller, run, after), request, response);
        else JsonBodies.send(200, withEffects(caller, run, runs.log(caller, run).page(after, limit)), response);
    }

    private Page<JsonNode> withEffects(User caller, UUID run, Page<RunUpdate.Logged> events) {
        Map<Integer, JsonNode> effects = steps.effectsIn(caller, run, events.items());
        return events.map(event -> RunUpdateJson.of(event)
                .asObject()
                .setAll(effects.getOrDefault(event.seq(), Json.object()).asObject()));
    }

    @Doc("Stops a run and the runs that it started")
    @PostMapping("/runs/{run}/cancel")
    Run cancel(User caller, @PathVariable UUID run) {
        return runs.cancel(caller, run);
    }

    static boolean isDraft(HttpServletRequest request) {
        JsonNode version = JsonBodies.query(request).get("version");
        if (version != null && !version.equals(Json.of("draft")))
            throw Failure.validation("version can only be draft. Without it, the published version runs.");
        return version != null;
    }
}
