package dev.sluice.trigger;

import dev.sluice.flow.Action;
import dev.sluice.flow.Flow;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import dev.sluice.value.Named;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** A trigger with its id, at its place in a flow. */
record LocatedTrigger(String id, String action, int position, Trigger trigger) {
    /** @param earlier for a draft, the published version */
    static List<LocatedTrigger> allIn(Flow flow, List<Flow> earlier) {
        Iterator<String> ids = TriggerIds.of(flow, earlier).iterator();
        List<LocatedTrigger> all = new ArrayList<>();
        for (Action action : flow.actions()) {
            for (int i = 0; i < action.triggers().size(); i++)
                all.add(new LocatedTrigger(
                        ids.next(), action.name(), i, action.triggers().get(i)));
        }
        return all;
    }

    boolean isSameAs(LocatedTrigger other) {
        return id.equals(other.id) && trigger.kind().equals(other.trigger.kind());
    }

    /** The trigger that an automation stands for. It may be among what can't be read of its flow. */
    static Optional<Trigger> of(AutomationsRecord row, Flow flow) {
        return Named.find(flow.actions(), row.getAction())
                .map(Action::triggers)
                .filter(triggers -> row.getPosition() >= 0 && row.getPosition() < triggers.size())
                .map(triggers -> triggers.get(row.getPosition()));
    }

    boolean isIn(AutomationsRecord row) {
        return row.getAction().equals(action) && row.getPosition() == position;
    }
}
