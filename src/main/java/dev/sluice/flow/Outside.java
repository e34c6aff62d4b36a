package dev.sluice.flow;

import dev.sluice.data.Reads;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.Turn;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import java.util.Set;

/**
 * The gates that a call may use.
 *
 * @param reads for files' content, which is too large to pass through a step
 * @param liveText reaches those who are watching the run
 */
public record Outside(
        ModelGate models,
        Network network,
        Mail mail,
        Scripts scripts,
        Reads reads,
        Snapshot snapshot,
        TextListener liveText) {
    /** Refuses a model that may not be used here, and charges each reply to the month's budgets. */
    @FunctionalInterface
    public interface ModelGate {
        Reply reply(Turn turn, TextListener listener) throws InterruptedException;
    }

    /** The names in scope as they are at one moment, without their going into the journal. */
    @FunctionalInterface
    public interface Snapshot {
        Values of(Set<String> names);
    }
}
