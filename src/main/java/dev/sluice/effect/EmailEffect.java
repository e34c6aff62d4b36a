package dev.sluice.effect;

import dev.sluice.connect.MailAccounts;
import dev.sluice.flow.trigger.MailOrigin;
import dev.sluice.outbound.Email;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.MailAddresses;
import dev.sluice.value.Json;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An email. Its answer is false if it was not sent: outgoing mail is off, or it would go on with a loop.
 *
 * @param account a mail account, or null for the server's own
 */
public record EmailEffect(Email email, @Nullable String account) implements BuiltInEffect<Boolean> {
    @Override
    public String name() {
        return "email";
    }

    @Override
    public JsonNode describe() {
        ObjectNode all = Json.object().set("to", Json.of(email.to()));
        if (!email.cc().isEmpty()) all.set("cc", Json.of(email.cc()));
        if (!email.bcc().isEmpty()) all.set("bcc", Json.of(email.bcc()));
        if (account != null) all.put("account", account);
        if (email.from() != null) all.put("from", email.from());
        if (!email.replyTo().isEmpty()) all.set("replyTo", Json.of(email.replyTo()));
        if (!email.references().isEmpty())
            all.put("inReplyTo", email.references().getLast());
        all.put("subject", EffectDescriptions.text(email.subject())).put("body", EffectDescriptions.text(email.text()));
        if (email.html() != null) all.put("html", EffectDescriptions.text(email.html()));
        return all.set(
                "attachments",
                Json.of(email.attachments().stream().map(Email.Attachment::name).toList()));
    }

    @Override
    public boolean marksItself() {
        return true;
    }

    /** A wrong address fails a rehearsal as it would a real run. */
    @Override
    public Boolean standIn() {
        email.check();
        return true;
    }

    @Override
    public Boolean perform(ServerContext server) throws InterruptedException {
        email.check();
        if (server.service(Mail.class).isOff()) return false;
        Optional<MailOrigin> received = MailOrigin.of(server.origin());
        Optional<String> answered = received.flatMap(mail -> email.recipients().stream()
                .map(address -> MailOrigin.hashOf(MailAddresses.bare(address)))
                .filter(mail.senders()::contains)
                .findFirst());
        if (answered.isPresent()
                && !server.service(ReplyLoops.class).admitReply(received.orElseThrow(), answered.get())) return false;
        var cause = new Mail.Cause(
                answered.isPresent() || !email.references().isEmpty(),
                received.map(MailOrigin::mailbox).stream().toList());
        if (account == null) server.service(Mail.class).send(email, cause, server::markSent);
        else server.service(MailAccounts.class).send(account, email, cause, server::markSent);
        return true;
    }
}
