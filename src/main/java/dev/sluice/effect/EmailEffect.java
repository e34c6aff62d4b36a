package dev.sluice.effect;

import dev.sluice.outbound.Mail;
import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** An email through the server's SMTP account. */
public record EmailEffect(List<String> to, String subject, String body, List<Mail.Attachment> attachments)
        implements BuiltInEffect<Boolean> {
    @Override
    public String name() {
        return "email";
    }

    @Override
    public JsonNode describe() {
        return Json.object()
                .set("to", Json.of(to))
                .put("subject", EffectDescriptions.text(subject))
                .put("body", EffectDescriptions.text(body))
                .set(
                        "attachments",
                        Json.of(attachments.stream().map(Mail.Attachment::name).toList()));
    }

    /** A wrong address fails a rehearsal as it would a real run. */
    @Override
    public Boolean standIn() {
        Mail.recipients(to);
        return true;
    }

    @Override
    public Boolean perform(ServerContext server) {
        server.service(Mail.class).send(to, subject, body, attachments);
        return true;
    }
}
