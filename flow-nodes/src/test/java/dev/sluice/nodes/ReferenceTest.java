package dev.sluice.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.api.openapi.BundleSchema;
import dev.sluice.nodes.trigger.NewOrders;
import dev.sluice.plugin.ReferencePages;
import dev.sluice.value.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The reference pages are made from the declarations. {@code ./sluice docs} writes them; otherwise this checks them. */
class ReferenceTest {
    private static final Path FOLDER = Path.of("docs/reference");

    @Test
    void thePagesAreUpToDate() throws IOException {
        Map<Path, String> pages = new TreeMap<>();
        ReferencePages.files(type -> !Example.isForTestsOnly(type))
                .forEach((name, text) -> pages.put(FOLDER.resolve(name), text));
        pages.put(
                FOLDER.resolve("bundle.schema.json"),
                Json.pretty(BundleSchema.of(type -> !Example.isForTestsOnly(type))) + "\n");
        if (Boolean.getBoolean("sluice.docs")) {
            org.springframework.util.FileSystemUtils.deleteRecursively(FOLDER);
            Files.createDirectories(FOLDER);
            for (Map.Entry<Path, String> page : pages.entrySet()) Files.writeString(page.getKey(), page.getValue());
        }
        try (Stream<Path> files = Files.list(FOLDER)) {
            assertThat(files).as("Run ./sluice docs").containsExactlyInAnyOrderElementsOf(pages.keySet());
        }
        pages.forEach((file, text) ->
                assertThat(file).as("Run ./sluice docs").content(UTF_8).isEqualTo(text));
    }

    @Test
    void aPollingTriggerGetsAPageAndALineInTheIndex() {
        Map<String, String> pages = ReferencePages.files(type -> type == NewOrders.class);
        assertThat(pages.get("newOrders-trigger.md"))
                .startsWith("# New orders trigger\n")
                .contains("| `url` | text | required |", "| `everySeconds` |", "\"polls\"");
        assertThat(pages.get("README.md")).contains("## Polling triggers", "(newOrders-trigger.md)");
    }
}
