package dev.sluice.testing;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import jakarta.mail.internet.MimeMessage;
import java.util.List;

/** The SMTP server, on loopback, that the application sends to. */
public final class Mailbox {
    private static final GreenMail SERVER =
            new GreenMail(new ServerSetup(0, "127.0.0.1", ServerSetup.PROTOCOL_SMTP).dynamicPort());

    static {
        SERVER.start();
        SERVER.setUser("sluice@sender.example", "sluice", "p@ss");
    }

    private Mailbox() {}

    static String url() {
        return "smtp://sluice:p%40ss@127.0.0.1:" + SERVER.getSmtp().getPort();
    }

    public static List<MimeMessage> at(String domain) {
        return SERVER.findReceivedMessages(user -> user.getEmail().endsWith(domain), _ -> true)
                .toList();
    }
}
