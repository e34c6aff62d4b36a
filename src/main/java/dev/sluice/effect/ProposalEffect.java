package dev.sluice.effect;

import dev.sluice.flow.approval.GeneralRule;
import dev.sluice.policy.InstructionProposals;
import dev.sluice.policy.Rules;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeWriter;
import tools.jackson.databind.JsonNode;

/** What an agent proposes for people to accept. It is performed inside a write, and stored with that. */
public sealed interface ProposalEffect extends BuiltInEffect<Boolean> {
    /** Puts a rule for this flow before the admins. */
    record OfRule(GeneralRule rule, String reason) implements ProposalEffect {
        @Override
        public JsonNode describe() {
            return ShapeWriter.write(rule);
        }

        @Override
        public Boolean perform(ServerContext server) {
            server.origin().mode().requireMayStore("propose a rule");
            server.service(Rules.class)
                    .propose(server.sql(), server.runId(), server.flow().version(), rule, reason);
            return true;
        }
    }

    /** Puts other instructions for the agent at that node into the flow's draft. */
    record OfInstructions(String node, String present, String proposed, String reason) implements ProposalEffect {
        @Override
        public JsonNode describe() {
            return Json.object().put("instructions", proposed);
        }

        @Override
        public Boolean perform(ServerContext server) {
            server.origin().mode().requireMayStore("propose instructions");
            server.service(InstructionProposals.class)
                    .propose(server.sql(), server.flow(), node, server.runId(), present, proposed, reason);
            return true;
        }
    }

    @Override
    default String name() {
        return "proposal";
    }

    @Override
    default Boolean standIn() {
        return true;
    }
}
