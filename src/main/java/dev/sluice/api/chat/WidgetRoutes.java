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

/** The widget's script, and the page that shows a shared conversation in it. */
@RestController
class WidgetRoutes {
    private final byte[] script = new ClassPathResource("embed/chat.js").getContentAsByteArray();
    private final String tag = DigestUtils.sha256Hex(script).substring(0, 16);
    private final SharedConversations shares;

    WidgetRoutes(SharedConversations shares) throws IOException {
        this.shares = shares;
    }

    /**
     * The script's URL has no version, so it is cached only briefly. The ETag is weak, as Tomcat doesn't compress a response with a strong
     * one.
     */
    @Doc(value = "The script that defines <sluice-chat>", answer = "text/javascript", key = Doc.Key.NONE)
    @GetMapping("/embed/chat.js")
    void script(WebRequest request, HttpServletResponse response) throws IOException {
        response.setHeader("Cache-Control", "public, max-age=300");
        response.setHeader("Cross-Origin-Resource-Policy", "cross-origin");
        if (!request.checkNotModified("W/\"" + tag + "\""))
            JsonBodies.send(200, "text/javascript;charset=UTF-8", script, response);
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
