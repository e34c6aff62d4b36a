package dev.sluice.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.SecretRef;
import dev.sluice.access.User;
import dev.sluice.flow.Block;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.Order;
import dev.sluice.flow.setting.Ref;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The reference page of a node, tool or trigger, in Markdown. It is made from the record, and from the example in its jar. */
public final class ReferencePages {
    private static final String HEADER = "| Setting | Takes | Default | |\n| --- | --- | --- | --- |\n";
    private static final String EXAMPLES = "META-INF/sluice/examples/";
    private static final Pattern LINK_TO_THE_MANUAL =
            Pattern.compile("\\[([^\\]]+)]\\((README|\\.\\./\\w+)\\.md[^)]*\\)");

    private ReferencePages() {}

    /** Such as {@code log}, or {@code web-tool}. */
    static String nameOf(Class<?> type, Kind kind) {
        ExtensionPoint point = ExtensionPoint.of(type).getFirst();
        return kind.name() + (point == ExtensionPoint.NODE ? "" : "-" + point);
    }

    public static String nameOf(Class<?> type) {
        return nameOf(type, Kinds.kind(type));
    }

    private static Stream<Class<?>> kinds(ExtensionPoint point) {
        return Kinds.of(point.family()).values().stream();
    }

    private static Stream<Class<?>> kinds() {
        return Stream.of(ExtensionPoint.values()).flatMap(ReferencePages::kinds);
    }

    /** The files of docs/reference for the kinds that are wanted, by their names. */
    public static Map<String, String> files(Predicate<Class<?>> wanted) {
        Map<String, String> files = new TreeMap<>(Map.of("README.md", index(wanted)));
        kinds().filter(wanted).forEach(type -> files.put(nameOf(type) + ".md", page(type)));
        return files;
    }

    /** A page as the server shows it, without its links to the manual, which the server doesn't have. */
    public static String read(User caller, String name) {
        if (!caller.builds()) throw Failure.permission("Only a builder may read the reference pages.");
        Class<?> type = kinds().filter(kind -> nameOf(kind).equals(name))
                .findFirst()
                .orElseThrow(() -> Failure.notFound("reference page", name));
        return LINK_TO_THE_MANUAL.matcher(page(type)).replaceAll("$1");
    }

    private static String index(Predicate<Class<?>> wanted) {
        String index =
                "# Reference\n\n`./sluice docs` makes these pages from the declarations, and the tests run each example.\n\n## Nodes\n\n%s\n## An agent's tools\n\n%s\nEvery tool also has these settings, which [Approvals and rules](../approvals.md) explains.\n\n%s"
                        .formatted(
                                table(ExtensionPoint.NODE, wanted),
                                table(ExtensionPoint.TOOL, wanted),
                                HEADER + rows(ExtensionPoint.TOOL.commonSettings(), ""));
        return kinds(ExtensionPoint.TRIGGER).noneMatch(wanted)
                ? index
                : index
                        + "\n## Polling triggers\n\n[Triggers](../triggers.md#polling) explains what they have in common.\n\n"
                        + table(ExtensionPoint.TRIGGER, wanted);
    }

    private static String table(ExtensionPoint point, Predicate<Class<?>> wanted) {
        return kinds(point)
                .filter(wanted)
                .map(type -> "| [`%s`](%s.md) | %s |\n"
                        .formatted(
                                Kinds.kind(type).name(),
                                nameOf(type),
                                Kinds.kind(type).help()))
                .collect(joining("", "| `type` | |\n| --- | --- |\n", ""));
    }

    private static String page(Class<?> type) {
        ExtensionPoint point = ExtensionPoint.of(type).getFirst();
        Kind kind = Kinds.kind(type);
        String rows = rows(Shapes.settings(type), "")
                + (point == ExtensionPoint.TRIGGER ? rows(point.commonSettings(), "") : "");
        return "# %s%s\n\n`\"type\": \"%s\"`. %s%s\n\n%s\n%s"
                .formatted(
                        Kinds.label(kind),
                        point == ExtensionPoint.NODE ? "" : " " + point,
                        kind.name(),
                        kind.help(),
                        PluginFaults.pluginOf(type)
                                .map(" It comes from the plug-in `%s`."::formatted)
                                .orElse(""),
                        rows.isEmpty() ? "It has no settings." : HEADER + rows.stripTrailing(),
                        example(type, (point == ExtensionPoint.NODE ? "" : point + "s/") + kind.name()));
    }

    private static String example(Class<?> type, String name) {
        try (InputStream file = type.getClassLoader().getResourceAsStream(EXAMPLES + name + ".json")) {
            if (file == null) return "";
            String text = new String(file.readAllBytes(), UTF_8);
            return "\n## Example\n\n%s\n\n```json\n%s\n```\n"
                    .formatted(
                            Json.parse(text).path("about").stringValue(""),
                            text.replaceFirst("\n  \"about\": .*", "").stripTrailing());
        } catch (IOException | Failure e) {
            return "\nIts example can't be read. %s\n".formatted(e.getMessage());
        }
    }

    private static String rows(List<Setting> settings, String prefix) {
        var rows = new StringBuilder();
        for (Setting setting : settings) {
            // A record may contain itself, and is then spelled out only once.
            if (setting.shape() instanceof Shape.Group group
                    && !group.isInline()
                    && !List.of(prefix.split("\\.")).contains(setting.key())) {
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
            case Shape.OneOf family
            when PluginFaults.pluginOf(family.family()).isPresent() ->
                family.kinds().entrySet().stream()
                        .map(kind -> Stream.concat(
                                        Stream.of("type: " + kind.getKey()),
                                        Shapes.settings(kind.getValue()).stream()
                                                .map(Setting::key))
                                .collect(joining(", ", "`{ ", " }`")))
                        .collect(joining(" or "));
            case Shape.OneOf family ->
                "[%s](README.md)"
                        .formatted(Texts.label(family.family().getSimpleName()).toLowerCase(Locale.ROOT));
            case Shape.Group group when group.type() == SecretRef.class -> "a name (secret)";
            case Shape.Group group when group.type() == Block.class -> "nodes";
            case Shape.Group group
            when group.type() == ListedTool.class ->
                takes(group.flat().orElseThrow().shape());
            case Shape.Group group when group.type() == Conditions.class -> "a [filter](../data.md#filters-and-sorts)";
            case Shape.Group group when group.type() == Order.class -> "a [sort](../data.md#filters-and-sorts)";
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
