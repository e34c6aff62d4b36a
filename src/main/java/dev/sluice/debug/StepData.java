package dev.sluice.debug;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What one step of a run was given and what it did. Large values are cut, and credentials are hidden.
 *
 * @param paths those of all the times that its node ran, up to a thousand
 * @param hasNames false where the next three can't be worked out, as when its flow has been deleted
 * @param given the names that it uses, as they were when it began
 * @param others the other names that it could have used
 * @param changed the variables and data sources that it changed, as they were when it ended
 * @param saved its changes to stored objects
 * @param leftOut how many more requests and saved objects there are
 */
public record StepData(
        String action,
        String node,
        String path,
        List<String> paths,
        String status,
        String remark,
        @Nullable String error,
        boolean hasNames,
        Map<String, JsonNode> given,
        Map<String, JsonNode> others,
        Map<String, JsonNode> changed,
        List<StepRequest> requests,
        List<JsonNode> saved,
        int leftOut) {
    public StepData {
        requests = requireNonNullElse(requests, List.of());
        saved = requireNonNullElse(saved, List.of());
    }
}
