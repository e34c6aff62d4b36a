package dev.sluice.flow.guard;

import java.util.List;
import java.util.UUID;

/**
 * What a run is held to, beyond its own flow.
 *
 * @param allowHighRisk the tools that its trigger lets run with nobody to ask
 * @param via the flows of the runs that started it, whose models and budgets bind it too
 * @param anyone its trigger takes all of its callers for one account
 */
public record Terms(ApprovalRange approvals, List<String> allowHighRisk, List<UUID> via, boolean anyone) {
    public static final Terms NONE = new Terms(ApprovalRange.AS_BUILT, List.of(), List.of(), false);

    public Terms with(ApprovalRange range) {
        return new Terms(range, allowHighRisk, via, anyone);
    }

    /** For a run that is started from these flows. */
    public Terms handedOn(List<UUID> flows) {
        return new Terms(approvals, allowHighRisk, flows, anyone);
    }

    public Terms allowingNoHighRisk() {
        return new Terms(approvals, List.of(), via, anyone);
    }

    public Terms forAnyone() {
        return new Terms(approvals, allowHighRisk, via, true);
    }
}
