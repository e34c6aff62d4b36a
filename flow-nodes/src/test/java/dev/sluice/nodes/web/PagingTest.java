package dev.sluice.nodes.web;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PagingTest {
    private static final JsonNode ALL = json("[1, 2, 3, 4, 5]");

    private static String page(int from) {
        return IntStream.rangeClosed(from + 1, Math.min(from + 2, 5))
                .boxed()
                .toList()
                .toString();
    }

    private static int number(FakeServer.Received request, String name, int otherwise) {
        return HookRequest.fields(request.target().replaceFirst("^[^?]*\\??", ""))
                .path(name)
                .asInt(otherwise);
    }

    private static FakeServer answering(Function<FakeServer.Received, String> body) {
        return new FakeServer((request, exchange) -> FakeServer.send(
                exchange, 200, "application/json", json(body.apply(request)).toString()));
    }

    private static FakeServer byCursor() {
        return answering(request -> {
            int from = number(request, "after", 0);
            return "{data: %s, meta: {next: %s}}".formatted(page(from), from < 4 ? "'" + (from + 2) + "'" : "''");
        });
    }

    private static TestFlow reading(FakeServer api, String settings) {
        JsonNode node = json("{id: 'h', type: 'http', url: '%s', into: 'out'}", api.url())
                .asObject()
                .setAll(json(settings).asObject());
        return App.flow("{variables: [{name: 'out', type: 'json'}], nodes: [%s]}", node);
    }

    private static JsonNode items(FakeServer api, String settings) {
        return reading(api, settings).result().at("/out/body");
    }

    private static List<String> targets(FakeServer api) {
        return api.received().stream().map(FakeServer.Received::target).toList();
    }

    @Test
    void followsLinksAndPutsBackTheKeyThatWasScrubbedFromThem() {
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'key-of-the-paging-test'}")
                .ok();
        var api = new FakeServer((request, exchange) -> {
            int from = number(request, "from", 0);
            exchange.getResponseHeaders().add("Link", "<?from=0>; rel=\"first\"; title=\"next\"");
            if (from < 4)
                exchange.getResponseHeaders()
                        .add(
                                "Link",
                                "<?key=key-of-the-paging-test&ids=a,b&from=%d>; rel=\"next last\"".formatted(from + 2));
            FakeServer.send(exchange, 200, "application/json", page(from));
        });
        JsonNode run = reading(api, "{query: {size: 2, key: {secret: '%s'}}, paging: {by: 'link'}}".formatted(secret))
                .run();

        assertThat(run.at("/result/out").asObject().retain("body", "pages"))
                .isEqualTo(json("{body: %s, pages: 3}", ALL));
        assertThat(targets(api).getLast()).isEqualTo("?ids=a,b&from=4&key=key-of-the-paging-test");
        assertThat(ADMIN.events(run, "node.finished").getFirst().path("remark").stringValue())
                .isEqualTo("5 items in 3 pages");
    }

    @Test
    void followsALinkInTheBodyButNotToAnotherHost() {
        var api = answering(
                request -> request.target().isEmpty() ? "{value: [1], '@odata.nextLink': '?skip=1'}" : "{value: [2]}");
        assertThat(items(api, "{paging: {by: 'link'}}")).isEqualTo(json("[1, 2]"));
        assertThat(reading(
                                answering(_ -> "{items: [1], next: '%s'}"
                                        .formatted(api.url().replace("127.0.0.1", "localhost"))),
                                "{paging: {by: 'link'}}")
                        .error())
                .endsWith("names a next page on another host, localhost.");
    }

    @Test
    void sendsACursorBackInTheQueryOrTheBody() {
        FakeServer api = byCursor();
        assertThat(
                        items(
                                api,
                                "{query: {q: 'a'}, paging: {by: 'cursor', param: 'after', next: '{{ $page.body.meta.next }}'}}"))
                .isEqualTo(ALL);
        assertThat(targets(api)).containsExactly("?q=a", "?q=a&after=2", "?q=a&after=4");

        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'in-the-body-of-each-page'}")
                .ok();
        FakeServer graph = answering(request -> {
            int from = request.json().at("/variables/after").intValue(0);
            return "{data: {nodes: %s, end: %d, more: %s}}".formatted(page(from), from + 2, from < 4);
        });
        TestFlow flow = reading(graph, """
                {method: 'POST', body: {query: 'q', key: {secret: '%s'}}, paging: {by: 'cursor', param: 'variables.after', inBody: true,
                 items: '{{ $page.body.data.nodes }}', next: '{{ $page.body.data.end }}', more: '{{ $page.body.data.more === true }}'}}""".formatted(secret));
        assertThat(flow.result().at("/out/body")).isEqualTo(ALL);
        assertThat(graph.received().getLast().json())
                .isEqualTo(json("{query: 'q', key: 'in-the-body-of-each-page', variables: {after: 4}}"));
        assertThat(FinishedRun.rehearsalOf(flow).run().at("/result/out/body")).isEqualTo(Json.array());
    }

    @Test
    void countsPagesOrItemsFromWhereTheRequestBegins() {
        FakeServer pages = answering(request -> page(2 * number(request, "page", 9) - 2));
        assertThat(items(pages, "{paging: {by: 'page', maxPages: 3}}")).isEqualTo(ALL);
        assertThat(targets(pages)).containsExactly("?page=1", "?page=2", "?page=3", "?page=4");
        FakeServer fromZero = answering(request -> page(2 * number(request, "p", 9)));
        assertThat(items(
                        fromZero, "{url: '%s?p=0&x=%%2B', paging: {by: 'page', param: 'p'}}".formatted(fromZero.url())))
                .isEqualTo(ALL);
        assertThat(targets(fromZero).get(1)).isEqualTo("?x=%2B&p=1");
        FakeServer offsets = answering(request -> page(number(request, "offset", 9)));
        assertThat(items(offsets, "{paging: {by: 'offset', limit: 3}}")).isEqualTo(json("[1, 2, 3]"));
        assertThat(targets(offsets)).containsExactly("?offset=0", "?offset=2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            by: 'cursor', param: 'after', next: '{{ $page.body.meta.next }}', maxPages: 2 | has more than 2 pages
            by: 'cursor', next: '{{ $page.body.meta.next }}'                              | repeats an earlier page as page 2. Check that it calls its parameter cursor
            by: 'page'                                                                    | repeats an earlier page as page 2
            by: 'page', items: '{{ $page.body.dta }}'                                     | paging.items must give a list, not null. It has lists at $page.body.data.
            by: 'cursor', next: '{{ $page.body.nxt }}', more: '{{ true }}'                | says that more follows, and paging finds no next page
            """)
    void aListThatWouldBeCutShortOrDoubledFails(String paging, String error) {
        assertThat(reading(byCursor(), "{paging: {%s}}".formatted(paging)).error())
                .contains(error);
    }

    @Test
    void anEmptyPageIsNotTheLastWhereMoreFollows() {
        FakeServer api = answering(
                request -> List.of("{data: [1], more: true}", "{data: [], more: true}", "{data: [2], more: false}")
                        .get(number(request, "page", 9) - 1));
        assertThat(items(api, "{paging: {by: 'page', more: '{{ $page.body.more }}'}}"))
                .isEqualTo(json("[1, 2]"));
    }

    @Test
    void aPageWaitsAsLongAsItIsAskedTo() {
        var isBusy = new AtomicBoolean(true);
        var api = new FakeServer((request, exchange) -> {
            boolean refuses = number(request, "offset", 0) == 2 && isBusy.getAndSet(false);
            exchange.getResponseHeaders().set("Retry-After", "600");
            FakeServer.send(exchange, refuses ? 429 : 200, "application/json", page(number(request, "offset", 0)));
        });
        JsonNode run = reading(api, "{paging: {by: 'offset'}}").run();
        assertThat(Duration.between(
                        Instant.now(),
                        Instant.parse(ADMIN.events(run, "run.waiting")
                                .getFirst()
                                .path("until")
                                .stringValue())))
                .isGreaterThan(Duration.ofMinutes(9));
        Clocks.skip(Duration.ofMinutes(10), run);
        assertThat(ADMIN.until("succeeded", run).at("/result/out/body")).isEqualTo(ALL);
        assertThat(targets(api)).containsExactly("?offset=0", "?offset=2", "?offset=2", "?offset=4", "?offset=5");
    }

    @Test
    void afterACrashAtMostOnePageIsAskedForAgain() {
        FakeServer api = byCursor();
        TestFlow flow = reading(api, "{paging: {by: 'cursor', param: 'after', next: '{{ $page.body.meta.next }}'}}");
        int commit = 1;
        for (JsonNode run; (run = Crash.afterCommit(commit, flow, Json.object()).orElse(null)) != null; commit++) {
            assertThat(run.at("/result/out/body")).isEqualTo(ALL);
            assertThat(api.received()).hasSizeBetween(3, 4);
            assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue())
                    .isTrue();
            api.received().clear();
        }
        assertThat(commit).isGreaterThan(3);
    }

    @Test
    void settingsThatCannotPageAreRefused() {
        assertThat(
                        App.refusal(
                                "{nodes: [{id: 'h', type: 'http', url: 'https://a.example/{{ $page }}', paging: {by: 'cursor', items: 'data'}}]}"))
                .map(problem -> problem.replaceFirst(":.*", ""))
                .containsExactlyInAnyOrder(
                        "nodes/0/url", "nodes/0/into", "nodes/0/paging/next", "nodes/0/paging/items");
        assertThat(App.refusal("""
                {variables: [{name: 'out', type: 'json'}], nodes: [{id: 'h', type: 'http', url: 'https://a.example/', into: 'out',
                 paging: {by: 'offset', items: '{{ $page.body.filter(item => item.open) }}'}}]}""")).singleElement().asString().contains("must be a plain path");
    }

    @Test
    void aListThatPlainlyGoesOnDoesNotEndAtItsFirstPage() {
        for (String paging : List.of(
                "by: 'cursor', next: '{{ $page.body.meta.nxt }}'",
                "by: 'cursor', next: '{{ $page.body.next }}'",
                "by: 'link'"))
            assertThat(reading(byCursor(), "{paging: {%s}}".formatted(paging)).error())
                    .contains("seems to go on, by its $page.body.meta.next,");

        var api = answering(_ -> "{data: [1], next_cursor: 'c', has_more: false, links: {next: {href: null}}}");
        assertThat(items(
                        api,
                        "{paging: {by: 'cursor', next: '{{ $page.body.has_more ? $page.body.next_cursor : null }}'}}"))
                .hasToString("[1]");
        assertThat(
                        items(
                                api,
                                "{paging: {by: 'cursor', next: '{{ $page.body.next_cursor }}', more: '{{ $page.body.has_more }}'}}"))
                .hasToString("[1]");
        assertThat(items(
                        answering(_ -> "{data: [{next: 2}], nextSyncToken: 's', next_cursor: 0}"),
                        "{paging: {by: 'cursor', next: '{{ $page.body.nextPageToken }}'}}"))
                .hasSize(1);
    }

    @Test
    void aPageThatFailsIsNamed() {
        var api = new FakeServer((request, exchange) -> FakeServer.send(
                exchange,
                number(request, "page", 1) > 2 ? 404 : 200,
                "application/json",
                "[%d]".formatted(number(request, "page", 1))));

        JsonNode error = App.flow("""
                {variables: [{name: 'out', type: 'json'}], nodes: [{id: 't', type: 'try', nodes: [{id: 'h', type: 'http', url: '%s', into: 'out', paging: {by: 'page'}}],
                 catch: [{id: 's', type: 'setVariable', variable: 'out', value: '{{ $error }}'}]}]}""", api.url()).result().path("out");

        assertThat(error.path("message").stringValue()).contains("answered 404. That was page 3.", "paging.more");
        assertThat(error.at("/details/status").intValue()).isEqualTo(404);
    }
}
