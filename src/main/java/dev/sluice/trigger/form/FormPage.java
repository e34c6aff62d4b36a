package dev.sluice.trigger.form;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.FileContent;
import dev.sluice.trigger.hook.SentBody;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.words.VisitorWords;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.jsoup.nodes.DataNode;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.DocumentType;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;

/**
 * A whole page for someone who may have no account. It has its styles and its script in it, so it takes one request.
 *
 * @param framedBy the sites that may embed it
 * @param refresh the address at which it should be looked at again, while its run is under way
 */
public record FormPage(
        int status,
        VisitorWords words,
        String title,
        List<Element> parts,
        List<String> framedBy,
        @Nullable String refresh) {
    private static final String STYLES = resource("embed/form-styles.css");
    private static final String SCRIPT = resource("embed/form-page.js");
    private static final String HASHES = "style-src %s; script-src %s".formatted(hash(STYLES), hash(SCRIPT));

    private static String resource(String path) {
        try {
            return new ClassPathResource(path).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String source) {
        return "'sha256-%s'".formatted(Base64.getEncoder().encodeToString(DigestUtils.sha256(source)));
    }

    static Element element(String tag, String classes, String text) {
        Element element = new Element(tag).text(text);
        return classes.isEmpty() ? element : element.attr("class", classes);
    }

    /** @param tone done, waiting or failed */
    static Element outcome(String tone, String heading, String text) {
        Element outcome = new Element("section").id("outcome").attr("data-state", tone);
        outcome.appendChild(element("h2", "", heading).attr("tabindex", "-1"));
        return text.isEmpty() ? outcome : outcome.appendChild(element("p", "", text));
    }

    /** For a request that is refused as a whole. It tells no more than its code does, as the reader may be anyone. */
    public static FormPage refusing(int status, Failure failure, VisitorWords words, List<String> framedBy) {
        String text = switch (failure.code()) {
            case Failure.NOT_FOUND, Failure.GONE -> words.get("errorGone");
            case Failure.UNAUTHENTICATED -> words.get("errorSignIn");
            case Failure.PERMISSION -> words.get("errorNotAllowed");
            case Failure.BUSY -> words.get("errorBusy");
            case Failure.TOO_LARGE ->
                words.get("errorTooLarge", Map.of("file", FileContent.MAX_MB, "all", SentBody.MAX_MB_WITH_FILES));
            case Failure.MALFORMED, Failure.VALIDATION -> words.get("errorUnreadable");
            default -> words.get("errorUnavailable");
        };
        return new FormPage(
                status,
                words,
                words.get("errorTitle"),
                List.of(element("p", "", text).id("refusal")),
                framedBy,
                null);
    }

    /** What a person sees who opens a callback's address. Its button sends the request, with the same query. */
    public static FormPage confirming(VisitorWords words, JsonNode query) {
        Element answers = new Element("dl");
        query.forEachEntry((name, value) -> answers.appendChild(element("dt", "", Texts.label(name)))
                .appendChild(element("dd", "", Json.spliced(value))));
        Element form = new Element("form").attr("method", "post");
        if (!query.isEmpty()) form.appendChild(answers);
        form.appendChild(element("button", "", words.get("confirm")));
        return new FormPage(200, words, words.get("confirmTitle"), List.of(form), List.of(), null);
    }

    public static FormPage confirmed(int status, VisitorWords words, boolean already) {
        return new FormPage(
                status,
                words,
                already ? words.get("confirmedAlready") : words.get("confirmed"),
                List.of(),
                List.of(),
                null);
    }

    /** Only its own script runs, and nothing on it can load or send anything elsewhere. */
    public String policy() {
        return "default-src 'none'; %s; connect-src 'self'; form-action 'self'; base-uri 'none'; img-src data:; frame-ancestors %s"
                .formatted(HASHES, framedBy.isEmpty() ? "'none'" : String.join(" ", framedBy));
    }

    public String html() {
        Document page = Document.createShell("");
        page.outputSettings().prettyPrint(false);
        page.prependChild(new DocumentType("html", "", ""));
        page.expectFirst("html").attr("lang", words.language());
        Element head = page.head();
        head.appendElement("meta").attr("charset", "utf-8");
        head.appendElement("meta").attr("name", "viewport").attr("content", "width=device-width, initial-scale=1");
        head.appendElement("meta").attr("name", "robots").attr("content", "noindex");
        head.appendElement("link").attr("rel", "icon").attr("href", "data:,");
        head.appendElement("title").text(title);
        head.appendElement("style").appendChild(new DataNode(STYLES));
        if (refresh != null)
            head.appendElement("noscript")
                    .appendElement("meta")
                    .attr("http-equiv", "refresh")
                    .attr("content", "5; url=" + refresh);
        page.body().appendElement("main").appendChild(element("h1", "", title)).appendChildren(parts);
        page.body().appendElement("script").appendChild(new DataNode(SCRIPT));
        return page.outerHtml();
    }
}
