package dev.sluice.nodes.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.flow.RunFormat;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.SecretScrubber;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Makes the request for each page of a list from that for the first.
 *
 * @param body set if the page is named there
 */
record PageRequests(HttpPaging paging, HttpCall first, HttpBody.@Nullable Value body, RunFormat format) {
    private static final Pattern LINK = Pattern.compile("<([^<>]*+)>([^<]*+)");
    private static final Pattern IS_NEXT =
            Pattern.compile("(?i);\\s*+rel\\s*+=\\s*+(next\\s*+([;,]|$)|\"([^\"]*\\s)?next[\\s\"])");

    /** Where common APIs have the link in the body: Django, JSON:API, HAL, OData, Salesforce, Zendesk and Meta. */
    private static final List<String> LINKS_IN_BODY = List.of(
            "/next",
            "/links/next",
            "/_links/next/href",
            "/@odata.nextLink",
            "/nextRecordsUrl",
            "/next_page",
            "/paging/next");

    static @Nullable String linkIn(HttpOutcome page) {
        return Stream.concat(
                        LINK.matcher(page.headers().getOrDefault("link", ""))
                                .results()
                                .filter(link ->
                                        IS_NEXT.matcher(link.group(2).strip()).find())
                                .map(link -> link.group(1)),
                        LINKS_IN_BODY.stream()
                                .map(place -> page.body().at(place).stringValue(""))
                                .filter(link -> link.matches("(?is)(https?://|[/?]).*")))
                .findFirst()
                .orElse(null);
    }

    /** The request's headers may be keys, so they go to no other host. A server behind a proxy often names its own scheme and port wrongly. */
    String onSameServer(String url, String link) {
        URI from = HttpRequest.url(url);
        URI to = HttpRequest.resolved(from, link);
        if (!Authority.of(to).host().equalsIgnoreCase(Authority.of(from).host()))
            throw new Failure(
                    Failure.HTTP,
                    "%s names a next page on another host, %s."
                            .formatted(first.inWords(), Authority.of(to).host()));
        return from.getScheme() + "://" + from.getRawAuthority() + to.getRawPath()
                + (to.getRawQuery() == null ? "" : "?" + to.getRawQuery());
    }

    /** @param next the cursor or the address, or JSON's null for the first page */
    HttpCall of(JsonNode next, int pagesRead, long itemsRead) {
        return switch (paging.by()) {
            case NONE -> first;
            case LINK -> next.isNull() ? first : linked(next.stringValue());
            case CURSOR -> next.isNull() ? first : with(next);
            case PAGE -> with(Json.of(firstNumber(1) + pagesRead));
            case OFFSET -> with(Json.of(firstNumber(0) + itemsRead));
        };
    }

    /** A link has the whole query, but for the secrets, which were scrubbed from it. */
    private HttpCall linked(String url) {
        List<HttpFields.Field> secrets =
                first.query().stream().filter(field -> field.secret() != null).toList();
        return first.at(
                without(
                        url,
                        (name, value) -> value.contains(SecretScrubber.MARK)
                                || secrets.stream()
                                        .anyMatch(field -> field.name().equals(name))),
                secrets);
    }

    private HttpCall with(JsonNode value) {
        String param = paging.paramName();
        if (body == null)
            return first.at(
                    without(first.url(), (name, _) -> name.equals(param)),
                    Stream.concat(
                                    first.query().stream()
                                            .filter(field -> !field.name().equals(param)),
                                    Stream.of(new HttpFields.Field(param, Json.spliced(value))))
                            .toList());
        if (!body.value().isObject()) throw Failure.validation("With paging.inBody, the body must be an object.");
        JsonNode changed = body.value().deepCopy();
        JsonEdits.put(changed, place(), value);
        return first.withBody(HttpBody.of(new HttpBody.Value(body.type(), changed, body.secrets()), format)
                .orElseThrow());
    }

    private String place() {
        return Stream.of(paging.paramName().split("\\.", -1)).reduce("", Json::pointer);
    }

    /** The one that the request has, if it has one. */
    private long firstNumber(int usual) {
        Stream<String> given = body != null
                ? HttpFields.texts(body.value().at(place()))
                : Stream.concat(
                        first.query().stream()
                                .filter(field -> field.name().equals(paging.paramName()))
                                .map(HttpFields.Field::text),
                        pairs(first.url())
                                .filter(pair -> decoded(pair, 0).equals(paging.paramName()))
                                .map(pair -> decoded(pair, 1)));
        String number = given.findFirst().orElse(String.valueOf(usual));
        if (!number.matches("\\d{1,15}"))
            throw Failure.validation(
                    "%s must begin as a whole number, not %s.".formatted(paging.paramName(), Json.quoted(number)));
        return Long.parseLong(number);
    }

    private static Stream<String> pairs(String url) {
        return Stream.ofNullable(HttpRequest.url(url).getRawQuery()).flatMap(query -> Stream.of(query.split("&", -1)));
    }

    /** @param part 0 for its name, and 1 for its value */
    private static String decoded(String pair, int part) {
        return URLDecoder.decode((pair + "=").split("=", 3)[part], UTF_8);
    }

    /** The other parameters stay as they are spelled. */
    private static String without(String url, BiPredicate<String, String> dropped) {
        String query = pairs(url)
                .filter(pair -> !dropped.test(decoded(pair, 0), decoded(pair, 1)))
                .collect(joining("&"));
        return url.split("[?#]", 2)[0] + (query.isEmpty() ? "" : "?" + query);
    }
}
