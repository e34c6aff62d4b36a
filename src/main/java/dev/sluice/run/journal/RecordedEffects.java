package dev.sluice.run.journal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one step got from outside its run, which is all that a replay needs to do it again. This is a stored format.
 *
 * @param now what the clock first told it. Each further reading is a microsecond later
 * @param turns where other branches went on in the middle of it: for each part but the last, the {@code seq} that was next
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RecordedEffects(
        @Nullable Instant now,
        @Nullable Long activeMs,
        @Nullable List<Integer> turns,
        @Nullable List<Exchange> exchanges) {
    public static final RecordedEffects NONE = new RecordedEffects(null, null, null, null);

    public List<Exchange> all() {
        return requireNonNullElse(exchanges, List.of());
    }
}
