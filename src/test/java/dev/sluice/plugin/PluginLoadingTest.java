package dev.sluice.plugin;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.flow.Flow;
import dev.sluice.flow.NodeType;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Loads jars without installing them, as this JVM's kinds are shared with the other tests. */
class PluginLoadingTest {
    private static final String KIND = "@Kind(name = \"ping\", icon = \"zap\", help = \"Pings.\")\n";
    private static final String RUN = "public String run(Frame frame) { return \"\"; }";

    private final Path folder = PluginJars.newFolder();

    private static String node(String settings, String members) {
        return KIND + "record Ping(%s) implements NodeType { %s %s }\n".formatted(settings, RUN, members);
    }

    private Plugins load() {
        return new Plugins(folder, Duration.ofSeconds(30));
    }

    private Plugin load(Map<String, byte[]> entries) throws IOException {
        PluginJars.write(folder.resolve("ping.jar"), entries);
        return load().all().getFirst();
    }

    private Plugin load(String declarations) throws IOException {
        return load(PluginJars.classes("acme", declarations));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            long size | | The setting size can't have the type long
            Set<String> tags | | can't have the type java.util.Set
            Runnable work | | an interface there must be sealed
            List<Inner> all | record Inner(double rate) {} | acme.Ping$Inner has a setting that Sluice can't read
            String label | | has a setting called label, which every node has already
            @Key("type") String sort | | has a setting called type
            @Default("0") @Range(min = 1) int size | | has a wrong @Default. size: This must be at least 1
            Ping next | | can't be made with blank settings
            String to | Ping { if (to.isEmpty()) throw new IllegalArgumentException("no address"); } | no address
            | static final int PORT = Integer.parseInt("none"); | The static initialiser of acme.Ping threw java.lang.NumberFormatException
            | static { if (true) throw new AssertionError("never"); } | java.lang.AssertionError: never
            """)
    void aNodeThatSluiceCouldNotUseIsRefused(String settings, String members, String problem) throws IOException {
        Plugin plugin = load(node(settings == null ? "" : settings, members == null ? "" : members));

        assertThat(plugin.problem()).contains(problem);
        assertThat(plugin.adds()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            @Kind | // | acme.Ping needs a @Kind annotation
            "ping" | "two words" | needs a name like sendInvoice
            "Pings." | " " | needs a help text
            "ping" | "log" | Sluice already has a node of that name
            record Ping() | class Ping | must be a record
            implements NodeType | ` ` | It has no node, tool or trigger
            """)
    void aWrongDeclarationIsRefused(String sound, String wrong, String problem) throws IOException {
        assertThat(load(node("", "").replace(sound, wrong)).problem()).contains(problem);
    }

    @Test
    void aPollingTriggerCannotTakeTheNameOfABuiltInTrigger() throws IOException {
        assertThat(load(KIND.replace("ping", "schedule")
                                + "record Ping() implements PollingTrigger { public Result poll(Context context) { return null; } }")
                        .problem())
                .contains("Sluice already has a trigger of that name");
    }

    @Test
    void theFirstJarKeepsAContestedNameAndBrokenOnesStopNoOther() throws IOException {
        Map<String, byte[]> ping = PluginJars.classes("acme", node("", ""));
        Files.writeString(folder.resolve("a.jar"), "<html>Not found</html>");
        PluginJars.write(folder.resolve("b.jar"), ping);
        PluginJars.write(folder.resolve("c.jar"), ping);
        Files.writeString(folder.resolve("notes.txt"), "Not a plug-in.");

        Plugins plugins = load();

        assertThat(plugins.all())
                .satisfiesExactly(
                        a -> assertThat(a.problem()).contains("not a jar"),
                        b -> assertThat(b.problem()).isNull(),
                        c -> assertThat(c.problem()).contains("the plug-in b.jar already has a node"));
        assertThat(plugins.registry().of(NodeType.class)).containsKeys("ping", "log");
        assertThat(plugins.registry().whyMissing("pong"))
                .contains("\"pong\"", "put its jar back", "may come from a.jar");
    }

    @Test
    void aJarForANewerJavaIsStillKnownByItsTypes() throws IOException {
        Map<String, byte[]> entries = PluginJars.classes("acme", node("", ""));
        entries.get("acme/Ping.class")[7] = 44 + 70;

        assertThat(load(entries).problem()).contains("compiled for Java 70");
        assertThat(load().registry().whyMissing("ping")).contains("comes from the plug-in ping.jar", "Java 70");
    }

