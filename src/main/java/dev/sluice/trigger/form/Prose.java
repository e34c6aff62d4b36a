package dev.sluice.trigger.form;

import static dev.sluice.trigger.form.FormPage.element;

import java.util.List;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.strikethrough.StrikethroughExtension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.jsoup.nodes.Element;

/** Markdown as HTML. A model may have written it from what it has read, so it can neither run nor load anything. */
final class Prose {
    private static final List<Extension> EXTENSIONS =
            List.of(TablesExtension.create(), StrikethroughExtension.create());
    private static final Parser PARSER = Parser.builder().extensions(EXTENSIONS).build();
    private static final HtmlRenderer RENDERER = HtmlRenderer.builder()
            .extensions(EXTENSIONS)
            .escapeHtml(true)
            .sanitizeUrls(true)
            .softbreak("<br>")
            .build();
    private static final int MAX_LENGTH = 100_000;

    private Prose() {}

    static Element of(String markdown) {
        if (markdown.length() > MAX_LENGTH) return element("div", "plain", markdown);
        Element prose = element("div", "prose", "").html(RENDERER.render(PARSER.parse(markdown)));
        prose.select("img")
                .forEach(image -> image.replaceWith(
                        element("a", "", image.attr("alt").isBlank() ? image.attr("src") : image.attr("alt"))
                                .attr("href", image.attr("src"))));
        for (Element link : prose.select("a")) {
            if (link.attr("href").matches("(?is)(https?|mailto|tel):.*"))
                link.attr("target", "_blank").attr("rel", "noopener noreferrer nofollow");
            else link.unwrap();
        }
        // The page has the first three levels.
        prose.select("h1, h2, h3").forEach(heading -> heading.tagName("p").addClass("heading"));
        prose.select("pre, table").attr("tabindex", "0");
        return prose;
    }
}
