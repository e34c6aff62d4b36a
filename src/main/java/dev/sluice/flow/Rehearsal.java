package dev.sluice.flow;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.access.User;
import dev.sluice.data.Change;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The mode of a run whose writes are staged, and whose effects are held back unless they only read.
 *
 * @param by who started it, and is asked where its caller would be
 * @param seed for a fork, the run whose ids it goes on with
 * @param baseline staged from the start and not its own: what its parent had staged, or what takes back the run that it redoes
 * @param batch set if it is a row of that batch, or was started by one
 * @param hasPins whether it, or a run that it comes from, was started with pins
 */
public record Rehearsal(
        UUID by,
        @Nullable UUID seed,
        @JsonProperty("backdrop") List<Change> baseline,
        @JsonProperty("swaps") List<ModelOverride> overrides,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID batch,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hasPins)
        implements RunMode {
    public static Rehearsal by(User user) {
        return new Rehearsal(user.id(), null, List.of(), List.of(), null, false);
    }

    public Rehearsal inBatch(UUID id) {
        return new Rehearsal(by, seed, baseline, overrides, id, hasPins);
    }

    public Rehearsal against(List<Change> changes) {
        return new Rehearsal(by, seed, changes, overrides, batch, hasPins);
    }

    public Rehearsal withPins(boolean has) {
        return new Rehearsal(by, seed, baseline, overrides, batch, has);
    }

    /** For a run that this one starts. */
    public Rehearsal handedOn(List<Change> staged) {
        return new Rehearsal(
                by,
                null,
                staged,
                overrides.stream().filter(override -> override.agent() == null).toList(),
                batch,
                hasPins);
    }
}
