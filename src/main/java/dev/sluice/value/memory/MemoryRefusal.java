package dev.sluice.value.memory;

import dev.sluice.value.Failure;

/**
 * Memory that work can't have. It is no {@link Failure} until it reaches a step, a route or a screen, so that code which explains failures of its
 * input never takes it for one.
 */
public final class MemoryRefusal extends RuntimeException {
    /** Every refusal to a run has these words, which is all that is left of it in the run's summary. */
    public static final String IN_MESSAGES = "MB of memory that this server";

    private static final long serialVersionUID = 1L;

    private final Failure failure;
    private final boolean isTooLarge;

    private MemoryRefusal(Failure failure, boolean isTooLarge) {
        super(failure.getMessage(), null, false, false);
        this.failure = failure;
        this.isTooLarge = isTooLarge;
    }

    static MemoryRefusal tooLarge(String owner, MemoryBudget budget) {
        return new MemoryRefusal(
                Failure.limit(
                        "This %s needs more than the %,d %s allows it. Work on less at a time, or give the server more heap (-Xmx)."
                                .formatted(owner, budget.mostForOne() >> 20, IN_MESSAGES)),
                true);
    }

    /** For a request that has done nothing yet. */
    static MemoryRefusal busy(MemoryBudget budget) {
        return new MemoryRefusal(budget.taken(), false);
    }

    static MemoryRefusal taken(String owner, MemoryBudget budget) {
        return new MemoryRefusal(
                Failure.limit("This %s could not go on, as other work has taken the %,d %s shares out."
                        .formatted(owner, budget.capacity() >> 20, IN_MESSAGES)),
                false);
    }

    /** Says what was too large, in a sentence before the message. Any other refusal stays as it is. */
    public MemoryRefusal causedBy(String cause) {
        return isTooLarge ? new MemoryRefusal(Failure.limit(cause + " " + getMessage()), true) : this;
    }

    /** Anything else is given as it is. */
    public static Throwable asFailure(Throwable thrown) {
        return thrown instanceof MemoryRefusal refusal ? refusal.failure : thrown;
    }

    public Failure failure() {
        return failure;
    }

    /** Whether the work would not fit even by itself. */
    public boolean isTooLarge() {
        return isTooLarge;
    }
}
