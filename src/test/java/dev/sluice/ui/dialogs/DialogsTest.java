package dev.sluice.ui.dialogs;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sluice.testing.Screen;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.Warnings;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every dialog fits a phone and a laptop, acts once on a double click, and saves over nobody's change. */
class DialogsTest {
    static Stream<DialogRow> rows() {
        return Stream.of(
                        SettingsDialogs.ALL,
                        EnvironmentDialogs.ALL,
                        DataDialogs.ALL,
                        FlowsDialogs.ALL,
                        DesignerDialogs.ALL,
                        RunDialogs.ALL,
                        BatchDialogs.ALL)
                .flatMap(List::stream);
    }

    /** One tab for all, as loading the page takes longer than most rows do. */
    private static Screen screen;

    @BeforeAll
    static void open() {
        screen = Screen.ofAnAdmin();
        screen.page.setViewportSize(1280, 800);
    }

    @AfterAll
    static void close() {
        screen.close();
    }

    @ParameterizedTest
    @MethodSource("rows")
    void holds(DialogRow row) {
        var steps = new DialogSteps(screen, row);
        try {
            row.steps().accept(steps);
        } finally {
            if (!steps.hasEnded()) screen.keep(steps.picture + "-failed");
        }
        assertThat(steps.hasEnded()).as("Its main button is double-clicked").isTrue();
    }

    @Test
    void everyDialogHasARow() {
        List<String> made = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("dev.sluice.ui").stream()
                        .filter(type -> !type.isEquivalentTo(Modal.class) && !type.isEquivalentTo(Warnings.class))
                        .flatMap(type -> type.getAccessesFromSelf().stream())
                        .filter(call -> call.getTargetOwner().isEquivalentTo(Warnings.class)
                                || (call.getTargetOwner().isAssignableTo(com.vaadin.flow.component.dialog.Dialog.class)
                                        && call.getName().matches("<init>|confirm")))
                        .map(JavaAccess::getSourceCodeLocation)
                        .distinct()
                        .map(line -> line.getSourceFileName().replace(".java", ""))
                        .toList();
        // Only a plug-in has a Reference button, so PluginServerTest opens that dialog.
        assertThat(Stream.concat(rows().map(DialogRow::source), Stream.of("ReferenceButton")))
                .containsExactlyInAnyOrderElementsOf(made);
    }
}
