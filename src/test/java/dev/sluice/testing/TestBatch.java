package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** A batch, as its user reaches it through the API. */
public record TestBatch(Client by, String id) {
    public static String startOf(TestFlow flow) {
        return "flows/%s/actions/main/batches".formatted(flow.name());
    }

    public static TestBatch ofClass(Client by, TestFlow flow, String body, Object... values) {
        return new TestBatch(
                by,
                by.post(startOf(flow), Documents.json(body, values))
                        .is(201)
                        .path("id")
                        .stringValue());
    }

    /** @param query empty, or with its question mark */
    public static Client.Answer sendSheet(Client by, TestFlow flow, String query, String csv) {
        return by.send("POST", startOf(flow) + "/sheet" + query, csv.getBytes(UTF_8), "Content-Type", "text/csv");
    }

    public static TestBatch ofSheet(Client by, TestFlow flow, String query, String csv) {
        return new TestBatch(
                by, sendSheet(by, flow, query, csv).is(201).path("id").stringValue());
    }

    /** Closes each ticket that it is given, which has a title and a status. It then fails for one whose title is Broken. */
    public static TestFlow closing(String tickets) {
        return App.flow("""
{dataSources: [{name: 'ticket', class: '%s', input: true}], variables: [{name: 'closed', type: 'string'}], nodes: [
 {id: 'close', type: 'updateObjects', dataSource: 'ticket', values: {status: 'closed'}},
 {id: 'save', type: 'persistObjects', dataSources: ['ticket']},
 {id: 'say', type: 'setVariable', variable: 'closed', value: '{{ ticket[0].title }}'},
 {id: 'check', type: 'if', condition: '{{ closed === "Broken" }}', then: [{id: 'no', type: 'throw', message: 'It is beyond repair.'}]}]}""", tickets);
    }

    public static String tickets(Store store, String... titles) {
        return store.objectClass(
                "{properties: [{name: 'title', type: 'string', unique: true}, {name: 'status', type: 'string'}]}",
                Stream.of(titles)
                        .map("{title: '%s', status: 'open'}"::formatted)
                        .toArray(String[]::new));
    }

    public String path() {
        return "batches/" + id;
    }

    public JsonNode get() {
        return by.get(path()).ok();
    }

    public JsonNode until(Predicate<JsonNode> wanted) {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(this::get, wanted);
    }

    public TestBatch atRest() {
        until(batch -> batch.path("status").stringValue().matches("done|cancelled"));
        return this;
    }

    /** Asks for a commit, an undo, a retry or a cancel, and waits until it is over. */
    public TestBatch after(String work) {
        by.post(path() + "/" + work, "{}").ok();
        return atRest();
    }

    public JsonNode rows() {
        return by.items(path() + "/rows");
    }

    public List<String> each(String key) {
        return Documents.each(rows(), key);
    }

    public JsonNode tick(String body) {
        return by.send("PATCH", path() + "/rows", body).ok();
    }
}
