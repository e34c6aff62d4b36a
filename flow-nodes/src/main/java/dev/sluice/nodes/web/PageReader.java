package dev.sluice.nodes.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.effect.EffectDescriptions;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Asks for the pages of a list, each in steps of its own, so that a resumed run goes on from the page that it had come to. */
final class PageReader {

    /** @param body set if the page is named there */
    private record Start(int maxPages, int limit, HttpBody.@Nullable Value body) {}

    /**
     * @param digest of its items
     * @param next the cursor or the address. JSON's null after the last page, and true where pages are counted
     */
    private record Read(int count, String digest, JsonNode next) {}

    private final HttpPaging paging;
    private final HttpCall first;
    private final Frame frame;
    private final Start start;
    private final PageRequests requests;

    PageReader(HttpPaging paging, HttpCall first, @Nullable Binding<JsonNode> body, Frame frame) {
        this.paging = paging;
        this.first = first;
        this.frame = frame;
        start = frame.step(
                "paging",
                Start.class,
                scope -> new Start(
                        scope.resolve(paging.maxPages()),
                        requireNonNullElse(scope.resolveIfSet(paging.limit()), Integer.MAX_VALUE),
                        paging.inBody()
                                ? HttpBody.Value.of(requireNonNull(body), HttpCall.typeIn(first.headers()), scope)
                                : null));
        requests = new PageRequests(paging, first, start.body(), frame.format());
    }

    /** Gives what the log says of it. */
    String readInto(VariableRef into) {
        List<HttpOutcome> pages = new ArrayList<>();
        Set<Object> seen = new HashSet<>();
        long count = 0;
        for (HttpCall call = requests.of(Json.NULL, 0, 0); ; ) {
            Frame page = frame.at("page" + (pages.size() + 1));
            HttpOutcome outcome = send(call, page, pages.size() + 1);
            pages.add(outcome);
            String url = call.url();
            Read read = page.step("read", Read.class, scope -> read(outcome, url, pages.size() == 1, scope));
            count += read.count();
            if ((read.count() > 0 && !seen.add(read.digest()))
                    || (!read.next().isNull() && !read.next().isBoolean() && !seen.add(read.next())))
                throw new Failure(
                        Failure.HTTP,
                        "%s repeats an earlier page as page %d.%s"
                                .formatted(
                                        first.inWords(),
                                        pages.size(),
                                        paging.by() == HttpPaging.By.LINK
                                                ? ""
                                                : " Check that it calls its parameter %s, and that paging can tell the last page."
                                                        .formatted(paging.paramName())));
            if (read.next().isNull() || count >= start.limit()) break;
            // A count learns of the end from an empty page, which is no page of the list.
            if (pages.size() >= start.maxPages() + (isCounted() && paging.more() == null ? 1 : 0))
                throw Failure.limit("%s has more than %s. Ask for larger pages, or raise paging.maxPages."
                        .formatted(first.inWords(), Texts.count(start.maxPages(), "page")));
            call = requests.of(read.next(), pages.size(), count);
        }
        return frame.step("into", String.class, scope -> gather(pages, into, scope));
    }

    private HttpOutcome send(HttpCall call, Frame page, int number) {
        try {
            return call.send(page);
        } catch (Failure failure) {
            if (number == 1 || !failure.code().equals(Failure.HTTP)) throw failure;
            boolean mayBeTheEnd = isCounted()
                    && paging.more() == null
                    && Set.of(400, 404)
                            .contains(Json.of(failure.info().details())
                                    .path("status")
                                    .asInt(0));
            throw failure.saying("%s That was page %d.%s"
                    .formatted(
                            failure.getMessage(),
                            number,
                            mayBeTheEnd
                                    ? " If this API refuses a page after the last, say in paging.more whether one follows."
                                    : ""));
        }
    }

    private String gather(List<HttpOutcome> pages, VariableRef into, Scope scope) {
        ArrayNode all = Json.array();
        pages.stream()
                .flatMap(page -> items(page, scope).valueStream())
                .limit(start.limit())
                .forEach(all::add);
        scope.set(
                into.name(),
                pages.getLast().asValue().set("body", all).put("pages", pages.size()),
                ValueType.Spelling.EXACT);
        return "%s in %s".formatted(Texts.count(all.size(), "item"), Texts.count(pages.size(), "page"));
    }

    private boolean isCounted() {
        return paging.by() == HttpPaging.By.PAGE || paging.by() == HttpPaging.By.OFFSET;
    }

    private Values seeing(HttpOutcome page, Scope scope) {
        JsonNode answer = first.answer(page);
        return name -> name.equals(HttpPaging.PAGE) ? answer : scope.get(name);
    }

    private Read read(HttpOutcome page, String url, boolean isFirst, Scope scope) {
        JsonNode items = items(page, scope);
        Values names = seeing(page, scope);
        // An answer without a body, as is that of a request which a rehearsal holds back, has nothing for the bindings
        // to read.
        boolean isLast = page.body().isNull()
                || (paging.more() != null ? !scope.resolve(paging.more(), names) : isCounted() && items.isEmpty());
        JsonNode next = isLast ? Json.NULL : next(page, url, names, scope);
        if (isFirst && !isLast && next.isNull() && items.size() < start.limit())
            paging.requireNoSignOfMore(page.body(), first.inWords());
        return new Read(items.size(), EffectDescriptions.digestOfJson(items), next);
    }

    private JsonNode next(HttpOutcome page, String url, Values names, Scope scope) {
        if (isCounted()) return Json.of(true);
        JsonNode next =
                paging.next() == null ? Json.of(PageRequests.linkIn(page)) : scope.resolve(paging.next(), names);
        if (next.isNull() || next.equals(Json.of(false)) || next.equals(Json.of(""))) {
            if (paging.more() == null) return Json.NULL;
            throw new Failure(
                    Failure.HTTP,
                    "%s says that more follows, and paging finds no next page.".formatted(first.inWords()));
        }
        if (next.isBoolean()) throw Failure.validation("paging.next must give a cursor or an address, not true.");
        return paging.by() == HttpPaging.By.LINK ? Json.of(requests.onSameServer(url, Json.spliced(next))) : next;
    }

    private JsonNode items(HttpOutcome page, Scope scope) {
        JsonNode body = first.answer(page).get("body");
        if (body.isNull()) return Json.array();
        if (paging.items() == null) {
            List<JsonNode> lists = body.isArray()
                    ? List.of(body)
                    : body.valueStream().filter(JsonNode::isArray).toList();
            if (lists.size() == 1) return lists.getFirst();
            throw Failure.validation("Say in paging.items where a page has its items. " + whereListsAre(body));
        }
        JsonNode items = scope.resolve(paging.items(), seeing(page, scope));
        // Some APIs leave an empty list out. If the page has another, the binding is more likely to be misspelled.
        if (items.isNull() && body.isObject() && listsIn(body, "").findAny().isEmpty()) return Json.array();
        if (items.isArray()) return items;
        throw Failure.validation(
                "paging.items must give a list, not %s. %s".formatted(Json.quoted(items), whereListsAre(body)));
    }

    private static Stream<String> listsIn(JsonNode value, String path) {
        return value.isArray()
                ? Stream.of(path)
                : value.propertyStream().flatMap(inner -> listsIn(inner.getValue(), path + "." + inner.getKey()));
    }

    private static String whereListsAre(JsonNode body) {
        String lists = listsIn(body, "$page.body").limit(5).collect(joining(", "));
        return lists.isEmpty()
                ? "The body is %s.".formatted(Json.quoted(body))
                : "It has lists at %s.".formatted(Texts.shorten(lists, 300));
    }
}
