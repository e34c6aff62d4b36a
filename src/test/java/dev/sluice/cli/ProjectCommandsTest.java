package dev.sluice.cli;

import static dev.sluice.cli.CommandsTest.sluice;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.CommandsTest.Ended;
import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestProject;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ProjectCommandsTest {
    private final TestProject project = new TestProject();
    private final TestFlow flow = new TestFlow(unique("orders"));

    @TempDir
    private Path folder;

    private JsonNode saying(String text) {
        return flow.document(json("{nodes: [{id: 'say', type: 'log', message: '%s'}]}", text));
    }

    private Ended export() {
        return sluice("", "export", "--project", project.name(), "-o", folder.toString());
    }

    private List<String> flowFiles() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("flows"))) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }

    @Test
    void plansAppliesAndGoesBack() {
        project.apply(saying("one"));
        String bundle = project.bundle(saying("two")).toString();
        String lines =
                "update flow %s\n  changed node Log in main\n    message: \"one\" -> \"two\"\n".formatted(flow.name());

        assertThat(sluice(bundle, "plan", "-"))
                .matches(ended -> ended.code() == 0)
                .extracting(Ended::out)
                .isEqualTo(lines);
        assertThat(sluice(bundle, "plan", "-", "--check").code()).isEqualTo(5);
        String id = Json.parse(sluice(bundle, "plan", "-", "--json").out())
                .path("planId")
                .stringValue();
        assertThat(sluice(bundle, "apply", "-", "--plan", "0").errors())
                .contains("no longer the one", "Nothing was changed");
        assertThat(sluice(bundle, "apply", "-", "--plan", id)).isEqualTo(new Ended(0, "", lines + "Applied.\n"));
        assertThat(sluice(bundle, "plan", "-", "--check").code()).isZero();

        assertThat(sluice("", "rollback", project.name()).errors()).contains("\"two\" -> \"one\"");
        assertThat(sluice("", "history", project.name()).out())
                .startsWith("3  ")
                .contains("back to 1", "    create flow " + flow.name());
        assertThat(sluice("", "rollback", project.name()).code()).isEqualTo(1);
    }

    @Test
    void aPlanThatWouldBeRefusedIsShownWholeAndFailsTheJob() {
        String things = App.objectClass("{properties: [{name: 'note', type: 'string'}]}", "{note: 'a'}");
        Ended plan = sluice(
                json("{format: 1, classes: [{name: '%s'}], flows: [%s]}", things, saying("one"))
                        .toString(),
                "plan",
                "-");
        assertThat(plan.code()).isEqualTo(1);
        assertThat(plan.out()).contains("removed property note", "create flow " + flow.name(), "loss: Leaving out");
        assertThat(plan.errors()).contains("use --drop", "An apply would be refused.");
    }

    @Test
    void aFolderHasAFileForEachPartAndLosesOnlyItsOwn() throws IOException {
        String suffix = unique("");
        // A Latin and a Cyrillic a, and one that would be an a without its ring.
        List<JsonNode> alike = Stream.of("a", "\u0430", "\u00e5")
                .<JsonNode>map(letter -> new TestFlow(letter + suffix).document(json("{}")))
                .toList();
        project.apply(Stream.concat(alike.stream(), Stream.of(saying("one"))).toArray(JsonNode[]::new));
        assertThat(export()).isEqualTo(new Ended(0, "", ""));
        assertThat(flowFiles()).hasSize(4).allMatch(name -> name.matches("[\\w-]+\\.json"));
        assertThat(sluice("", "plan", folder.toString(), "--check").code()).isZero();
        Path file = folder.resolve("flows/%s.json".formatted(flow.name()));
        String exported = Files.readString(file);
        assertThat(file.resolveSibling(Json.parse(exported).path("$schema").stringValue()))
                .content()
                .contains("bundle.schema.json#/$defs/Flow");

        Files.writeString(folder.resolve("flows/mine.json"), exported.replace(flow.name(), unique("mine")));
        Files.writeString(folder.resolve("flows/README.md"), "Notes");
        project.apply(saying("one"));
        assertThat(export().errors()).contains("mine.json is not from an export", "Deleted");
        assertThat(flowFiles()).containsExactlyInAnyOrder(flow.name() + ".json", "mine.json", "README.md");
        assertThat(file).hasContent(exported);

        assertThat(sluice("", "export", "-o", folder.toString()).errors()).contains("--project " + project.name());
        Files.writeString(
                folder.resolve("flows/%s.json"
                        .formatted(flow.name() + "x")
                        .toUpperCase(Locale.ROOT)
                        .replace("FLOWS", "flows")),
                "{}");
        project.apply(new TestFlow(flow.name() + "x").document(json("{}")));
        assertThat(export().errors()).contains("is in the way");
        assertThat(file).exists();
        assertThat(FolderExport.fileName("Con")).startsWith("Con-");
    }

    @Test
    void aFoldersProblemsAreToldByFileAndPlace() throws IOException {
        project.apply(saying("one"));
        export();
        Path file = folder.resolve("flows/%s.json".formatted(flow.name()));
        String exported = Files.readString(file);

        Files.writeString(file, "\ufeff" + exported.replace("\n", "\r\n"), StandardCharsets.UTF_16LE);
        assertThat(sluice("", "plan", folder.toString(), "--check").code()).isZero();
        Files.writeString(file, exported.replace("\"message\"", "\"mesage\""));
        for (String command : List.of("apply", "test-flows"))
            assertThat(sluice("", command, folder.toString()).errors())
                    .contains(file + ": /actions/0/nodes/0/mesage: There is no setting");
        Files.writeString(file, exported.replace(flow.name(), "bla\u030a"));
        assertThat(sluice("", "plan", folder.toString()).errors())
                .contains(file + ": /name: ", "its accent as two characters");
        Files.writeString(file, exported.replace("\"one\"", "\"one\","));
        assertThat(sluice("", "apply", folder.toString()))
                .matches(ended -> ended.code() == 2)
                .extracting(Ended::errors)
                .asString()
                .startsWith(file + ": This is not JSON (line ");
    }

    @Test
    void aFolderIsTestedWithoutTheInstallationsModel() {
        var closing = TicketClosingFlow.ofThree();
        FinishedRun.rehearsalOf(closing.flow()).keepAs("closes all");
        JsonNode model = ADMIN.get("flows/%s/export".formatted(closing.flow().name()))
                .ok()
                .at("/models/0");
        ADMIN.send("PUT", "models/" + closing.model().name(), model).ok();
        ADMIN.send(
                        "PUT",
                        "flows/%s/project".formatted(closing.flow().name()),
                        Json.object().put("project", project.name()))
                .is(204);

        export();
        assertThat(folder.resolve("models")).doesNotExist();
        assertThat(folder.resolve("classes")).isNotEmptyDirectory();
        assertThat(sluice(Map.of(), "", "test-flows", folder.toString()).errors())
                .isEqualTo("1 test, 0 failed.\n");
    }

    @Test
    void anExportThatCannotWriteDeletesNothing() throws IOException {
        project.apply(saying("one"));
        export();
        project.apply(new TestFlow(unique("other")).document(json("{}")));
        Path blocked = folder.resolve(".sluice/flow.schema.json");
        Files.delete(blocked);
        Files.createDirectories(blocked.resolve("inside"));

        assertThat(export().code()).isNotZero();
        assertThat(flowFiles()).contains(flow.name() + ".json");

        Files.delete(blocked.resolve("inside"));
        Files.delete(blocked);
        assertThat(export().code()).isZero();
        assertThat(flowFiles()).singleElement().asString().startsWith("other");
        assertThat(sluice("", "apply", folder.resolve("sluice.json").toString()).errors())
                .contains("lists no flow");
    }
}
