package dev.sluice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sluice.access.Secrets;
import dev.sluice.connect.MailAccounts;
import dev.sluice.connect.McpClient;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataStore;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.trigger.PollingTrigger;
import dev.sluice.model.Embeddings;
import dev.sluice.model.Images;
import dev.sluice.model.Models;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.script.Sandbox;
import dev.sluice.value.Ids;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.BeanFactory;

/** Most rules list exactly who uses what. So a new use fails, and so does a permission that is no longer needed. */
class ArchitectureTest {

    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/server/jooq/"))
            .importPackages("dev.sluice");

    /** Each may use only those before it. */
    private static final List<String> LAYERS = Texts.words("""
            value words server access script outbound connect notification model data flow plugin catalog policy knowledge effect
            run rehearsal debug batch trigger chat channel monitor upgrade uses""");

    /** Nothing uses these, and they don't use each other. */
    private static final List<String> ENDS = List.of("cli", "api", "ui", "nodes");

    /** Such as {@code run.live}. */
    private static String packageOf(JavaClass type) {
        return type.getPackageName().replaceFirst("^dev\\.sluice\\.?", "");
    }

    private static String layerOf(JavaClass type) {
        return packageOf(type).replaceFirst("\\..*", "");
    }

    private static String fileOf(JavaClass type) {
        return type.getName().replaceAll(".*\\.|\\$.*", "");
    }

