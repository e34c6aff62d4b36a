package dev.sluice.nodes.web;

import static java.util.Objects.requireNonNull;

import dev.sluice.effect.EmailEffect;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.outbound.Mail;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "sendEmail",
        icon = "mail",
        group = "Call and wait",
        order = 5,
        help = "Sends a plain-text email through the server's SMTP account.")
record SendEmail(
        @Help("An address, several with commas between, or a list. Text from a binding counts as one address.")
        Binding<JsonNode> to,

        Binding<String> subject,
        Prompt body,

        @Help("A data source of a file class. Every file in it is attached.") @OfFiles @Nullable
        DataSourceRef attachments)
        implements NodeType, MovesValues {
    private record Resolved(List<String> to, String subject, String body, List<TrackedObject> files) {}

    @Override
    public String run(Frame frame) {
        Resolved mail = frame.step(
                "mail",
                Resolved.class,
                scope -> new Resolved(
                        recipients(scope),
                        scope.resolve(subject),
                        scope.resolve(body.text()),
                        attachments == null
                                ? List.of()
                                : scope.source(attachments.name()).all()));
        Mail.requireRoom(mail.files().stream()
                .mapToLong(file -> file.object().path("size").longValue())
                .sum());
        frame.call("send", Boolean.class, context -> {
            List<Mail.Attachment> files = mail.files().stream()
                    .map(tracked -> tracked.content(
                            frame.context()
                                    .classOf(requireNonNull(attachments).name())
                                    .orElseThrow(),
                            context.reads()))
                    .map(file -> new Mail.Attachment(file.name(), file.mimeType(), file.bytes()))
                    .toList();
            return context.perform(new EmailEffect(mail.to(), mail.subject(), mail.body(), files));
        });
        return "sent";
    }

    /** Only the builder's own commas separate addresses, so that a caller's text can't add a recipient. */
    private List<String> recipients(Scope scope) {
        if (!to.template().isString() || Template.of(to.toString()).isOneBinding())
            return HttpFields.texts(scope.resolve(to)).toList();
        return Mail.split(scope.splice(to, (_, value) -> {
            if (Json.spliced(value).matches("(?s).*[,;<>\"].*"))
                throw Failure.validation("%s can't be part of an address.".formatted(Json.quoted(value)));
            return Json.spliced(value);
        }));
    }

    @Override
    public String summary() {
        return "to " + to;
    }

    @Override
    public void describe(DataFlow flow) {
        flow.sendsTo(to);
    }
}
