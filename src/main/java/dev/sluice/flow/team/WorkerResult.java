package dev.sluice.flow.team;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.model.Usage;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The result of a worker. This is a stored format: add to it, and change nothing.
 *
 * @param answer its agent's last text
 * @param result what its action returned, if anything
 * @param unsaved set if it made changes that nothing saved
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record WorkerResult(
        UUID run,
        String status,
        @Nullable String terminationReason,
        @Nullable String answer,
        @Nullable JsonNode result,
        @Nullable String error,
        Usage usage,
        @Nullable String unsaved) {
    /** The results as a model gets them. Each has an equal share of {@code room} characters, so that a long one doesn't push out the rest. */
    public static ArrayNode forModel(List<WorkerResult> results, int room) {
        int share = Math.max(100, room / results.size() * 3 / 4);
        ArrayNode told = Json.array();
        for (WorkerResult worker : results) {
            ObjectNode one = told.addObject().put("task", told.size()).put("status", worker.status);
            boolean hasBoth = worker.answer != null && worker.result != null;
            Stream.of("answer", "result", "error", "unsaved").forEach(part -> {
                JsonNode value = Json.of(worker).path(part);
                String text = Json.spliced(value);
                int most = hasBoth ? share / 2 : share;
                if (!value.isMissingNode())
                    one.set(part, text.length() <= most ? value : Json.of(Texts.head(text, most) + " [Cut off.]"));
            });
            if (worker.terminationReason != null && !worker.terminationReason.equals("completed"))
                one.put("stoppedBy", worker.terminationReason);
        }
        return told;
    }
}