    private static Stream<Dependency> dependencies() {
        return CODE.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream());
    }

    private static Stream<JavaClass> usersOf(Predicate<JavaClass> used) {
        return dependencies()
                .filter(dependency -> used.test(dependency.getTargetClass().getBaseComponentType()))
                .map(Dependency::getOriginClass)
                .distinct();
    }

    private static Stream<JavaAccess<?>> accesses() {
        return CODE.stream().flatMap(type -> type.getAccessesFromSelf().stream());
    }

    private static Stream<JavaClass> callersOf(Class<?> owner, String method) {
        return accesses()
                .filter(access -> access.getName().equals(method)
                        && access.getTargetOwner().isAssignableTo(owner))
                .map(JavaAccess::getOriginOwner);
    }

    private static Stream<String> upwards(List<String> order, Function<JavaClass, String> part) {
        return dependencies()
                .filter(dependency -> dependency.getTargetClass().getName().startsWith("dev.sluice."))
                .filter(dependency -> {
                    int from = order.indexOf(part.apply(dependency.getOriginClass()));
                    return from >= 0 && order.indexOf(part.apply(dependency.getTargetClass())) > from;
                })
                .map(Dependency::getDescription);
    }

    @Test
    void aLayerUsesOnlyThoseBeforeIt() {
        assertThat(CODE.stream().map(ArchitectureTest::layerOf).filter(layer -> !layer.isEmpty()))
                .hasSameElementsAs(Stream.concat(LAYERS.stream(), ENDS.stream()).toList());
        assertThat(upwards(LAYERS, ArchitectureTest::layerOf)).isEmpty();
        for (String end : ENDS)
            assertThat(usersOf(type -> layerOf(type).equals(end)).map(ArchitectureTest::layerOf))
                    .as("The users of %s, of which \"\" is the main class", end)
                    .isSubsetOf(end, "");
    }

    @ParameterizedTest
    @CsvSource({
        "run.journal run.interpreter run.replay run.waiting run.live run.ownership run.log run",
        "data.classes data data.text data.sheet data.knowledge",
        "catalog.tests catalog catalog.httptool catalog.publish",
        "flow.effect flow flow.edit",
        "trigger trigger.hook trigger.form",
        "api.openapi api api.chat",
        "ui.kit ui.form ui.designer ui"
    })
    void soDoesAPackageInsideALayer(String order) {
        assertThat(CODE.stream().map(ArchitectureTest::packageOf)).containsAll(Texts.words(order));
        assertThat(upwards(Texts.words(order), ArchitectureTest::packageOf)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "nodes, value access script outbound connect model data flow effect",
        "run.interpreter, value server access script connect model data flow policy effect run",
        "run.replay, value access script data flow run",
        "plugin, value access notification flow"
    })
    void theEngineAndTheNodesUseOnlyTheseLayers(String name, String layers) {
        assertThat(dependencies()
                        .filter(dependency -> (packageOf(dependency.getOriginClass()) + ".").startsWith(name + "."))
                        .map(Dependency::getTargetClass)
                        .filter(type -> type.getName().startsWith("dev.sluice."))
                        .map(ArchitectureTest::layerOf)
                        .filter(layer -> !layer.equals(name))
                        .distinct())
                .hasSameElementsAs(Texts.words(layers));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            org.jooq                 | server access connect notification data.postgres catalog catalog.publish catalog.tests policy knowledge effect \
                                       run run.journal run.waiting run.live run.ownership run.log rehearsal debug batch trigger trigger.form chat channel monitor upgrade
            java.sql                 | server data data.postgres data.external data.sql run.journal cli
            dev.sluice.data.postgres | data data.postgres catalog.publish knowledge chat
            org.apache.hc.client5    | outbound
            java.net.http            | cli
            org.graalvm              | script
            com.oracle.js            | script
            """)
    void onlyThesePackagesUse(String library, String packages) {
        assertThat(usersOf(type -> type.getName().startsWith(library + "."))
                        .map(ArchitectureTest::packageOf)
                        .distinct())
                .hasSameElementsAs(Texts.words(packages));
    }

    @Test
    void onlyScreensUseVaadin() {
        assertThat(usersOf(type -> type.getName().startsWith("com.vaadin.")).map(ArchitectureTest::layerOf))
                .containsOnly("ui");
    }

    /** So a rehearsal or a replay can't be bypassed. */
    @Test
    void aRunReachesOutsideOnlyByAnEffect() {
        assertThat(callersOf(Effect.class, "perform")
                        .filter(type -> !type.isAssignableTo(Effect.class))
                        .map(ArchitectureTest::fileOf))
                .containsOnly("LiveExecutor");
        assertThat(callersOf(PollingTrigger.class, "poll").map(ArchitectureTest::fileOf))
                .containsOnly("PluginPolls");
        List<Class<?>> gates = List.of(
                Network.class,
                Mail.class,
                MailAccounts.class,
                Models.class,
                Images.class,
                Embeddings.class,
                McpClient.class,
                WebSearch.class,
                Sandbox.class,
                DataGate.class);
        assertThat(CODE.stream()
                        .filter(type -> packageOf(type).matches("nodes.*|flow.*|run\\.(interpreter|replay)"))
                        .flatMap(type -> type.getMethodCallsFromSelf().stream())
                        .filter(call -> gates.stream().anyMatch(call.getTargetOwner()::isEquivalentTo))
                        .filter(call -> call.getTarget().resolveMember().stream()
                                .noneMatch(method -> method.getModifiers().contains(JavaModifier.STATIC))))
                .isEmpty();
    }

    /** A replay must get the same, so they come from the frame. */
    @Test
    void nodesHaveNoClockIdsOrThreadsOfTheirOwn() {
        assertThat(Stream.of(
                                callersOf(Instant.class, "now"),
                                callersOf(UUID.class, "randomUUID"),
                                usersOf(type -> type.isEquivalentTo(Ids.class) || type.isEquivalentTo(Thread.class)))
                        .flatMap(users -> users)
                        .map(ArchitectureTest::layerOf))
                .doesNotContain("nodes");
    }

    @Test
    void nodesToolsAndEffectsAreRecords() {
        assertThat(CODE.stream()
                        .filter(type -> Stream.of(NodeType.class, Tool.class, Effect.class)
                                .anyMatch(type::isAssignableTo))
                        .filter(type -> !type.isInterface()))
                .isNotEmpty()
                .allMatch(JavaClass::isRecord);
    }

    @Test
    void onlyTheDataLayerKnowsItsStoresAndOnlyItsGateOpensOne() {
        assertThat(usersOf(type -> type.isEquivalentTo(DataStore.class)).map(ArchitectureTest::layerOf))
                .containsOnly("data");
        assertThat(callersOf(DataStore.class, "<init>").map(ArchitectureTest::fileOf))
                .containsOnly("DataGate", "PostgresStore", "ExternalStore");
    }

    @Test
    void onlyTheGatesSeeASecretsValue() {
        assertThat(Stream.concat(callersOf(Secrets.class, "revealFor"), callersOf(Secrets.class, "knownAt"))
                        .map(ArchitectureTest::layerOf))
                .isNotEmpty()
                .isSubsetOf("access", "outbound", "connect");
        // To check a hook's signature, and to make one for $hmac.
        assertThat(callersOf(Secrets.class, "signingKey")
                        .filter(caller -> !layerOf(caller).equals("trigger"))
                        .map(ArchitectureTest::fileOf))
                .containsOnly("RunContext");
    }

    /** Everything else is given what it needs. */
    @Test
    void onlyTheseLookUpAServiceByItsType() {
        assertThat(usersOf(type -> type.isAssignableTo(BeanFactory.class)).map(ArchitectureTest::fileOf))
                .containsOnly("Sluice", "AotTrainingCommand", "RunServices");
    }

    @Test
    void aFileHasItsOwnNameAndAtMost300Lines() throws IOException {
        try (Stream<Path> core = Files.walk(Path.of("src/main/java"));
                Stream<Path> nodes = Files.walk(Path.of("flow-nodes/src/main/java"))) {
            List<Path> files = Stream.concat(core, nodes)
                    .filter(file -> Files.isRegularFile(file) && !file.endsWith("package-info.java"))
                    .toList();
            assertThat(files).extracting(Path::getFileName).doesNotHaveDuplicates();
            assertThat(files)
                    .allSatisfy(file -> assertThat(Files.readAllLines(file).size())
                            .as("%s", file)
                            .isLessThanOrEqualTo(300));
        }
    }

    /** Any of these would make Vaadin run its own frontend build in place of its precompiled bundle. */
    @Test
    void screensKeepToThePrecompiledBundle() {
        for (String name : List.of(
                "component.dependency.JsModule",
                "component.dependency.NpmPackage",
                "component.dependency.CssImport",
                "theme.Theme")) {
            noClasses().should().beAnnotatedWith("com.vaadin.flow." + name).check(CODE);
        }
    }
}
