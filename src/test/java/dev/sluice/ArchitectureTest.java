package dev.sluice;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sluice.access.Secrets;
import dev.sluice.data.DataGate;
import dev.sluice.value.Ids;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.sluice");
    private static final List<String> ORDER = List.of(
            "value",
            "store",
            "access",
            "script",
            "outbound",
            "connect",
            "notification",
            "model",
            "data",
            "flow",
            "plugin",
            "catalog",
            "policy",
            "recall",
            "effect",
            "run",
            "rehearsal",
            "trigger",
            "chat",
            "monitor",
            "upgrade",
            "cli",
            "api",
            "ui",
            "nodes");

    private static String[] packages(List<String> names) {
        return names.stream().map(name -> "dev.sluice." + name + "..").toArray(String[]::new);
    }

    private static void only(List<String> users, String... resource) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(users))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(resource)
                .check(CODE);
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        for (int i = 0; i + 1 < ORDER.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage("dev.sluice." + ORDER.get(i) + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(ORDER.subList(i + 1, ORDER.size())))
                    .check(CODE);
        }
        noClasses()
                .that()
                .resideInAPackage("dev.sluice.ui..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.sluice.api..")
                .check(CODE);
    }

    @Test
    void nodesKnowOnlyTheLanguage() {
        noClasses()
                .that()
                .resideInAPackage("dev.sluice.nodes..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(
                        List.of("store", "catalog", "policy", "recall", "run", "rehearsal", "trigger", "api", "ui")))
                .check(CODE);
    }

    @Test
    void onlyTheGatesTouchTheirResources() {
        only(
                List.of(
                        "store",
                        "access",
                        "connect",
                        "notification",
                        "data",
                        "catalog",
                        "policy",
                        "recall",
                        "run",
                        "rehearsal",
                        "trigger",
                        "chat",
                        "upgrade",
                        "cli"),
                "org.jooq..",
                "java.sql..");
        only(List.of("outbound"), "org.apache.hc.client5..");
        only(List.of("cli"), "java.net.http..");
        only(List.of("script"), "org.graalvm..", "com.oracle.js..");
        only(List.of("ui"), "com.vaadin..");
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of("access", "outbound", "connect")))
                .should()
                .callMethod(Secrets.class, "revealFor", UUID.class, String.class, URI.class)
                .orShould()
                .callMethod(Secrets.class, "knownAt", URI.class)
                .check(CODE);
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of("access", "trigger")))
                .should()
                .callMethod(Secrets.class, "signingKey", String.class)
                .check(CODE);
        noClasses()
                .that(resideInAPackage("dev.sluice.nodes.."))
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(DataGate.class, Ids.class, Thread.class)
                .check(CODE);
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
