package dev.sluice.flow.approval;

import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;

/** How whoever starts a run raises or lowers the approvals on its own flow's tools. Rules and approval nodes are not affected. */
public record ApprovalRange(
        @Help("Raises the approval of every action, flow and save that an agent calls.") @Default("none")
        Approval atLeast,

        @Help("Lowers each tool's approval, for those whose allowance lets them.") @Default("person")
        Approval atMost) {
    public static final ApprovalRange AS_BUILT = new ApprovalRange(Approval.NONE, Approval.PERSON);

    public boolean lowers() {
        return atMost.isBelow(Approval.PERSON);
    }
}
