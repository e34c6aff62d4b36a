package dev.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A flow whose action main a test runs. */
public record TestFlow(String name) {
    public ObjectNode document(JsonNode... actions) {
        for (JsonNode action : actions) {
            action.asObject().putIfAbsent("name", Json.of("main"));
            action.asObject().putIfAbsent("returns", Json.of(Documents.each(action.path("variables"), "name")));
        }
        return Json.object().put("name", name).set("actions", Json.of(actions));
    }

    public JsonNode draft() {
        return App.ADMIN.get("flows/" + name + "/draft").ok();
    }

    /** Waits until the draft's first action has that value at that place. */
    public void untilDraftHas(String place, String value) {
        org.awaitility.Awaitility.await()
                .pollInterval(Duration.ofMillis(30))
                .untilAsserted(() -> assertThat(Json.spliced(draft().at("/flow/actions/0/" + place)))
                        .isEqualTo(value));
    }

    /** Changes the draft as someone elsewhere would. */
    public void edit(String place, JsonNode value) {
        JsonNode edited = draft().asObject().retain("flow", "revision");
        JsonEdits.put(edited, "/flow/actions/0/" + place, value);
        App.ADMIN.send("PUT", "flows/" + name + "/draft", edited).ok();
    }

    public String runs() {
        return "flows/" + name + "/actions/main/runs";
    }

    /** Its runs, the oldest first. */
    public List<JsonNode> allRuns() {
        return App.ADMIN.items("runs?flow=" + name).valueStream().toList().reversed();
    }

    /** Waits until its runs have just these statuses, the oldest first. */
    public List<JsonNode> untilRuns(String... statuses) {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(30))
                .until(
                        this::allRuns,
                        all -> Documents.each(Json.of(all), "status").equals(List.of(statuses)));
    }

    /** The automation of its first trigger. */
    public JsonNode automation() {
        return App.ADMIN.items("automations?flow=" + name).path(0);
    }

    public Client.Answer make(String state) {
        return App.ADMIN.send(
                "PATCH",
                "automations/" + automation().path("id").stringValue(),
                Json.object().put("state", state));
    }

    public JsonNode run(Client by, String params) {
        return by.post(runs(), "{params: " + params + "}").ok();
    }

    public JsonNode run() {
        return run(App.ADMIN, "{}");
    }

    public JsonNode start() {
        return App.ADMIN.send("POST", runs(), "{}", "Prefer", "respond-async").is(202);
    }

    public JsonNode result(Client by, String params) {
        JsonNode run = run(by, params);
        assertThat(run.path("status").stringValue())
                .as(run.path("error")::toString)
                .isEqualTo("succeeded");
        return run.path("result");
    }

    public JsonNode result(String params) {
        return result(App.ADMIN, params);
    }

    public JsonNode result() {
        return result("{}");
    }

    /** As "code: message". */
    public String error(Client by, String params) {
        JsonNode run = run(by, params);
        assertThat(run.path("status").stringValue()).as(run::toString).isEqualTo("failed");
        return run.at("/error/code").stringValue() + ": "
                + run.at("/error/message").stringValue();
    }

    public String error() {
        return error(App.ADMIN, "{}");
    }
}
