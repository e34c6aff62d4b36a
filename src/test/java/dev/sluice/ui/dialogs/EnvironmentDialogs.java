package dev.sluice.ui.dialogs;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.ui.dialogs.DialogSteps.audited;
import static dev.sluice.ui.dialogs.DialogSteps.count;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.TestFlow;
import java.util.List;
import java.util.function.Consumer;

final class EnvironmentDialogs {
    private EnvironmentDialogs() {}

    private static final String INSTALLATION = "settings?tab=installation";

    static final List<DialogRow> ALL = List.of(
            new DialogRow("ValuesPage", "edit", it -> {
                String name = value();
                it.open("settings?tab=values")
                        .press("Edit " + name)
                        .fill("Value", "https://ours.example")
                        .refusesAfter(
                                "Save",
                                () -> ADMIN.send("PUT", "env/" + name, "{value: 'https://theirs.example'}")
                                        .ok(),
                                "env/" + name)
                        .press("Load their version")
                        .actsOnce("Save", audited(name));
            }),
            new DialogRow("RemovalDialog", "uses", it -> {
                String name = value();
                TestFlow flow = App.flow("{nodes: [{id: 'get', type: 'http', url: '{{ $env.%s }}'}]}", name);
                it.open("settings?tab=values")
                        .press("What uses " + name)
                        .sees(flow.name())
                        .closes();
            }),
            new DialogRow("InstallationPage", "name", it -> {
                try {
                    it.open(INSTALLATION)
                            .press("Edit the name and colour")
                            .fill("Name", "Production in Oslo")
                            .merges(
                                    () -> ADMIN.send("PATCH", "settings", "{colour: 'red'}")
                                            .ok(),
                                    "settings",
                                    count("audit?action=settings"),
                                    "Production in Oslo",
                                    "red");
                } finally {
                    ADMIN.send("PATCH", "settings", "{name: '', colour: 'grey'}")
                            .ok();
                }
            }),
            new DialogRow("InstallationPage", "turn off", it -> {
                try {
                    it.open(INSTALLATION)
                            .press("Turn off outgoing mail")
                            .actsOnce("Turn off", count("audit?action=settings"));
                } finally {
                    ADMIN.send("PATCH", "settings", "{outgoingMail: true}").ok();
                }
            }),
            new DialogRow(
                    "OtherInstallationsSection",
                    "edit",
                    it -> withInstallation(name -> it.open(INSTALLATION)
                            .press("Edit " + name)
                            .fill("Shared with", "builder")
                            .merges(
                                    () -> ADMIN.send(
                                                    "PUT",
                                                    "installations/" + name,
                                                    "{url: 'https://theirs.example', key: 'theirs'}")
                                            .ok(),
                                    "installations",
                                    audited(name),
                                    "builder",
                                    "theirs.example"))),
            new DialogRow(
                    "PromoteDialog",
                    "promote",
                    it -> withInstallation(name -> plan(it).actsOnce("Promote", audited(name)))),
            new DialogRow(
                    "PromoteDialog",
                    "promoted",
                    it -> withInstallation(name -> {
                        plan(it).screen.confirm("Promote");
                        it.sees("Promoted to " + name).closes();
                    })),
            new DialogRow(
                    "OtherInstallationsSection",
                    "test",
                    it -> withInstallation(name -> it.open(INSTALLATION)
                            .press("Test " + name)
                            .sees("The key is that of admin there")
                            .closes())));

    private static DialogSteps plan(DialogSteps it) {
        TestFlow flow = App.flow("{}");
        it.open("flows").press("Promote");
        it.screen.choose(
                it.screen.page.locator("vaadin-dialog[opened] vaadin-select").last(), "Some flows");
        it.sees("can't be taken back")
                .screen
                .page
                .locator("vaadin-multi-select-combo-box input")
                .fill(flow.name());
        it.screen
                .page
                .getByRole(
                        AriaRole.OPTION,
                        new Page.GetByRoleOptions().setName(flow.name()).setExact(true))
                .click();
        it.screen.keys("Tab");
        return it.sees("The plan of");
    }

    private static String value() {
        String name = unique("API_URL");
        ADMIN.send("PUT", "env/" + name, "{value: 'https://first.example'}").ok();
        return name;
    }

    /** The application plays the other installation too. */
    private static void withInstallation(Consumer<String> steps) {
        String name = unique("production");
        ADMIN.send("PUT", "installations/" + name, json("{url: '%s', key: '%s'}", App.ADDRESS, ADMIN.key()))
                .ok();
        try {
            steps.accept(name);
        } finally {
            ADMIN.send("DELETE", "installations/" + name, null).is(204);
        }
    }
}
