package dev.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.value.Json;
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

    public String runs() {
        return "flows/" + name + "/actions/main/runs";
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
