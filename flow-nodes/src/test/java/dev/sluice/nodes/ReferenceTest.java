package dev.sluice.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.flow.Block;
import dev.sluice.flow.Tool;
import dev.sluice.flow.guard.ListedTool;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.Ref;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The reference pages are made from the declarations. {@code ./sluice docs} writes them; otherwise this checks them. */
class ReferenceTest {
    private static final Path FOLDER = Path.of("docs/reference");
    private static final String HEADER = "| Setting | Takes | Default | |\n| --- | --- | --- | --- |\n";

    @Test
    void thePagesAreUpToDate() throws IOException {
        Map<Path, String> pages = new TreeMap<>();
        Example.all().forEach(example -> pages.put(FOLDER.resolve(pageName(example)), page(example)));
        pages.put(FOLDER.resolve("README.md"), index());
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

    private static boolean isTool(Example example) {
        return Tool.class.isAssignableFrom(example.type());
    }

    private static String pageName(Example example) {
        return example.kind().name() + (isTool(example) ? "-tool.md" : ".md");
    }

    private static String index() {
        Function<Boolean, String> table = tools -> Example.all()
                .filter(example -> isTool(example) == tools)
                .map(example -> "| [`%s`](%s) | %s |\n"
                        .formatted(
                                example.kind().name(),
                                pageName(example),
                                example.kind().help()))
                .collect(joining("", "| `type` | |\n| --- | --- |\n", ""));
        return "# Reference\n\n`./sluice docs` makes these pages from the declarations, and the tests run each example.\n\n## Nodes\n\n%s\n## An agent's tools\n\n%s\nEvery tool also has these settings, which [Approvals and rules](../approvals.md) explains.\n\n%s"
                .formatted(
                        table.apply(false),
                        table.apply(true),
                        HEADER
                                + rows(
                                        Shapes.settings(ListedTool.class).stream()
                                                .filter(setting -> !setting.isFlat())
                                                .toList(),
                                        ""));
    }

    private static String page(Example example) {
        String rows = rows(Shapes.settings(example.type()), "");
        String settings = rows.isEmpty() ? "It has no settings." : HEADER + rows.stripTrailing();
        String json = example.text().replaceFirst("\n  \"about\": .*", "");
        return "# %s%s\n\n`\"type\": \"%s\"`. %s\n\n%s\n\n## Example\n\n%s\n\n```json\n%s```\n"
                .formatted(
                        Kinds.label(example.kind()),
                        isTool(example) ? " tool" : "",
                        example.kind().name(),
                        example.kind().help(),
                        settings,
                        Json.parse(example.text()).path("about").stringValue(),
                        json);
    }

    private static String rows(List<Setting> settings, String prefix) {
        var rows = new StringBuilder();
        for (Setting setting : settings) {
            if (setting.shape() instanceof Shape.Group group && !group.isInline()) {
                rows.append(rows(group.settings(), prefix + setting.key() + "."));
                continue;
            }
            String fallback = setting.required()
                    ? "required"
                    : setting.fallback() == null
                                    || (setting.fallback().isContainer()
                                            && setting.fallback().isEmpty())
                            ? ""
                            : "`" + Json.spliced(setting.fallback()) + "`";
            rows.append("| `%s%s` | %s | %s | %s |\n"
                    .formatted(prefix, setting.key(), takes(setting.shape()), fallback, setting.help()));
        }
        return rows.toString();
    }

    private static String takes(Shape shape) {
        return switch (shape) {
            case Shape.Text text -> text.isName() ? "a name" : "text";
            case Shape.Flag _ -> "true or false";
            case Shape.Anything _ -> "any value";
            case Shape.Numeric(boolean whole, Range range) ->
                (whole ? "a whole number" : "a number") + (range == null ? "" : bounds(range));
            case Shape.Choice choice ->
                choice.options().keySet().stream().map(word -> "`" + word + "`").collect(joining(", "));
            case Shape.ListOf list -> "a list: " + takes(list.item());
            case Shape.MapOf map -> "an object, each value " + takes(map.value());
            case Shape.Bound bound -> takes(bound.resolved()) + ", with bindings";
            case Shape.OneOf family ->
                "[%s](README.md)"
                        .formatted(Texts.label(family.family().getSimpleName()).toLowerCase(Locale.ROOT));
            case Shape.Group group when group.type() == Block.class -> "nodes";
            case Shape.Group group
            when group.type() == ListedTool.class ->
                takes(group.flat().orElseThrow().shape());
            case Shape.Group group when group.type() == Conditions.class -> "a [filter](../data.md#filters-and-sorts)";
            case Shape.Group group
            when group.type() == dev.sluice.flow.setting.Order.class -> "a [sort](../data.md#filters-and-sorts)";
            case Shape.Group group
            when Ref.class.isAssignableFrom(group.type()) ->
                "a name (%s)".formatted(Ref.blank(group.type()).noun());
            case Shape.Group group
            when group.isInline() -> takes(group.settings().getFirst().shape());
            case Shape.Group group ->
                group.briefs().stream().map(brief -> "`" + brief + "`, ").collect(joining())
                        + group.settings().stream().map(Setting::key).collect(joining(", ", "`{ ", " }`"));
        };
    }

    private static String bounds(Range range) {
        String from = String.format(Locale.ROOT, range.aboveMin() ? " above %,.0f" : " from %,.0f", range.min());
        return range.max() == Integer.MAX_VALUE ? from : from + String.format(Locale.ROOT, " up to %,.0f", range.max());
    }
}
