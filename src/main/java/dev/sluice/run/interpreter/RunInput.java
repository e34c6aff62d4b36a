package dev.sluice.run.interpreter;

import dev.sluice.access.User;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.variable.Arguments;
import java.util.Optional;

/** What a run is started with. */
public record RunInput(User account, FlowContext context, Arguments params, RunOrigin origin) {
    public Optional<String> whyCallerCannotBeAsked() {
        if (origin.work() != null) return Optional.of("It needs approval, and a worker asks nobody.");
        boolean isThere = origin.guest() == null ? !account.service() : origin.conversation() != null;
        return isThere ? Optional.empty() : Optional.of("It needs approval, and this run has nobody to ask.");
    }
}
