package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * What one tool call adds to what an agent has read. A conversation's trace keeps it, so this is a stored format.
 *
 * @param isPage links in its result may be followed
 * @param wrote it ran after outside text had been read, and may have stored its input somewhere
 * @param approved the values of its targets, if a person approved it
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record CallReading(
        Reading result,
        @JsonProperty("page") boolean isPage,
        boolean wrote,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> approved) {
    public static final CallReading NOTHING = new CallReading(Reading.NOTHING, false, false, List.of());

    public CallReading {
        requireNonNull(result);
        approved = List.copyOf(requireNonNullElse(approved, List.of()));
    }
}
