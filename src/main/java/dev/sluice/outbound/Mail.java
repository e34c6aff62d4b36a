package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.ThisInstallation;
import dev.sluice.server.Settings;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import jakarta.mail.internet.MimeUtility;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;
import org.eclipse.angus.mail.smtp.SMTPTransport;
import org.eclipse.angus.mail.util.MailConnectException;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mail.javamail.MimeMessageHelper;
import org.springframework.stereotype.Service;

/** Sends email, through the SMTP server that the operator has set or through a mail account's. */
@Service
public class Mail {
    /** Names each mailbox that a message has come from, so that none answers its own mail. */
    public static final String LOOP_HEADER = "X-Loop";

    /** In a failure's details: the addresses that the server would not take. */
    public static final String REFUSED_RECIPIENTS = "refusedRecipients";

    /** @param name what an error calls its settings */
    public record Sender(String name, String address, MailLogin login) {}

    /**
     * @param answers whether it goes to someone because they wrote, which their own program should not answer
     * @param mailboxes those whose mail has led to it
     */
    public record Cause(boolean answers, List<String> mailboxes) {
        public static final Cause NONE = new Cause(false, List.of());
    }

    private final Settings settings;
    private final ThisInstallation installation;

    Mail(Settings settings, ThisInstallation installation) {
        this.settings = settings;
        this.installation = installation;
    }

    /** Then nothing is sent, from any account. */
    public boolean isOff() {
        return !installation.profile().outgoingMail();
    }

    public boolean isSetUp() {
        return settings.smtpUrl() != null;
    }

    /** From the server's own account. */
    public void send(Email email, Cause cause, Runnable atLastMoment) {
        URI url = settings.smtpUrl();
        if (url == null)
            throw Failure.configuration(
                    "This server has no mail account of its own. Choose one in account, or set SLUICE_SMTP_URL and SLUICE_MAIL_FROM.");
        var at = Authority.of(url);
        boolean tls = url.getScheme().equals("smtps");
        var server = new MailServer(
                MailServer.Protocol.SMTP,
                new Authority(null, at.host(), at.port() >= 0 ? at.port() : tls ? 465 : 587),
                tls);
        String[] account = requireNonNullElse(at.userInfo(), "").split(":", 2);
        // A password never crosses a network in the clear.
        var login = account.length == 2
                ? new MailLogin(server, account[0], account[1], false, !at.isLoopback())
                : new MailLogin(server, null, "", false, false);
        try {
            send(email, new Sender("SLUICE_SMTP_URL", requireNonNull(settings.mailFrom()), login), cause, atLastMoment);
        } catch (MailLogin.Refused refused) {
            throw Failure.configuration("The email was not sent (SLUICE_SMTP_URL): " + refused.getMessage());
        }
    }

    /** @param atLastMoment runs before the line that ends the message. Without that line, a server drops all that it has got */
    public void send(Email email, Sender sender, Cause cause, Runnable atLastMoment) {
        email.check();
        if (isOff())
            throw new Failure(
                    Failure.UNAVAILABLE, "The email was not sent, as outgoing mail has just been turned off.");
        Session session = sender.login().session();
        // Bounces go to the account, whatever the message says that it is from.
        session.getProperties()
                .setProperty(
                        "mail.smtp.from", MailAddresses.one(sender.address()).getAddress());
        // In the middle of a message, QUIT gets no answer.
        session.getProperties().setProperty("mail.smtp.quitwait", "false");
        try (Transport transport = new SMTPTransport(session, null) {
            @Override
            protected void finishData() throws IOException, MessagingException {
                atLastMoment.run();
                super.finishData();
            }
        }) {
            MimeMessage message = message(session, email, sender, cause);
            sender.login().connect(transport);
            transport.sendMessage(message, message.getAllRecipients());
        } catch (SendFailedException e) {
            String words =
                    "The mail server refused the email: " + sender.login().words(e);
            List<String> refused = Stream.ofNullable(e.getInvalidAddresses())
                    .flatMap(Stream::of)
                    .map(Object::toString)
                    .toList();
            throw new Failure(new Failure.Info(
                            Failure.VALIDATION,
                            words,
                            null,
                            refused.isEmpty() ? null : Json.object().set(REFUSED_RECIPIENTS, Json.of(refused)),
                            null))
                    .retryable(isPutOff(e));
        } catch (MessagingException e) {
            throw Failure.configuration("The email was not sent (%s): %s"
                            .formatted(sender.name(), sender.login().words(e)))
                    .retryable(e instanceof MailConnectException);
        }
    }

    /** Signs in, and sends nothing. */
    public void test(MailLogin login) {
        try (Transport transport = login.session().getTransport("smtp")) {
            login.connect(transport);
        } catch (MessagingException e) {
            throw Failure.configuration("%s can't be used for sending: %s".formatted(login.server(), login.words(e)));
        }
    }

    private static MimeMessage message(Session session, Email email, Sender sender, Cause cause)
            throws MessagingException {
        var message = new MimeMessage(session);
        var parts =
                new MimeMessageHelper(message, !email.attachments().isEmpty() || email.html() != null, UTF_8.name());
        parts.setFrom(MailAddresses.one(requireNonNullElse(email.from(), sender.address())));
        message.setRecipients(MimeMessage.RecipientType.TO, addresses(email.to()));
        message.setRecipients(MimeMessage.RecipientType.CC, addresses(email.cc()));
        message.setRecipients(MimeMessage.RecipientType.BCC, addresses(email.bcc()));
        message.setReplyTo(addresses(email.replyTo()));
        parts.setSubject(email.subject().replaceAll("\\p{Cntrl}+", " "));
        if (email.html() == null) parts.setText(email.text());
        else parts.setText(email.text(), email.html());
        for (Email.Attachment file : email.attachments())
            parts.addAttachment(file.name(), new ByteArrayResource(file.content()), file.mimeType());
        if (!email.references().isEmpty()) {
            message.setHeader("In-Reply-To", email.references().getLast());
            message.setHeader(
                    "References", MimeUtility.fold("References: ".length(), String.join(" ", email.references())));
        }
        // RFC 3834, and what Exchange goes by in its place.
        if (cause.answers()) {
            message.setHeader("Auto-Submitted", "auto-replied");
            message.setHeader("X-Auto-Response-Suppress", "OOF, AutoReply");
        }
        String own = MailAddresses.bare(sender.address());
        for (String mailbox : Stream.concat(Stream.of(own), cause.mailboxes().stream())
                .distinct()
                .toList()) message.addHeader(LOOP_HEADER, mailbox);
        message.saveChanges();
        // After saveChanges, whose own id would have this machine's name and user in it.
        message.setHeader(
                "Message-ID",
                "<%s%s%s>".formatted(UUID.randomUUID(), Email.ID_MARK, own.substring(own.lastIndexOf('@'))));
        return message;
    }

    private static InternetAddress[] addresses(List<String> all) {
        return all.stream().map(MailAddresses::one).toArray(InternetAddress[]::new);
    }

    /**
     * Whether the refusal is temporary: a 4xx for the message or, as with greylisting, for a recipient. Nothing is sent unless all recipients
     * are accepted.
     */
    private static boolean isPutOff(Exception e) {
        return switch (e) {
            case SMTPSendFailedException refused -> refused.getReturnCode() / 100 == 4;
            case SMTPAddressFailedException refused -> refused.getReturnCode() / 100 == 4;
            default ->
                e instanceof MessagingException outer
                        && outer.getNextException() != null
                        && isPutOff(outer.getNextException());
        };
    }
}
