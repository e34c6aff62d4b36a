package dev.sluice.policy;

import dev.sluice.access.Users;
import org.springframework.stereotype.Component;

/** The services that limit and guard a run, apart from its own flow's settings. */
@Component
public record Policy(
        Users users,
        Rules rules,
        Allowances allowances,
        Spending spending,
        ApprovalStore approvals,
        InstructionProposals instructions) {}
