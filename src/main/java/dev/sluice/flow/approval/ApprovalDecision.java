package dev.sluice.flow.approval;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The answer to an approval question.
 *
 * @param by null where nobody answered, and then the comment says why
 * @param values set if the approver changed any: the new ones by name or, for changes to data, by each row's id and then by name
 */
public record ApprovalDecision(
        boolean approved,
        @Nullable String by,
        @Nullable String comment,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable JsonNode values) {
    private static final String UNANSWERED = "unanswered";

    public ApprovalDecision {
        values = values == null || values.isEmpty() ? null : values;
    }

    public ApprovalDecision(boolean approved, @Nullable String by, @Nullable String comment) {
        this(approved, by, comment, null);
    }

    public static ApprovalDecision unanswered(String why) {
        return new ApprovalDecision(false, null, why);
    }

    /** @param message the question's message, which the failure quotes as the reason for asking */
    public void require(String message) {
        if (approved) return;
        String words = Stream.of(
                        by == null ? "It was not approved." : "It was denied.",
                        requireNonNullElse(comment, ""),
                        message.isEmpty() ? "" : "(%s)".formatted(message))
                .filter(part -> !part.isBlank())
                .collect(joining(" "));
        throw new Failure(new Failure.Info(
                Failure.DENIED, words, null, by == null ? Json.object().put(UNANSWERED, true) : null, null));
    }

    /** Whether someone has said no, which is not so if nobody could be asked or nobody answered. */
    public static boolean isDenial(Failure.Info error) {
        return error.code().equals(Failure.DENIED) && !Json.of(error.details()).has(UNANSWERED);
    }
}
