package dev.sluice.nodes.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.access.ConnectionRef;
import dev.sluice.access.OfMail;
import dev.sluice.data.text.PageText;
import dev.sluice.effect.EmailEffect;
import dev.sluice.effect.ReplyLoops;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.Scope;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.trigger.MailOrigin;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.outbound.Email;
import dev.sluice.outbound.MailAddresses;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.HtmlUtils;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "sendEmail",
        icon = "mail",
        group = "Call and wait",
        order = 5,
        help = "Sends an email, or a reply in a thread.")
record SendEmail(
        @Help("An address, several with commas between, or a list. Text from a binding counts as one address.")
        Binding<JsonNode> to,

        Binding<String> subject,

        @Help("Plain text. Left out, it is made from the HTML.") @Nullable
        Prompt body,

        @Help("A data source of a file class. Every file in it is attached.") @OfFiles @Nullable
        DataSourceRef attachments,

        @Help("The mail account that sends it. Left out, it is the server's own.") @OfMail @Nullable
        ConnectionRef account,

        @Help("The messageId of the message that it answers, which keeps it in that thread.") @Nullable
        Binding<String> inReplyTo,

        @Heading("More addresses") @Nullable Binding<JsonNode> cc,
        @Nullable Binding<JsonNode> bcc,

        @Help("Left out, it is the account's address. The mail server may refuse another.") @Nullable
        Binding<JsonNode> from,

        @Help("Where answers should go.") @Nullable Binding<JsonNode> replyTo,

        @Heading("HTML") @Help("The message with markup. What a binding gives is escaped, so it stays text.") @Nullable
        Prompt html)
        implements NodeType, Checked, MovesValues {

    /** This is a stored format. */
    private record Resolved(
            List<String> to,
            String subject,
            String body,
            List<TrackedObject> files,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            More more) {}

    private record More(
            List<String> cc,
            List<String> bcc,
            @Nullable String from,
            List<String> replyTo,
            @Nullable String html,
            List<String> references) {
        static final More NONE = new More(List.of(), List.of(), null, List.of(), null, List.of());
    }

    @Override
    public String run(Frame frame) {
        Resolved mail = frame.step("mail", Resolved.class, scope -> resolve(scope, frame.origin()));
        Email.requireRoom(mail.files().stream()
                .mapToLong(file -> file.object().path("size").longValue())
                .sum());
        boolean isSent = frame.call("send", Boolean.class, context -> {
            List<Email.Attachment> files = mail.files().stream()
                    .map(tracked -> tracked.content(
                            frame.context()
                                    .classOf(requireNonNull(attachments).name())
                                    .orElseThrow(),
                            context.reads()))
                    .map(file -> new Email.Attachment(file.name(), file.mimeType(), file.bytes()))
                    .toList();
            More more = requireNonNullElse(mail.more(), More.NONE);
            return context.perform(new EmailEffect(
                    new Email(
                            mail.to(),
                            more.cc(),
                            more.bcc(),
                            more.from(),
                            more.replyTo(),
                            mail.subject(),
                            mail.body(),
                            more.html(),
                            more.references(),
                            files),
                    account == null ? null : account.name()));
        });
        if (isSent) return "sent";
        String why = frame.step(
                "why",
                String.class,
                scope -> scope.lacks(ServerFeature.OUTGOING_MAIL)
                        .orElse("Its recipient has answered the last %d at once, so it is taken for a program."
                                .formatted(ReplyLoops.MAX_ROUNDS)));
        frame.log("loop", new Event.Warning("The email was not sent. " + why));
        return "not sent";
    }

    private Resolved resolve(Scope scope, RunOrigin origin) {
        List<String> recipients = addresses(to, scope);
        String title = scope.resolve(subject);
        String markup = html == null ? null : scope.splice(html.text(), SendEmail::escaped);
        List<String> sender = addresses(from, scope);
        if (sender.size() > 1) throw Failure.validation("An email can be from only one address.");
        var more = new More(
                addresses(cc, scope),
                addresses(bcc, scope),
                sender.isEmpty() ? null : sender.getFirst(),
                addresses(replyTo, scope),
                markup,
                references(scope, origin));
        return new Resolved(
                recipients,
                title,
                body != null ? scope.resolve(body.text()) : PageText.ofMail(requireNonNull(markup)),
                attachments == null
                        ? List.of()
                        : scope.source(attachments.name()).all(),
                more.equals(More.NONE) ? null : more);
    }

    /** Inside a tag, a space would end an attribute that has no quotes. Between tags, a line break should show. */
    private static String escaped(String before, JsonNode value) {
        String text = HtmlUtils.htmlEscape(Json.spliced(value), "UTF-8");
        return before.lastIndexOf('<') > before.lastIndexOf('>')
                ? text.replaceAll("\\s", "&#32;")
                : text.replaceAll("\\R", "<br>\n");
    }

    /** A reply to the message that started the run names all of its thread. */
    private List<String> references(Scope scope, RunOrigin origin) {
        String given = requireNonNullElse(scope.resolveIfSet(inReplyTo), "");
        if (given.isBlank()) return List.of();
        String id = Email.messageId(given);
        return MailOrigin.of(origin)
                .map(MailOrigin::thread)
                .filter(thread -> thread.getLast().equals(id))
                .orElse(List.of(id));
    }

    /** Only the builder's own commas separate addresses, so that a caller's text can't add a recipient. */
    private static List<String> addresses(@Nullable Binding<JsonNode> given, Scope scope) {
        if (given == null) return List.of();
        if (!given.template().isString() || Template.of(given.toString()).isOneBinding())
            return HttpFields.texts(scope.resolve(given))
                    .filter(address -> !address.isBlank())
                    .toList();
        return MailAddresses.split(scope.splice(given, (_, value) -> {
            if (Json.spliced(value).matches("(?s).*[,;<>\"].*"))
                throw Failure.validation("%s can't be part of an address.".formatted(Json.quoted(value)));
            return Json.spliced(value);
        }));
    }

    @Override
    public void check(Check check) {
        if (body == null && html == null) check.problem(this, "body", "Give a body, HTML or both.");
    }

    @Override
    public String summary() {
        return "to " + to;
    }

    /** Answers go to from and replyTo, and quote the message. */
    @Override
    public void describe(DataFlow flow) {
        Stream.of(to, cc, bcc, from, replyTo).filter(Objects::nonNull).forEach(flow::sendsTo);
    }
}
