package dev.sluice.testing;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.unique;

import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A project that a test applies bundles of. */
public record TestProject(String name) {
    public TestProject() {
        this(unique("project"));
    }

    public ObjectNode bundle(JsonNode... flows) {
        return Json.object().put("format", 1).put("project", name).set("flows", Json.of(flows));
    }

    public JsonNode apply(JsonNode... flows) {
        return ADMIN.post("apply", bundle(flows)).ok();
    }

    public Client.Answer rollBack(String query) {
        return ADMIN.post("projects/%s/rollback%s".formatted(name, query), null);
    }

    public JsonNode applies() {
        return ADMIN.items("projects/%s/applies".formatted(name));
    }

    public JsonNode export() {
        return ADMIN.get("export?project=" + name).ok();
    }

    /** Each as its op and its name. */
    public static List<String> changesIn(JsonNode plan) {
        return plan.path("changes")
                .valueStream()
                .map(change -> change.path("op").stringValue() + " "
                        + change.path("name").stringValue())
                .toList();
    }
}
