package dev.sluice.api.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.api.JsonBodies;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.SharedConversations;
import dev.sluice.words.Languages;
import dev.sluice.words.VisitorWords;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.commons.codec.digest.DigestUtils;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.util.HtmlUtils;

/** The scripts that other sites embed, and the page that shows a shared conversation in the widget. */
@RestController
class WidgetRoutes {
    private record Script(byte[] source, String tag) {
        static Script at(String path) throws IOException {
            byte[] source = new ClassPathResource(path).getContentAsByteArray();
            return new Script(source, DigestUtils.sha256Hex(source).substring(0, 16));
        }

        /** Its URL has no version, so it is cached only briefly. The ETag is weak, as Tomcat doesn't compress a response with a strong one. */
        void send(WebRequest request, HttpServletResponse response) throws IOException {
            response.setHeader("Cache-Control", "public, max-age=300");
            response.setHeader("Cross-Origin-Resource-Policy", "cross-origin");
            if (!request.checkNotModified("W/\"" + tag + "\""))
                JsonBodies.send(200, "text/javascript;charset=UTF-8", source, response);
        }
    }

    private final Script chat = Script.at("embed/chat.js");
    private final Script form = Script.at("embed/form.js");
    private final SharedConversations shares;

    WidgetRoutes(SharedConversations shares) throws IOException {
        this.shares = shares;
    }

    @Doc(value = "The script that defines <sluice-chat>", answer = "text/javascript", key = Doc.Key.NONE)
    @GetMapping("/embed/chat.js")
    void script(WebRequest request, HttpServletResponse response) throws IOException {
        chat.send(request, response);
    }

    @Doc(
            value = "The script that gives each embedded form's frame its height",
            answer = "text/javascript",
            key = Doc.Key.NONE)
    @GetMapping("/embed/form.js")
    void formScript(WebRequest request, HttpServletResponse response) throws IOException {
        form.send(request, response);
    }

    @Doc(value = "A shared conversation, as a page", answer = "text/html", key = Doc.Key.NONE)
    @GetMapping("/shared/{token}")
    void shared(@PathVariable String token, WebRequest request, HttpServletResponse response) throws IOException {
        VisitorWords words = VisitorWords.of("chat", Languages.accepted(request.getHeader("Accept-Language")));
        response.addHeader("Vary", "Accept-Language");
        String page = """
            <!doctype html>
            <html lang="%s">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta name="robots" content="noindex">
            <title>%s</title>
            <style>html { color-scheme: light dark } body { margin: 0 } sluice-chat { height: 100dvh }</style>
            <script src="../embed/chat.js" defer></script>
            <main><sluice-chat shared="%s" plain></sluice-chat></main>
            """.formatted(
                        words.language(), HtmlUtils.htmlEscape(words.get("sharedTitle")), HtmlUtils.htmlEscape(token));
        JsonBodies.send(shares.exists(token) ? 200 : 404, "text/html;charset=UTF-8", page.getBytes(UTF_8), response);
    }
}
