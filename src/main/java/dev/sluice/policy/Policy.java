package dev.sluice.policy;

import dev.sluice.access.Users;
import org.springframework.stereotype.Component;

/** All that a run answers to, besides its flow. */
@Component
public record Policy(
        Users users,
        Rules rules,
        Allowances allowances,
        Spending spending,
        ApprovalStore approvals,
        InstructionProposals instructions) {}
