package dev.sluice.nodes.web;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.VisibleWhen;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** How the http node gets from one page of a list to the next. */
record HttpPaging(
        @Help(
                "link follows the Link header, or a link in the body. cursor sends next back. page and offset count up until a page is empty.")
        @Default("none")
        By by,

        @Help("A page's items, such as {{ $page.body.data }}. Left out, they are the body, or the only list in it.")
        @VisibleWhen(setting = "by", isNot = "none")
        @Nullable
        Binding<JsonNode> items,

        @Help("The next cursor or address, such as {{ $page.body.next }}. Null, false or empty text ends the list.")
        @VisibleWhen(
                setting = "by",
                is = {"link", "cursor"})
        @Nullable
        Binding<JsonNode> next,

        @Help(
                "What the API calls the cursor, the page or the offset. Left out, it is that word. Give it in the query to begin elsewhere than at page 1 or offset 0.")
        @VisibleWhen(
                setting = "by",
                is = {"cursor", "page", "offset"})
        @Nullable
        String param,

        @Help("Sends param in the body, where it can be a path such as variables.after.")
        @VisibleWhen(
                setting = "by",
                is = {"cursor", "page", "offset"})
        boolean inBody,

        @Help("Where the API says whether more follows, such as {{ $page.body.has_more }}.")
        @VisibleWhen(setting = "by", isNot = "none")
        @Nullable
        Binding<Boolean> more,

        @Help("It stops once it has this many items.")
        @VisibleWhen(setting = "by", isNot = "none")
        @Range(min = 1)
        @Nullable
        Binding<Integer> limit,

        @Help("A list of more pages throws limit, so that none is cut short unseen.")
        @VisibleWhen(setting = "by", isNot = "none")
        @Range(min = 1, max = 10_000)
        @Default("100")
        Binding<Integer> maxPages)
        implements Checked {
    private static final Pattern PATH = Pattern.compile("\\{\\{\\s*\\$page(\\??\\.\\w+|(\\?\\.)?\\[[^]]*])+\\s*}}");

    private static final Pattern MORE = Pattern.compile(
            "(?i)(@odata\\.)?next([-_]?page)?([-_]?(cursor|token|link|url|uri|RecordsUrl))?|has[-_]?(more|next([-_]?page)?)");

    /** The page that has just come: its status, headers and body. */
    static final String PAGE = "$page";

    enum By {
        NONE,
        LINK,
        CURSOR,
        PAGE,
        OFFSET;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    boolean isOn() {
        return by != By.NONE;
    }

    String paramName() {
        return requireNonNullElse(param, by.toString());
    }

    @Override
    public void check(Check check) {
        if (!isOn() && Stream.of(items, next, param, more, limit).anyMatch(Objects::nonNull))
            check.problem(this, "by", "Choose how the pages follow each other: link, cursor, page or offset.");
        if (by == By.CURSOR && next == null)
            check.problem(this, "next", "Say where a page has its cursor, such as {{ $page.body.next_cursor }}.");
        if (next != null && (by == By.PAGE || by == By.OFFSET))
            check.problem(next, "This is only for link and cursor. To end the count sooner, use more.");
        if ((by == By.PAGE || by == By.OFFSET)
                && items != null
                && !Template.expressionsIn(items.template()).allMatch(Expression.Path.class::isInstance))
            check.problem(
                    items,
                    "The count goes by a page's own items, so this must be a plain path, such as {{ $page.body.data }}. Filter them in a later node.");
        Stream.of(items, next, more)
                .filter(binding -> binding != null && !Binding.isIn(binding.template()))
                .forEach(binding -> check.problem(
                        binding, "This must be a binding that reads $page, such as {{ $page.body.data }}."));
    }

    /**
     * A misspelled path gives null, just as the last page does. So a list must not end at a first page that plainly goes on. An expression is
     * trusted, as it may have its reasons.
     */
    void requireNoSignOfMore(JsonNode page, String request) {
        if (next != null && !PATH.matcher(next.toString()).matches()) return;
        Optional<String> sign = signsOfMore(page, "$page.body").findFirst();
        if (sign.isPresent())
            throw Failure.validation(
                    "The first page of %s seems to go on, by its %s, but paging finds no next page. Check paging.by and paging.next, or say in paging.more when the list ends."
                            .formatted(request, Texts.shorten(sign.get(), 200)));
    }

    private static Stream<String> signsOfMore(JsonNode value, String path) {
        return value.propertyStream()
                .flatMap(inner -> MORE.matcher(inner.getKey()).matches() && saysSomething(inner.getValue())
                        ? Stream.of(path + "." + inner.getKey())
                        : signsOfMore(inner.getValue(), path + "." + inner.getKey()));
    }

    private static boolean saysSomething(JsonNode value) {
        return value.isContainer()
                ? value.valueStream().anyMatch(HttpPaging::saysSomething)
                : !value.isNull() && !value.asString().matches("|0|-1|false");
    }
}
