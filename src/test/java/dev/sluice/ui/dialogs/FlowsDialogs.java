package dev.sluice.ui.dialogs;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.ui.dialogs.DialogSteps.count;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestProject;
import java.util.List;

final class FlowsDialogs {
    private FlowsDialogs() {}

    /** Lists no flow, as other tests leave hundreds. */
    private static final String FLOWS = "flows?search=nothing-like-it";

    static final List<DialogRow> ALL = List.of(
            new DialogRow(
                    "FlowsView",
                    "new flow",
                    it -> it.open(FLOWS)
                            .press("New flow")
                            .fill("Name", unique("flow"))
                            .actsOnce("Create", count("flows"))),
            new DialogRow("NewAgentDialog", "new agent", it -> {
                FakeModel.that(FakeTurn.says("Hello."));
                String name = unique("agent");
                it.open(FLOWS)
                        .press("New agent")
                        .fill("Name", name)
                        .actsOnce("Create", count("audit?action=flow.published&search=" + name));
            }),
            new DialogRow(
                    "OpenApiDialog",
                    "import",
                    it -> it.open(FLOWS)
                            .press("Import an API")
                            .upload(
                                    "pets.json",
                                    json("{openapi: '3.1.0', servers: [{url: 'https://pets.example'}], paths: {'/pets': {get: {summary: 'Lists the pets'}}}}")
                                            .toString())
                            .click("GET /pets")
                            .fill("Name", unique("pets"))
                            .actsOnce("Import", count("flows"))),
            new DialogRow("BundleDialog", "import", it -> {
                var flow = new TestFlow(unique("flow"));
                it.open(FLOWS)
                        .press("Import")
                        .upload(
                                "bundle.json",
                                Bundle.of("flows", flow.document(json("{}"))).toString())
                        .sees(flow.name())
                        .actsOnce("Import", count("flows"));
            }),
            new DialogRow("BundleDialog", "imported", it -> {
                var flow = new TestFlow(unique("flow"));
                it.open(FLOWS)
                        .press("Import")
                        .upload(
                                "bundle.json",
                                Bundle.of("flows", flow.document(json("{}"))).toString())
                        .sees(flow.name())
                        .press("Import")
                        .sees("Imported")
                        .closes();
            }),
            new DialogRow(
                    "ProjectDialogs",
                    "applies",
                    it -> it.open("flows?search=" + appliedTwice().name())
                            .press("Projects")
                            .sees("Apply 2")
                            .closes()),
            new DialogRow("ProjectDialogs", "go back", it -> {
                TestProject project = appliedTwice();
                it.open("flows?search=" + project.name())
                        .press("Projects")
                        .press("Go back")
                        .sees("Retired")
                        .actsOnce("Go back", () -> project.applies().size());
            }),
            new DialogRow(
                    "ExportDialog",
                    "all",
                    it -> it.open(FLOWS).press("Export").sees("as one file").closes()));

    private static TestProject appliedTwice() {
        var project = new TestProject();
        var flow = new TestFlow(unique("orders"));
        String saying = "{nodes: [{id: 'say', type: 'log', message: '%s'}]}";
        project.apply(flow.document(json(saying, "Hello")));
        project.apply(
                flow.document(json(saying, "Good morning")),
                new TestFlow(unique("reminders"))
                        .document(json(
                                "{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}", unique("remind"))));
        return project;
    }
}
