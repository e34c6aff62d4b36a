package dev.sluice.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.DocTrees;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.value.shape.Kinds;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class PluginApiTest {
    private static final Path SIGNATURES = Path.of("src/api/signatures.txt");

    /** Why the other built-in nodes and tools need more than the API. */
    private static final Map<String, String> NEEDS_MORE = Map.ofEntries(
            Map.entry("Agent", "calls models, meters budgets and holds a chat's history"),
            Map.entry("Approve", "asks people, and checks roles"),
            Map.entry("Callback", "serves an address"),
            Map.entry("Try", "keeps the retries of earlier releases' runs"),
            Map.entry("ForEach", "declares variables and data sources for each round"),
            Map.entry("RunCode", "uses the JavaScript workers and their type inference"),
            Map.entry("RunAction RunFlow ActionTool FlowTool", "resolves other actions, and checks who may call them"),
            Map.entry(
                    "CreateObjects ReadObjects UpdateObjects RemoveObjects DeleteObjects PersistObjects CreateFile ReadFile ImportObjects ExportObjects DataSourceTool FilesTool ImageTool",
                    "works on data sources, whose grants and pending changes are not in the API"),
            Map.entry(
                    "Http SendEmail",
                    "sends files from data sources, and keeps the request formats of earlier releases"),
            Map.entry("CallApp AppTool", "runs the operations in an app's file, through a connection"),
            Map.entry("RunSql SqlTool", "queries classes under the caller's grants"),
            Map.entry("Respond", "answers the caller of an HTTP trigger"),
            Map.entry("CallMcp McpTool DiscoverTool", "uses the MCP connections and their accounts"),
            Map.entry(
                    "ParamTool VariableTool",
                    "derives its functions from a declaration's type, and tells the rules their names"),
            Map.entry("WebTool", "reads pages as they stream in, and uses the search provider"),
            Map.entry("CodeTool", "uses the sandbox and the JavaScript workers"),
            Map.entry("MemoryTool SkillsTool KnowledgeTool ConversationsTool", "reads or writes Sluice's own tables"),
            Map.entry("ProposeRuleTool ProposeInstructionsTool", "puts proposals before admins and editors"),
            Map.entry("DelegateTool TriggerTool", "starts other runs"));

    private static List<String> apiClasses() throws IOException {
        try (var jar = new ZipFile(PluginJars.API.toFile())) {
            return jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.endsWith(".class"))
                    .map(name -> name.replace(".class", ""))
                    .toList();
        }
    }

    @Test
    void theSignaturesAreThoseThatWerePromised() throws IOException {
        var listing = new StringWriter();
        Stream<String> options = Stream.of("-constants", "-cp", PluginJars.API.toString());
        java.util.spi.ToolProvider.findFirst("javap")
                .orElseThrow()
                .run(
                        new PrintWriter(listing),
                        new PrintWriter(listing),
                        Stream.concat(options, apiClasses().stream()).toArray(String[]::new));
        String signatures = listing.toString()
                .replace("\r", "")
                .replaceAll(
                        "Compiled from .*\n|public |\\b(java\\.\\w+(\\.function)?|tools\\.jackson\\.databind(\\.node)?)\\.",
                        "")
                .replaceAll("(?<!class |interface )\\bdev\\.sluice\\.[a-z.]+", "");
        if (Boolean.getBoolean("sluice.docs")) Files.writeString(SIGNATURES, signatures);

        assertThat(Files.readString(SIGNATURES))
                .as(
                        "Plug-ins rely on every line. To add some, raise PluginApi.VERSION once in a release, and run ./sluice docs")
                .isEqualTo(signatures);
    }

    @Test
    void aSignatureThatNamesAnInternalTypeFailsTheBuild() throws IOException {
        Path classes = PluginJars.newFolder();
        PluginJars.compile(
                List.of("package dev.sluice.value;\npublic class Leak { @PluginApi public static class Inner {} }"),
                classes,
                "target/classes");

        assertThat(PluginJars.runApiJar(classes, classes))
                .contains("is in the plug-in API, and names dev/sluice/value/Leak, which is not");
    }

    @Test
    void everyTypeAndMemberHasJavadoc() throws IOException {
        List<Path> sources = apiClasses().stream()
                .filter(name -> !name.contains("$"))
                .map(name -> Path.of("src/main/java", name + ".java"))
                .toList();
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        List<String> undocumented = new ArrayList<>();
        try (var files = javac.getStandardFileManager(null, null, null)) {
            var task = (JavacTask)
                    javac.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                var type = new TreePath(new TreePath(unit), unit.getTypeDecls().getFirst());
                findUndocumented(type, DocTrees.instance(task), undocumented);
            }
        }
        assertThat(undocumented).isEmpty();
    }

    private static void findUndocumented(TreePath path, DocTrees trees, List<String> found) {
        var type = (ClassTree) path.getLeaf();
        if (mark(type.getModifiers()).isEmpty()) return;
        if (trees.getDocComment(path) == null) found.add(type.getSimpleName().toString());
        boolean whole = !mark(type.getModifiers()).contains("partly");
        boolean allPublic = type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
        for (Tree member : type.getMembers()) {
            var inner = new TreePath(path, member);
            if (member instanceof ClassTree) findUndocumented(inner, trees, found);
            ModifiersTree modifiers = switch (member) {
                case MethodTree method
                when !method.getName().contentEquals("<init>") || !whole -> method.getModifiers();
                case VariableTree field when type.getKind() != Tree.Kind.RECORD -> field.getModifiers();
                default -> null;
            };
            if (modifiers == null || modifiers.toString().contains("@Override")) continue;
            Set<Modifier> flags = modifiers.getFlags();
            boolean isPublic = flags.contains(Modifier.PUBLIC) || (allPublic && !flags.contains(Modifier.PRIVATE));
            if (isPublic && (whole || !mark(modifiers).isEmpty()) && trees.getDocComment(inner) == null)
                found.add(type.getSimpleName() + "."
                        + (member instanceof MethodTree method ? method.getName() : ((VariableTree) member).getName()));
        }
    }

    private static String mark(ModifiersTree modifiers) {
        return modifiers.getAnnotations().stream()
                .map(Object::toString)
                .filter(annotation -> annotation.startsWith("@PluginApi"))
                .findFirst()
                .orElse("");
    }

    @Test
    void theBuiltInNodesNeedOnlyTheApiUnlessThereIsAReason() throws IOException {
        Map<String, String> sources = new TreeMap<>();
        for (Class<?> family : List.of(NodeType.class, Tool.class))
            for (Class<?> type : Kinds.of(family).values()) sources.put(type.getSimpleName(), source(type.getName()));
        Path output = PluginJars.newFolder();

        for (String names : NEEDS_MORE.keySet()) {
            for (String name : List.of(names.split(" "))) {
                assertThat(sources).containsKey(name);
                assertThat(PluginJars.compile(List.of(sources.remove(name)), output, PluginJars.API.toString()))
                        .as("%s is said to need more than the API: %s", name, NEEDS_MORE.get(names))
                        .isNotEmpty();
            }
        }

        assertThat(sources).containsKeys("If", "Log", "Parallel", "SetVariable", "Sleep", "Switch", "Throw", "While");
        assertThat(PluginJars.compile(List.copyOf(sources.values()), output, PluginJars.API.toString()))
                .isEmpty();
    }

    private static String source(String className) throws IOException {
        return Files.readString(Path.of("flow-nodes/src/main/java", className.replace('.', '/') + ".java"));
    }
}
