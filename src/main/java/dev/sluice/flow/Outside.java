package dev.sluice.flow;

import dev.sluice.data.Reads;
import dev.sluice.model.Models;
import dev.sluice.model.TextListener;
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
        Models models,
        Network network,
        Mail mail,
        Scripts scripts,
        Reads reads,
        Snapshot snapshot,
        TextListener liveText) {
    /** The names in scope as they are at one moment, without their going into the journal. */
    @FunctionalInterface
    public interface Snapshot {
        Values of(Set<String> names);
    }
}
