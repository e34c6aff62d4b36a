package dev.sluice.run.replay;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The parts of events that a replay compares: what a model or a person is told, and what a caller gets. This is a stored format. */
final class ComparedEvents {
    private ComparedEvents() {}

    static Optional<Exchange> of(Event event) {
        return Optional.ofNullable(
                switch (event) {
                    case Event.ModelRequested request -> {
                        ObjectNode told = Json.object().put("model", request.model());
                        if (request.briefing() != null)
                            told.setAll(Json.of(request.briefing()).asObject());
                        yield new Exchange(
                                "prompt", told.set("added", Json.of(requireNonNullElse(request.added(), List.of()))));
                    }
                    case Event.ToolFinished tool ->
                        new Exchange(
                                "tool",
                                Json.object()
                                        .put("name", tool.name())
                                        .set("output", tool.output())
                                        .put("error", tool.error()));
                    case Event.ApprovalRequested asked ->
                        new Exchange(
                                "approval",
                                Json.object()
                                        .put("name", asked.question().tool())
                                        .set("input", asked.question().input())
                                        .set(
                                                "approvers",
                                                Json.of(asked.question().approvers())));
                    case Event.Responded responded -> new Exchange("response", Json.of(responded));
                    default -> null;
                });
    }

    static JsonNode ending(Event.RunFinished finished) {
        Failure.Info error = finished.error();
        return Json.object()
                .put("status", finished.status())
                .set("result", Json.of(finished.result()))
                .put("error", error == null ? null : "%s (%s)".formatted(error.message(), error.code()));
    }
}
