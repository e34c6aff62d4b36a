package dev.sluice.data.text;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.strikethrough.StrikethroughExtension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.TextNode;
import org.springframework.web.util.HtmlUtils;

/**
 * Markdown, with places for texts that are to stay text whatever they have in them.
 *
 * @param source has the {@link #place} of each of the texts
 */
public record Markdown(String source, List<String> texts) {
    private static final Pattern PLACE = Pattern.compile("\uE000(\\d{1,6})\uE001");
    private static final List<Extension> EXTENSIONS =
            List.of(TablesExtension.create(), StrikethroughExtension.create());

    /** In characters for private use, which mean nothing to Markdown. */
    public static String place(int text) {
        return "\uE000" + text + "\uE001";
    }

    /** For Markdown from outside, which could otherwise move one of the texts into a link. */
    public static String withoutPlaces(String source) {
        return source.replace("\uE000", "");
    }

    long length() {
        return source.length() + texts.stream().mapToLong(String::length).sum();
    }

    /** HTML in it is text, and a picture is its description, so nothing in the page runs or is fetched. */
    Document html() {
        String html = HtmlRenderer.builder()
                .extensions(EXTENSIONS)
                .escapeHtml(true)
                .softbreak("<br>")
                .build()
                .render(Parser.builder().extensions(EXTENSIONS).build().parse(source));
        Set<Integer> used = new HashSet<>();
        Document page = Jsoup.parse(PLACE.matcher(html).replaceAll(place -> {
            int at = Integer.parseInt(place.group(1));
            // A binding that is Markdown could otherwise repeat a long text without end.
            return at < texts.size() && used.add(at)
                    ? Matcher.quoteReplacement(
                            HtmlUtils.htmlEscape(texts.get(at), "UTF-8").replaceAll("\\R", "<br>"))
                    : "";
        }));
        page.select("img").forEach(picture -> picture.replaceWith(new TextNode(picture.attr("alt"))));
        page.select("a[href]").stream()
                .filter(link -> !link.attr("href").matches("(?is)(https?|mailto):.*"))
                .forEach(link -> link.removeAttr("href"));
        return page;
    }
}