    @Test
    void aJarForANewerApiIsRefused() throws IOException {
        assertThat(load(PluginJars.withManifest(PluginJars.classes("acme", node("", "")), "Sluice-Api-Version: 99"))
                        .problem())
                .contains("needs version 99 of the plug-in API");

        Path later = PluginJars.newFolder();
        PluginJars.compile(
                java.util.List.of("package dev.sluice.value;\npublic class Texts { public static void rhyme() {} }"),
                later,
                "");
        String api = later + java.io.File.pathSeparator + PluginJars.API;
        assertThat(load(PluginJars.classesAgainst(api, "acme", node("", "void later() { Texts.rhyme(); }")))
                        .problem())
                .contains("uses Texts.rhyme, which this Sluice doesn't have");
    }

    @Test
    void aClassOutsideTheJarAndTheApiIsNotFound() throws IOException {
        Map<String, byte[]> entries =
                PluginJars.classes("acme", node("", "Object client() { return new Client(); }") + "class Client {}");
        entries.remove("acme/Client.class");
        assertThat(load(entries).problem()).contains("needs the class acme.Client", "bundle its libraries");

        assertThat(load(PluginJars.classesAgainst(
                                "target/classes", "acme", node("", "String id() { return Ids.token(); }")))
                        .problem())
                .contains("dev.sluice.value.Ids, which is not in this Sluice's plug-in API");
    }

    @Test
    void aBundledLibraryDoesNotClashWithSluices() throws Exception {
        Map<String, byte[]> entries = PluginJars.classes("acme", node("", ""));
        entries.putAll(PluginJars.classes("org.jsoup", "public class Jsoup {}"));
        entries.putAll(PluginJars.classes("dev.sluice.flow", "public interface NodeType {}"));
        assertThat(load(entries).problem()).isNull();

        ClassLoader loader = load().registry().of(NodeType.class).get("ping").getClassLoader();

        assertThat(loader.loadClass("org.jsoup.Jsoup").getClassLoader()).isSameAs(loader);
        assertThat(loader.loadClass(NodeType.class.getName())).isSameAs(NodeType.class);
        assertThat(loader.loadClass(JsonNode.class.getName())).isSameAs(JsonNode.class);
        assertThatThrownBy(() -> loader.loadClass("org.jooq.DSLContext")).isInstanceOf(ClassNotFoundException.class);
    }

    @Test
    void anUnknownIconFallsBackAndSettingsMayBeSealed() throws IOException {
        String sealed =
                "sealed interface Via {} @Kind(name = \"udp\", icon = \"\", help = \"UDP.\") record Udp(int port) implements Via {}";

        assertThat(load(node("Via via", sealed).replace("zap", "no-such-icon")).adds())
                .containsExactly(new Plugin.Addition(ExtensionPoint.NODE, "ping", "Ping", "Pings.", "puzzle", "ping"));
    }

    @Test
    void aStaticInitialiserThatHangsIsGivenUpOn() throws IOException {
        String hangs = "static { try { Thread.sleep(Long.MAX_VALUE); } catch (InterruptedException _) {} }";
        PluginJars.write(folder.resolve("ping.jar"), PluginJars.classes("acme", node("", hangs)));

        assertThat(new Plugins(folder, Duration.ofMillis(100)).all().getFirst().problem())
                .contains("had not finished loading");
    }

    @Test
    void aFolderThatIsMissingIsEmptyAndOneThatIsAFileSaysSo() throws IOException {
        assertThat(new Plugins(folder.resolve("none"), Duration.ZERO).all()).isEmpty();
        assertThat(new Plugins(Files.createFile(folder.resolve("file")), Duration.ZERO).broken())
                .singleElement()
                .satisfies(one -> assertThat(one.problem()).contains("plugins folder can't be read"));
    }

    @Test
    void partsOfUnknownTypesAreWrittenBackWhole() {
        JsonNode flow = json("""
                {name: 'f', actions: [{name: 'main', triggers: [{type: 'doorbell', id: 'front', every: 5}], nodes: [
                  {id: 'a', label: 'Go', type: 'teleport', to: 'Mars', then: [{id: 'b', type: 'log', message: 'Here'}]},
                  {id: 'c', type: 'agent', model: 'm', task: 't', tools: [{type: 'wand', power: 3, approval: 'person'}]}]}]}""");
        var reader = new ShapeReader();

        JsonNode written = ShapeWriter.write(reader.read(Flow.class, flow));

        assertThat(Json.same(written, flow)).as(written::toString).isTrue();
        assertThat(reader.problems().list())
                .extracting(Problem::path)
                .containsExactly(
                        "/actions/0/triggers/0/type", "/actions/0/nodes/0/type", "/actions/0/nodes/1/tools/0/type");
    }
}
