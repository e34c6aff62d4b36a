package dev.sluice.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;

/** Builds plug-ins as their authors would: against the API jar, Jackson and JSpecify, and nothing else. */
public final class PluginJars {
    static final Path EXAMPLE = Path.of("examples/plugin");

    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final String LIBRARIES = Stream.of(
                    JsonNode.class, JsonParser.class, JsonInclude.class, Nullable.class)
            .map(PluginJars::jarOf)
            .collect(joining(File.pathSeparator));

    static final Path API = buildApi();

    private static final String IMPORTS = Stream.of(
                    "java.io",
                    "java.util",
                    "tools.jackson.databind",
                    "dev.sluice.flow",
                    "dev.sluice.flow.check",
                    "dev.sluice.flow.effect",
                    "dev.sluice.flow.setting",
                    "dev.sluice.flow.tool",
                    "dev.sluice.flow.trigger",
                    "dev.sluice.value",
                    "dev.sluice.value.shape")
            .map("import %s.*;"::formatted)
            .collect(joining());

    private PluginJars() {}

    private static String jarOf(Class<?> type) {
        try {
            return Path.of(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new AssertionError(e);
        }
    }

    private static Path buildApi() {
        Path folder = newFolder();
        assertThat(runApiJar(Path.of("target/classes"), folder)).isEmpty();
        return folder.resolve("sluice-api.jar");
    }

    /** As the build runs it. Gives what it printed, which is nothing unless it failed. */
    static String runApiJar(Path classes, Path output) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        try {
            Process build = new ProcessBuilder(
                            java,
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            LIBRARIES,
                            "src/api/ApiJar.java",
                            classes.toString(),
                            output.toString(),
                            "0.0.1")
                    .redirectErrorStream(true)
                    .start();
            String printed = new String(build.getInputStream().readAllBytes(), UTF_8);
            return build.onExit().join().exitValue() == 0 ? "" : printed;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path newFolder() {
        try {
            return Files.createTempDirectory(Files.createDirectories(Path.of("target/plugin-tests")), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The compiler's errors and warnings. */
    static List<String> compile(List<String> sources, Path output, String api) throws IOException {
        List<JavaFileObject> units = new ArrayList<>();
        for (String source : sources) {
            String name = Pattern.compile("(?m)^(?:public )?(?:final )?(?:record|class|interface) (\\w+)")
                    .matcher(source)
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1);
            units.add(SimpleJavaFileObject.forSource(Path.of(name + ".java").toUri(), source));
        }
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        List<String> options =
                List.of("-proc:none", "-d", output.toString(), "-cp", api + File.pathSeparator + LIBRARIES);
        try (StandardJavaFileManager files = JAVAC.getStandardFileManager(null, null, UTF_8)) {
            JAVAC.getTask(null, files, diagnostics, options, null, units).call();
        }
        return diagnostics.getDiagnostics().stream()
                .map(one ->
                        (one.getSource() == null ? "" : one.getSource().getName() + ": ") + one.getMessage(Locale.ROOT))
                .toList();
    }

    /** The entries of a jar with these declarations, which need no imports. */
    public static Map<String, byte[]> classes(String inPackage, String declarations) throws IOException {
        return classesAgainst(API.toString(), inPackage, declarations);
    }

    static Map<String, byte[]> classesAgainst(String api, String inPackage, String declarations) throws IOException {
        Path output = newFolder();
        assertThat(compile(List.of("package %s;%s\n%s".formatted(inPackage, IMPORTS, declarations)), output, api))
                .isEmpty();
        return filesIn(output);
    }

    static Map<String, byte[]> example() throws IOException {
        Path output = newFolder();
        List<String> sources = filesIn(EXAMPLE.resolve("src/main/java")).values().stream()
                .map(source -> new String(source, UTF_8))
                .toList();
        assertThat(compile(sources, output, API.toString())).isEmpty();
        Map<String, byte[]> entries = filesIn(output);
        entries.putAll(filesIn(EXAMPLE.resolve("src/main/resources")));
        return withManifest(entries, "Implementation-Version: 1.0.0");
    }

    /** The records that docs/tour.md shows, exactly as they stand there. */
    static Map<String, byte[]> tour() throws IOException {
        String source = Pattern.compile("(?s)```java\n(.*?)```")
                .matcher(Files.readString(Path.of("docs/tour.md")))
                .results()
                .map(block -> block.group(1))
                .collect(joining());
        return classes("dev.sluice.nodes", source);
    }

    static Map<String, byte[]> withManifest(Map<String, byte[]> entries, String line) {
        entries.put(
                "META-INF/MANIFEST.MF",
                "Manifest-Version: 1.0\n%s\n".formatted(line).getBytes(UTF_8));
        return entries;
    }

    static Map<String, byte[]> filesIn(Path folder) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList())
                files.put(
                        folder.relativize(file).toString().replace(File.separatorChar, '/'), Files.readAllBytes(file));
        }
        return files;
    }

    public static void write(Path jar, Map<String, byte[]> entries) throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        }
    }
}
