package dev.sluice.testing;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;

import tools.jackson.databind.JsonNode;

/** A run that has ended, and what an admin can do with it. */
public record FinishedRun(JsonNode run) {
    public static FinishedRun of(JsonNode run) {
        return new FinishedRun(run);
    }

    public static FinishedRun rehearsalOf(TestFlow flow) {
        return of(ADMIN.post(flow.runs() + "?rehearse=true", "{}").ok());
    }

    public String id() {
        return run.path("id").stringValue();
    }

    public Client.Answer post(String verb) {
        return ADMIN.post("runs/" + id() + "/" + verb, "{}");
    }

    public JsonNode changes() {
        return ADMIN.items("runs/" + id() + "/changes");
    }

    public JsonNode preview() {
        return ADMIN.get("runs/" + id() + "/preview").ok();
    }

    public JsonNode replay(String version) {
        return ADMIN.post("runs/" + id() + "/replay", json("{version: '%s'}", version))
                .ok();
    }

    public Client.Answer fork(String how) {
        return ADMIN.post("runs/" + id() + "/fork", how);
    }

    public JsonNode keepAs(String name) {
        return ADMIN.post(
                        "flows/" + run.path("flow").stringValue() + "/tests",
                        json("{name: '%s', fromRun: '%s'}", name, id()))
                .is(201);
    }
}
