package dev.sluice.nodes.web;

import static dev.sluice.testing.App.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.Mailbox;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import jakarta.mail.BodyPart;
import jakarta.mail.MessagingException;
import jakarta.mail.Multipart;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SendEmailTest {
    private final String domain = Documents.unique("customer") + ".example";

    private static TestFlow sending(String to) {
        return App.flow(
                "{params: [{name: 'text', type: 'string'}], nodes: [{id: 'm', type: 'sendEmail', to: '%s', subject: 'Re: {{ text }}', body: '{{ text }}'}]}",
                to);
    }

    @Test
    void textStaysTextInTheSubjectAndTheBody() throws MessagingException, IOException {
        sending("Åse <a@%1$s>, b@%1$s".formatted(domain))
                .result(Json.text(Map.of("text", "Blåbær\r\nBcc: c@" + domain + "\r\n.\r\nEnd")));
        assertThat(Mailbox.at(domain)).hasSize(2);
        MimeMessage mail = Mailbox.at(domain).getFirst();
        assertThat(mail.getSubject()).isEqualTo("Re: Blåbær Bcc: c@" + domain + " . End");
        assertThat(mail.getContent().toString()).contains("Blåbær\r\nBcc:", "End");
        assertThat(((jakarta.mail.internet.InternetAddress) mail.getAllRecipients()[0]).getPersonal())
                .isEqualTo("Åse");
    }

    @Test
    void aCallersTextCannotAddARecipient() {
        for (String to : List.of("{{ text }}", "a@%s, {{ text }}".formatted(domain))) {
            assertThat(sending(to).error(ADMIN, "{text: 'b@%1$s, c@%1$s'}".formatted(domain)))
                    .startsWith("validation:");
        }
        assertThat(Mailbox.at(domain)).isEmpty();
    }

    @Test
    void filesAreAttachedWhetherOrNotTheyAreSaved() throws MessagingException, IOException {
        App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [
                  {id: 'a', type: 'createFile', dataSource: 's', name: 'år.txt', content: 'saved'}, {id: 'p', type: 'persistObjects', dataSources: ['s']},
                  {id: 'b', type: 'createFile', dataSource: 's', name: 'b.json', content: '{{ [1] }}'},
                  {id: 'm', type: 'sendEmail', to: 'a@%s', subject: 'Files', body: 'Here.', attachments: 's'}]}""", App.objectClass("{file: true}"), domain).result();
        var parts = (Multipart) Mailbox.at(domain).getFirst().getContent();
        List<String> files = new ArrayList<>();
        for (int i = 1; i < parts.getCount(); i++) {
            BodyPart part = parts.getBodyPart(i);
            files.add(
                    part.getFileName() + ": " + new String(part.getInputStream().readAllBytes(), UTF_8));
        }
        assertThat(files).containsExactly("år.txt: saved", "b.json: [1]");
    }
}
