package dev.sluice.ui;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;

import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestProject;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ProjectScreensTest {
    @Test
    void importShowsTheWholePlanAndAppliesOnlyTheOneThatWasShown() {
        var project = new TestProject();
        var kept = new TestFlow(unique("orders"));
        var gone = new TestFlow(unique("reminders"));
        String model = unique("smart");
        String secret = unique("SHOP_KEY");
        String giving =
                "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: '%s'}%s]}";
        String scripted = "{name: '%s', provider: 'scripted', turns: [{text: '%s'}]}";
        ADMIN.send("PUT", "models/" + model, json(scripted, model, "Production"))
                .ok();
        project.apply(
                kept.document(json(giving, "A", "")),
                gone.document(json("{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}", gone.name())));
        FinishedRun.of(kept.run()).keepAs("gives A");
        JsonNode bundle = project.bundle(kept.document(json(
                        giving,
                        "B",
                        ", {id: 'get', type: 'http', url: 'https://shop.example', headers: {Key: {secret: '%s'}}}"
                                .formatted(secret))))
                .set("models", Json.array().add(json(scripted, model, "Test")));

        try (Screen screen = Screen.ofAnAdmin()) {
            screen.visit("flows?search=" + project.name());
            screen.press("Import");
            screen.upload("shop.json", Json.bytes(bundle));
            screen.press("Publish at once");
            Stream.of(
                            "Retired",
                            "Tests: 0 of 1 pass",
                            "Settings, Secrets",
                            "belongs to this installation",
                            "no longer starts")
                    .forEach(screen::sees);
            screen.fits("import-plan");

            ADMIN.apply("flows", gone.document(json("{}"))).ok();
            screen.confirm("Import");
            screen.sees("the plan has changed meanwhile");
            gone.result();
            screen.confirm("Import");
            screen.press("Publish anyway");
            screen.sees("Imported");
            screen.press("Close");
            screen.sees("Retired");
            screen.fits("flows-of-a-project");
        }
        ADMIN.post(gone.runs(), "{}").is(404);
    }
}
