package dev.sluice.flow.approval;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.data.Change;
import dev.sluice.flow.provenance.UnvouchedValue;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a person is asked to approve.
 *
 * @param label a few words, which are all that mail and those who may not answer are told
 * @param tool null for an approval node
 * @param pinned what the builder has fixed of the call
 * @param approvers roles. With none, the caller decides
 * @param overwrites its changes are saved even if someone else has changed the same properties meanwhile
 * @param unvouched the values of its targets that nothing vouches for
 * @param editable what the approver may change: these properties of its changes if it has any, and otherwise these parts of its input
 * @param wording the message without what its bindings gave, for mail
 */
public record ApprovalQuestion(
        String label,
        String message,
        @Nullable String tool,
        JsonNode input,
        JsonNode pinned,
        List<Change> changes,
        List<String> approvers,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean overwrites,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<UnvouchedValue> unvouched,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<EditableValue> editable,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String wording) {
    public ApprovalQuestion {
        editable = requireNonNullElse(editable, List.of());
        unvouched = requireNonNullElse(unvouched, List.of());
    }

    public static final Duration DEFAULT_TIMEOUT = Duration.ofDays(7);
}
