package dev.sluice.run;

import dev.sluice.flow.Event;
import dev.sluice.flow.RunMode;
import dev.sluice.flow.TerminationReason;
import dev.sluice.model.Budget;
import dev.sluice.policy.BudgetNotices;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.RunObserver;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/**
 * Has the admins told when an agent of a published flow stops on its own budget, whether or not its run fails. Whoever tries a draft or
 * rehearses sees that for themself.
 */
@Component
record AgentBudgetWatcher(BudgetNotices notices) implements RunObserver {
    @Override
    public Optional<RunListener> watch(Run run, RunInput start) {
        // An incognito run leaves no trace, and a worker's parent goes on without it.
        if (run.version() == null
                || !(start.origin().mode() instanceof RunMode.Durable)
                || start.origin().work() != null) return Optional.empty();
        UUID flow = start.context().version().flowId();
        return Optional.of(
                new Listener(new ConcurrentHashMap<>(), () -> notices.reportAgent(flow, run.flow(), run.id())));
    }

    /** @param budgets those of the agents at work, by their paths. A monthly budget stops an agent for the same reason as its own does */
    private record Listener(Map<String, Budget> budgets, Runnable report) implements RunListener {
        @Override
        public void restored(Entry event) {
            if (event.is(Event.AgentFinished.class)) budgets.remove(event.path());
            else noteBudget(event);
        }

        @Override
        public void committed(EntryBatch batch) {
            for (Entry event : batch.events()) {
                noteBudget(event);
                if (event.is(Event.AgentFinished.class) && hasSpentItsOwn(event)) report.run();
            }
        }

        private void noteBudget(Entry event) {
            if (!event.is(Event.AgentStarted.class)) return;
            JsonNode limits = event.outcome(Event.AgentStarted.class).limits();
            JsonNode tokens = limits.path("maxTotalTokens");
            JsonNode cost = limits.path("maxCost");
            if (tokens.isNumber() || cost.isNumber())
                budgets.put(
                        event.path(),
                        new Budget(
                                tokens.isNumber() ? (Long) tokens.longValue() : null,
                                cost.isNumber() ? cost.decimalValue() : null));
        }

        private boolean hasSpentItsOwn(Entry event) {
            Budget own = budgets.remove(event.path());
            if (own == null) return false;
            Event.AgentFinished agent = event.outcome(Event.AgentFinished.class);
            return agent.terminationReason().equals(TerminationReason.TIER_LIMIT.toString())
                    && own.after(agent.usage()).isSpent();
        }
    }
}
