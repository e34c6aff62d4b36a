package dev.sluice.flow.approval;

import java.util.List;
import java.util.UUID;

/**
 * The limits on a run that come from outside its own flow.
 *
 * @param allowHighRisk the tools that its trigger lets run with nobody to ask
 * @param via the flows of the runs that started it, whose models and budgets bind it too
 * @param anyone whether its trigger runs every caller as the same account, and so can't tell them apart
 */
public record RunPolicy(ApprovalRange approvals, List<String> allowHighRisk, List<UUID> via, boolean anyone) {
    public static final RunPolicy NONE = new RunPolicy(ApprovalRange.AS_BUILT, List.of(), List.of(), false);

    public RunPolicy with(ApprovalRange range) {
        return new RunPolicy(range, allowHighRisk, via, anyone);
    }

    /** For a run that is started from these flows. */
    public RunPolicy handedOn(List<UUID> flows) {
        return new RunPolicy(approvals, allowHighRisk, flows, anyone);
    }

    public RunPolicy allowingNoHighRisk() {
        return new RunPolicy(approvals, List.of(), via, anyone);
    }

    public RunPolicy forAnyone() {
        return new RunPolicy(approvals, allowHighRisk, via, true);
    }
}
