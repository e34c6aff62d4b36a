package dev.sluice.flow;

import dev.sluice.data.Reads;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.Turn;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.Request;
import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/**
 * The gates that a call may use.
 *
 * @param reads for files' content, which is too large to pass through a step
 * @param liveText reaches those who are watching the run
 */
public record Outside(
        ModelGate models,
        WebGate network,
        MailGate mail,
        Scripts scripts,
        Reads reads,
        Snapshot snapshot,
        TextListener liveText) {
    /** Refuses a model that may not be used here, and charges each reply to the month's budgets. */
    @FunctionalInterface
    public interface ModelGate {
        Reply reply(Turn turn, TextListener listener) throws InterruptedException;
    }

    public interface WebGate {
        <T> T send(Request request, Network.Reading<T> reading) throws IOException, InterruptedException;
    }

    @FunctionalInterface
    public interface MailGate {
        void send(List<String> to, String subject, String body, List<Mail.Attachment> attachments);
    }

    /** The names in scope as they are at one moment, without their going into the journal. */
    @FunctionalInterface
    public interface Snapshot {
        Values of(Set<String> names);
    }
}
