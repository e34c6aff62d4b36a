package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.api.openapi.Doc;
import dev.sluice.data.DataGate;
import dev.sluice.flow.Event;
import dev.sluice.run.journal.Run;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.server.Settings;
import dev.sluice.trigger.hook.HookAnswer;
import dev.sluice.trigger.hook.Hooks;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.Sizes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The endpoints of flows' HTTP triggers. */
@RestController
record HookRoutes(Hooks hooks, DataGate data, Settings settings) {
    private static final String PREFIX = "/hooks/";

    @Doc(value = "Each is in its own flow's description", listed = false)
    @RequestMapping(PREFIX + "*/**")
    void call(HttpServletRequest request, HttpServletResponse response) throws IOException, InterruptedException {
        switch (hooks.call(HookRequests.head(request, settings), mostMb -> JsonBodies.body(request, mostMb))) {
            case HookAnswer.Ready(String type, String body) ->
                JsonBodies.send(200, type, body.getBytes(UTF_8), response);
            case HookAnswer.FromRun(RunHandle handle) -> answer(handle, response);
        }
    }

    private void answer(RunHandle handle, HttpServletResponse response) throws IOException, InterruptedException {
        response.setHeader(JsonBodies.RUN_ID, handle.id().toString());
        RunHandle.Answer answer = handle.answer();
        Event.Responded early = answer.response();
        if (early != null) {
            Bytes body = body(early);
            early.headers().forEach(response::setHeader);
            JsonBodies.send(
                    early.status(),
                    requireNonNullElse(response.getContentType(), MediaType.TEXT_PLAIN_VALUE),
                    body,
                    response);
            return;
        }
        Run run = answer.run();
        Failure.Info thrown = run.error();
        if (thrown != null && thrown.status() != null) {
            ProblemResponses.send(thrown.status(), thrown.code(), thrown.message(), List.of(), response);
            return;
        }
        if (run.ranOutOfBudget()) {
            ProblemResponses.send(429, Failure.LIMIT, "The budget for models is used up.", List.of(), response);
            return;
        }
        switch (run.status()) {
            case SUCCEEDED -> JsonBodies.send(200, requireNonNull(run.result()), response);
            case QUEUED, RUNNING, WAITING ->
                JsonBodies.send(
                        202,
                        Json.object()
                                .put("id", run.id().toString())
                                .put("status", run.status().toString()),
                        response);
            // The cause is only for those who can read the run, and this caller may be anyone.
            default -> ProblemResponses.send(500, run.status().toString(), forAnyone(thrown), List.of(), response);
        }
    }

    private Bytes body(Event.Responded response) {
        // These two statuses have no body, whatever the flow gave.
        if (response.status() == 204 || response.status() == 304) return Bytes.of("");
        if (response.file() != null) return data.copyOfStaged(response.file());
        Memory.take(3 * Sizes.characters(response.body()));
        return Bytes.of(response.body());
    }

    /** A limit's message may quote the flow or its data, so only its kind is told. */
    private static String forAnyone(Failure.@Nullable Info error) {
        if (error == null || !error.code().equals(Failure.LIMIT)) return "The run did not succeed.";
        return error.message().contains(MemoryRefusal.IN_MESSAGES)
                ? "The run needed more memory than this server could give it."
                : "The run stopped at a limit. Its log says which.";
    }
}
