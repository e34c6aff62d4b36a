package dev.sluice.ui.dialogs;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.ui.dialogs.DialogSteps.audited;
import static dev.sluice.ui.dialogs.DialogSteps.count;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import dev.sluice.testing.App;
import dev.sluice.testing.Store;
import java.util.List;
import java.util.Locale;
import java.util.function.IntSupplier;

final class DataDialogs {
    private DataDialogs() {}

    private static final String CLASS = "data?class=";
    private static final String MEMORY = "data?class=$Memory";
    private static final String SKILLS = "data?class=$Skill";
    private static final String PROPERTIES =
            "properties: [{name: 'title', type: 'string'}, {name: 'stock', type: 'integer'}]";

    static final List<DialogRow> ALL = List.of(
            new DialogRow("ClassDialog", "edit", it -> {
                String granted = "{%s, permissions: [{role: 'clerk', operations: [%s]}]}";
                String things = App.objectClass(granted.formatted(PROPERTIES, "'read', 'delete'"));
                String exported = "flows/%s/export"
                        .formatted(App.flow("{dataSources: [{name: 's', class: '%s'}]}", things)
                                .name());
                it.open(CLASS + things)
                        .press("Edit class")
                        .screen
                        .setting("0/description")
                        .first()
                        .getByRole(AriaRole.TEXTBOX)
                        .fill("What we sell");
                it.merges(
                        () -> ADMIN.apply(
                                        "classes",
                                        json(granted, PROPERTIES, "'read'")
                                                .asObject()
                                                .put("name", things))
                                .ok(),
                        exported,
                        () -> ADMIN.get(exported)
                                        .ok()
                                        .at("/classes/0/description")
                                        .isString()
                                ? 1
                                : 0,
                        "What we sell");
                assertThat(ADMIN.get(exported).ok().at("/classes/0/permissions/0/operations"))
                        .isEqualTo(json("['read']"));
            }),
            new DialogRow(
                    "ClassDialog",
                    "delete",
                    it -> it.open(CLASS + things())
                            .press("Edit class")
                            .press("Delete")
                            .actsOnce("Delete", count("classes"))),
            new DialogRow("ClassDialog", "warnings", it -> {
                String things = things();
                App.flow(
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'say', type: 'log', message: '{{ s.concat(s).map(t => t.title) }}'}]}",
                        things);
                it.open(CLASS + things)
                        .press("Edit class")
                        .screen
                        .page
                        .locator("vaadin-dialog")
                        .getByText("title", new com.microsoft.playwright.Locator.GetByTextOptions().setExact(true))
                        .click();
                it.screen
                        .setting("properties/0/name")
                        .getByRole(AriaRole.TEXTBOX)
                        .fill("heading");
                it.press("Save")
                        .press("Save anyway")
                        .sees("Look at these flows")
                        .closes();
            }),
            new DialogRow("FollowTableDialog", "follow", it -> {
                String things = Store.POSTGRESQL.objectClass("{%s}".formatted(PROPERTIES));
                Store.POSTGRESQL
                        .database()
                        .sql(
                                "alter table \"%s\" drop column title, alter column stock type text, add column delivery_address text",
                                things);
                it.open(CLASS + things)
                        .press("Compare with the table")
                        .sees("Was integer, and becomes string.")
                        .actsOnce("Apply", audited(things));
            }),
            new DialogRow("ShareDialog", "share", it -> {
                String things = things();
                String sharing = "classes/%s/sharing".formatted(things);
                ADMIN.send("PATCH", sharing, "{editors: ['dismissed']}").ok();
                it.open(CLASS + things)
                        .press("Share")
                        .fill("Viewers", "auditors")
                        .merges(
                                () -> ADMIN.send("PATCH", sharing, "{editors: []}")
                                        .ok(),
                                sharing,
                                audited(things),
                                "auditors");
                assertThat(ADMIN.get(sharing).text()).doesNotContain("dismissed");
            }),
            new DialogRow("ObjectDialog", "edit", it -> {
                String things = App.objectClass("{%s}".formatted(PROPERTIES));
                String objects = "classes/%s/objects".formatted(things);
                ADMIN.post(objects, "{title: 'Cup'}").ok();
                String cup = objects + "/" + ADMIN.items(objects).at("/0/id").stringValue();
                it.open(CLASS + things)
                        .press("Open")
                        .fill("stock", "8")
                        .refusesAfter(
                                "Save",
                                () -> ADMIN.send("PATCH", cup, "{stock: 7}").ok(),
                                cup)
                        .actsOnce(
                                "Save over their change",
                                () -> ADMIN.get(cup).ok().path("stock").intValue());
            }),
            new DialogRow("ObjectDialog", "new", it -> {
                String things = things();
                it.open(CLASS + things)
                        .press("New object")
                        .fill("title", "Plate")
                        .savesNewOnce(count("classes/%s/objects".formatted(things)));
            }),
            new DialogRow("ObjectDialog", "delete", it -> {
                String things = things();
                it.open(CLASS + things)
                        .press("Open")
                        .press("Delete")
                        .actsOnce("Delete", count("classes/%s/objects".formatted(things)));
            }),
            new DialogRow("ImportDialog", "import", it -> {
                String things = things();
                it.open(CLASS + things)
                        .press("Import")
                        .upload("things.csv", "title,stock\nPlate,4\n")
                        .sees("Plate")
                        .actsOnce("Import", count("classes/%s/objects".formatted(things)));
            }),
            new DialogRow("FilesDialog", "upload", it -> {
                String docs = App.objectClass("{file: true}");
                String files = "classes/%s/objects".formatted(docs);
                it.open(CLASS + docs)
                        .press("Upload files")
                        .screen
                        .page
                        .locator("vaadin-upload input[type=file]")
                        .setInputFiles(new FilePayload("terms.txt", "text/plain", new byte[] {'a'}));
                it.sees("Will be added")
                        .refusesAfter(
                                "Save",
                                () -> ADMIN.upload(docs, "terms.txt", new byte[] {'b'})
                                        .ok(),
                                files)
                        .click("Replace stored files of the same name")
                        .actsOnce("Save", count(files));
            }),
            new DialogRow("ObjectsPage", "delete selected", it -> {
                String things = things();
                it.open(CLASS + things)
                        .screen
                        .page
                        .locator("vaadin-grid vaadin-checkbox:visible")
                        .first()
                        .click();
                it.press("Delete selected").actsOnce("Delete 1 object", count("classes/%s/objects".formatted(things)));
            }),
            new DialogRow("ExportButton", "export", it -> {
                String owners = App.objectClass(
                        "{properties: [{name: 'name', type: 'string'}, {name: 'email', type: 'string', unique: true, gdpr: 'personal'}]}");
                it.open(CLASS
                                + App.objectClass("{properties: [{name: 'owner', type: 'reference', class: '%s'}]}"
                                        .formatted(owners)))
                        .press("Export");
                PlaywrightAssertions.assertThat(
                                it.screen.page.locator("vaadin-dialog[opened] vaadin-select-value-button"))
                        .hasText("id");
                it.downloadsOnce("Excel").closes();
            }),
            new DialogRow("KnowledgeDialog", "search", it -> {
                String docs = App.objectClass("{file: true}");
                ADMIN.upload(docs, "terms.txt", "Returned in 30 days.".getBytes(UTF_8))
                        .ok();
                it.open(CLASS + docs).press("Knowledge").fill("Try a question", "returned");
                Locator search = it.screen.button("Search").last();
                search.dblclick();
                PlaywrightAssertions.assertThat(it.screen.page.getByText("Returned in 30 days."))
                        .hasCount(1);
                PlaywrightAssertions.assertThat(search).hasJSProperty("presses", 1);
                it.closes();
            }),
            new DialogRow("MemoryPage", "add", it -> {
                String key = unique("key");
                it.open(MEMORY)
                        .press("Add a memory")
                        .fill("Namespace", "notes")
                        .fill("Key", key.toUpperCase(Locale.ROOT))
                        .fill("Value", "mine")
                        .refusesAfter("Save", () -> remember(key, "theirs"), "memories?search=" + key)
                        .sees("It says: theirs")
                        .actsOnce("Replace it", versions(key));
            }),
            new DialogRow("MemoryDialog", "edit", it -> {
                String key = remember(unique("key"), "first");
                it.open(MEMORY)
                        .press("Open " + key)
                        .fill("Value", "mine")
                        .refusesAfter("Save", () -> remember(key, "theirs"), "memories?search=" + key)
                        .press("Load their version")
                        .sees("as you had it")
                        .fill("Value", "both")
                        .actsOnce("Save", versions(key));
            }),
            new DialogRow("MemoryDialog", "redact", it -> {
                String key = remember(unique("key"), "first");
                it.open(MEMORY).press("Open " + key).press("Redact").actsOnce("Redact", count("audit?action=memory"));
            }),
            new DialogRow("MemoryDialog", "delete", it -> {
                String key = remember(unique("key"), "first");
                it.open(MEMORY)
                        .press("Open " + key)
                        .press("Delete")
                        .actsOnce("Delete", count("memories?search=" + key));
            }),
            new DialogRow("SkillsPage", "edit", it -> {
                String name = skill(unique("skill"), "first");
                it.open(SKILLS)
                        .press("Open " + name)
                        .fill("Instructions", "Do it my way.")
                        .merges(
                                () -> skill(name, "theirs"),
                                "skills/" + name,
                                audited(name),
                                "Do it my way.",
                                "theirs");
            }),
            new DialogRow("SkillsPage", "delete", it -> {
                String name = skill(unique("skill"), "first");
                it.open(SKILLS).press("Delete " + name).actsOnce("Delete", audited(name));
            }),
            new DialogRow("SkillsPage", "import", it -> {
                String name = unique("skill");
                it.open(SKILLS)
                        .press("Import")
                        .upload("SKILL.md", "---\nname: %s\ndescription: Refunds.\n---\nAsk first.".formatted(name))
                        .actsOnce("Import", audited(name));
            }));

    private static String things() {
        return App.objectClass("{%s}".formatted(PROPERTIES), "{title: 'Cup', stock: 3}");
    }

    private static String remember(String key, String value) {
        ADMIN.post("memories", json("{namespace: 'notes', key: '%s', value: '%s'}", key, value))
                .ok();
        return key;
    }

    private static IntSupplier versions(String key) {
        return count("memories/%s/versions"
                .formatted(ADMIN.items("memories?search=" + key).at("/0/id").stringValue()));
    }

    private static String skill(String name, String description) {
        ADMIN.send("PUT", "skills/" + name, json("{description: '%s', instructions: 'Do it.'}", description))
                .ok();
        return name;
    }
}
