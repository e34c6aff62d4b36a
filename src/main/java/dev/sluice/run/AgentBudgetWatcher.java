package dev.sluice.run;

import dev.sluice.flow.ErrorCause;
import dev.sluice.flow.Event;
import dev.sluice.flow.RunMode;
import dev.sluice.policy.BudgetNotices;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.RunObserver;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Has the admins told when a published flow's run fails on an agent's own budget. Whoever tries a draft or rehearses sees that for themself. */
@Component
record AgentBudgetWatcher(BudgetNotices notices) implements RunObserver {
    @Override
    public Optional<RunListener> watch(Run run, RunInput start) {
        // An incognito run leaves no trace, and a worker's parent goes on without it.
        if (run.version() == null
                || !(start.origin().mode() instanceof RunMode.Durable)
                || start.origin().work() != null) return Optional.empty();
        UUID flow = start.context().version().flowId();
        return Optional.of(batch -> {
            if (batch.events().stream().anyMatch(AgentBudgetWatcher::endsOnItsBudget))
                notices.reportAgent(flow, run.flow(), run.id());
        });
    }

    private static boolean endsOnItsBudget(Entry entry) {
        return entry.is(Event.RunFinished.class)
                && Optional.ofNullable(entry.outcome(Event.RunFinished.class).error())
                        .flatMap(ErrorCause::of)
                        .filter(ErrorCause.AGENT_BUDGET::equals)
                        .isPresent();
    }
}
